"""Gather the pages' words into a language's .po files, and compile what is translated there."""

from argparse import ArgumentParser, Namespace
from contextlib import chdir

from django.core.management import CommandError, call_command
from django.core.management.commands import makemessages
from django.utils.translation import to_locale

from core.errors import EavesError
from eaves.installation import set_up_django
from eaves.languages import CATALOGUES
from eaves.paths import IS_CHECKOUT, ROOT
from eaves.terminal import say

IGNORED = ["node_modules", "locale", "tests", "benchmarks", "schema.d.ts"]
# Where the words stand, and what marks them. A `Swatch` has its label first.
DOMAINS = {
    "django": (["html", "py"], ["--keyword=Swatch"]),
    "djangojs": (
        ["ts", "tsx"],
        ["--language=TSX", "--keyword=t", "--keyword=tn:1,2", "--keyword=rich"],
    ),
}


class _Gatherer(makemessages.Command):
    """Starts a file with its header alone, since only a merge adds a third or later plural form."""

    def copy_plural_forms(self, msgs: str, locale: str) -> str:
        return super().copy_plural_forms(msgs, locale).split("\n\n")[0]

    def write_po_file(self, potfile: str, locale: str) -> None:
        if not (CATALOGUES / locale / "LC_MESSAGES" / f"{self.domain}.po").exists():
            super().write_po_file(potfile, locale)
        super().write_po_file(potfile, locale)


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("language", help="such as de, or pt-BR")


def run(args: Namespace) -> None:
    if not IS_CHECKOUT:
        raise EavesError("The words are in the source repository. Run ./run messages in a clone.")
    set_up_django()
    locale = to_locale(args.language.replace("_", "-"))
    if not makemessages.is_valid_locale(locale):
        raise EavesError(f"{args.language!r} is no language code. Give one such as de or pt-BR.")
    try:
        with chdir(ROOT):
            for domain in DOMAINS:
                _gather(domain, locale)
        with chdir(CATALOGUES):
            call_command("compilemessages", locale=[locale], verbosity=0)
    except CommandError as error:
        raise EavesError(str(error)) from error
    say(f"Translate the .po files in {CATALOGUES / locale / 'LC_MESSAGES'}, and run this again.")


def _gather(domain: str, locale: str) -> None:
    extensions, options = DOMAINS[domain]
    command = _Gatherer()
    command.xgettext_options = [*command.xgettext_options, *options]
    call_command(
        command,
        domain=domain,
        locale=[locale],
        extensions=extensions,
        ignore_patterns=IGNORED,
        add_location="file",
        verbosity=0,
    )
