"""The text encoding of formats that may not state one."""

import codecs
from functools import partial
from pathlib import Path

from core.errors import ChoiceError

UTF8, WESTERN = "utf-8", "cp1252"
COMMON_ENCODINGS = (UTF8, WESTERN, "cp1250", "cp1251", "cp850", "iso8859-15", "gbk", "cp932")
SAMPLE_BYTES = 1 << 22


def named_encoding(name: str) -> str:
    """Python's name for the encoding that a user chose."""
    try:
        "a".encode(name)
    except LookupError, ValueError:
        raise ChoiceError(
            f"{name!r} is not a known text encoding.", "encoding", COMMON_ENCODINGS
        ) from None
    return codecs.lookup(name).name


def evident_encoding(path: Path, start: int = 0, otherwise: str = WESTERN) -> str:
    """UTF-8 if the first accents after `start` are in UTF-8, which is never so by chance."""
    with path.open("rb") as file:
        file.seek(start)
        chunks = iter(partial(file.read, SAMPLE_BYTES), b"")
        sample = next((chunk for chunk in chunks if not chunk.isascii()), b"") + file.read(3)
    if sample.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        return "utf-16"
    # A few errors prove nothing: a Shapefile cuts long text in the middle of a letter.
    text = sample.decode(UTF8, "replace")
    errors = text.count("\N{REPLACEMENT CHARACTER}")
    accents = len(text) - len(text.encode("ascii", "ignore")) - errors
    return UTF8 if accents >= errors else otherwise


def text_encoding(path: Path, chosen: str) -> str:
    return named_encoding(chosen) if chosen else evident_encoding(path)


def wrong_encoding(encoding: str) -> ChoiceError:
    message = f"The file's text is not in {encoding}. Say which encoding it is in."
    return ChoiceError(message, "encoding", COMMON_ENCODINGS)
