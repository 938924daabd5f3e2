"""XML as a stream of records. It expands no entity, and opens no other file or address.

Prefixes are dropped unchecked, since Google Earth writes some that it never declares.
"""

import re
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import NoReturn
from xml.etree.ElementTree import Element, TreeBuilder
from xml.parsers import expat

from buildings.formats import limits
from buildings.formats.encodings import UTF8, named_encoding, text_encoding, wrong_encoding
from buildings.formats.layer import DamagedError

CHUNK_CHARACTERS = 1 << 20
DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*encoding\s*=\s*["']([\w.-]+)""")
MAX_DEPTH = 200

type Record = tuple[Element, list[Element]]
"""An element with all that is in it, and its ancestors, from the root down, without theirs."""


def encoding_of(path: Path, chosen: str) -> str:
    """Editors keep the declaration when they save in another encoding, so UTF-8 is checked."""
    with path.open("rb") as file:
        declared = DECLARED_ENCODING.match(file.read(200))
    stated = named_encoding(declared[1].decode()) if declared and not chosen else UTF8
    return text_encoding(path, chosen) if stated.startswith("utf") else stated


def records(
    path: Path, encoding: str, is_record: Callable[[Element, list[Element]], bool]
) -> Iterator[Record]:
    """Yield the outermost elements that `is_record` picks by their opening tag and ancestors."""
    collector = _Collector(is_record)
    try:
        with path.open(encoding=encoding) as file:
            text = file.read(CHUNK_CHARACTERS).lstrip("\ufeff \t\n")
            while True:
                collector.parser.Parse(text, not text)
                yield from collector.found
                collector.found.clear()
                if not text:
                    return
                text = file.read(CHUNK_CHARACTERS)
    except UnicodeError:
        raise wrong_encoding(encoding) from None
    except expat.ExpatError as error:
        raise DamagedError(f"it is not complete, valid XML: {error}") from error


class _Collector:
    def __init__(self, is_record: Callable[[Element, list[Element]], bool]) -> None:
        self.is_record = is_record
        self.found: list[Record] = []
        self.ancestors: list[Element] = []
        self.builder = TreeBuilder()
        self.depth = self.size = 0  # Within the record that is being built.
        self.parser = parser = expat.ParserCreate()
        parser.buffer_text = True
        parser.StartElementHandler, parser.EndElementHandler = self.start, self.end
        parser.EntityDeclHandler = parser.SkippedEntityHandler = _refuse_entities

    def start(self, name: str, attributes: dict[str, str]) -> None:
        tag = name.rpartition(":")[2]
        if attributes:
            attributes = {
                key.rpartition(":")[2]: value
                for key, value in attributes.items()
                if not key.startswith("xmlns")
            }
        if self.depth + len(self.ancestors) >= MAX_DEPTH:
            raise DamagedError(f"its elements lie more than {MAX_DEPTH} deep")
        if not self.depth:
            if not self.is_record(element := Element(tag, attributes), self.ancestors):
                self.ancestors.append(element)
                return
            self.builder, self.size = TreeBuilder(), 0
            self.parser.CharacterDataHandler = self.builder.data
        self.depth += 1
        self.size += 1
        limits.check_limit(self.size, limits.MAX_FEATURE_ELEMENTS, "XML elements in one feature")
        self.builder.start(tag, attributes)

    def end(self, name: str) -> None:
        if not self.depth:
            self.ancestors.pop()
            return
        element = self.builder.end(name)
        self.depth -= 1
        if not self.depth:
            self.parser.CharacterDataHandler = None
            self.found.append((element, self.ancestors.copy()))


def _refuse_entities(*_: object) -> NoReturn:
    raise DamagedError("it uses XML entities, which could stand for other files")
