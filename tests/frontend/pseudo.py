"""A made-up language: English in ⟦brackets⟧, with the plural forms and the numbers of Polish."""

import re
import subprocess

from tests.installed import eaves

LANGUAGE = "pl"


def write_language(folder):
    """As a translator does: gather the words, fill them in, and compile them."""

    def gather():
        done = eaves("messages", LANGUAGE, data_dir=folder / "data", EAVES_LOCALE_DIR=str(folder))
        assert done.returncode == 0, done.stderr

    gather()
    for path in folder.glob("*/LC_MESSAGES/*.po"):
        blank = subprocess.check_output(["msgcat", "--no-wrap", path], text=True)
        header, *entries = blank.split("\n\n")
        path.write_text("\n\n".join([header, *map(_translated, entries)]))
    gather()
    return folder


def _translated(entry):
    """A plural form ends in its number."""
    english = re.findall(r'(?m)^msgid(?:_plural)? "(.*)"$', entry)[-1]
    return re.sub(r'(msgstr(?:\[(\d)\])?) ""', lambda m: f'{m[1]} "⟦{english}{m[2] or ""}⟧"', entry)


def untranslated(text):
    """The words outside all brackets."""
    while (rest := re.sub("⟦[^⟦⟧]*⟧", " ", text)) != text:
        text = rest
    return set(re.findall(r"[A-Za-z]{2,}", text))
