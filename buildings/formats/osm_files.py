"""OpenStreetMap files as osmium needs them: whole, sorted, and with an editor's changes made."""

import bz2
import gzip
import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from io import BufferedIOBase
from pathlib import Path
from tempfile import TemporaryDirectory
from xml.parsers import expat

import osmium
from osmium.osm import Node, Relation, Way

from core.archives import Allowance
from core.errors import EavesError

SUFFIXES = (".pbf", ".osm", ".osm.gz", ".osm.bz2", ".o5m")
UNPACKERS: dict[str, Callable[[Path], BufferedIOBase]] = {".gz": gzip.open, ".bz2": bz2.open}
GLANCE_BYTES = 1024
# osmium keeps no location for a negative id, which is what a node has until it is uploaded.
FIRST_NEW_NODE = 1 << 40
# Osmium and Osmosis put this many elements into each block of a .pbf but the last.
FULL_BLOCK = 8000
# The header of such a block ends in its size, as a varint.
BLOCK_SIZE = re.compile(rb"\x18([\x80-\xff]{0,4}[\x00-\x7f])\Z")


@contextmanager
def prepared(path: Path, allowance: Allowance) -> Iterator[osmium.io.File]:
    """Yield the extract with nodes before ways, as areas need. Overpass's XML has them after."""
    suffix = next(suffix for suffix in SUFFIXES if path.name.lower().endswith(suffix))
    if not suffix.startswith(".osm"):
        if suffix == ".pbf":
            _refuse_if_cut(path)
        # Absolute, because osmium hands a name that begins with `http:` to curl.
        yield osmium.io.File(path.absolute(), suffix[1:])
        return
    unpack = UNPACKERS.get(path.suffix.lower())
    with unpack(path) if unpack else path.open("rb") as file:
        if unpack:
            allowance.spend(file.seek(allowance.limit + 1))
        deleted = _deleted_in_editor(file)
    with TemporaryDirectory(prefix="eaves-") as folder:
        source, ordered = Path(folder, f"source{suffix}"), Path(folder, "ordered.pbf")
        source.symlink_to(path.resolve())
        elements = osmium.MergeInputReader()
        elements.add_file(str(source))
        with osmium.SimpleWriter(ordered) as writer:
            elements.apply(_Edits(deleted, writer), writer, simplify=True)
        yield osmium.io.File(ordered)


def _deleted_in_editor(file: BufferedIOBase) -> set[tuple[str, int]]:
    """JOSM marks a deletion with an attribute that osmium does not read."""
    deleted = set()

    def note(tag: str, attributes: dict[str, str]) -> None:
        if attributes.get("action") == "delete":
            deleted.add((tag[0], int(attributes.get("id", "0"))))

    file.seek(0)
    if re.search(rb"JOSM|upload=", file.read(GLANCE_BYTES)):
        file.seek(0)
        parser = expat.ParserCreate()
        parser.StartElementHandler = note
        parser.ParseFile(file)
    return deleted


class _Edits:
    """A filter for osmium, which drops an element if its handler returns true."""

    def __init__(self, deleted: set[tuple[str, int]], writer: osmium.SimpleWriter) -> None:
        self.deleted, self.writer = deleted, writer
        self.has_new_nodes = False

    def is_gone(self, element: Node | Way | Relation) -> bool:
        return not element.visible or (element.type_str(), element.id) in self.deleted

    def node(self, node: Node) -> bool:
        if node.id < 0 and not self.is_gone(node):
            self.has_new_nodes = True
            self.writer.add_node(node.replace(id=FIRST_NEW_NODE - node.id))
            return True
        return self.is_gone(node)

    def way(self, way: Way) -> bool:
        if self.has_new_nodes and not self.is_gone(way):
            nodes = [each.ref if each.ref >= 0 else FIRST_NEW_NODE - each.ref for each in way.nodes]
            self.writer.add_way(way.replace(nodes=nodes))
            return True
        return self.is_gone(way)

    relation = is_gone


def _refuse_if_cut(path: Path) -> None:
    """A .pbf has no end mark. But if its last block is full, more blocks surely followed."""
    with path.open("rb") as file:
        starts = [0]
        while length := int.from_bytes(file.read(4)):
            if not (found := BLOCK_SIZE.search(file.read(min(length, GLANCE_BYTES)))):
                return  # osmium says what is wrong, if anything is.
            size = sum((byte & 0x7F) << 7 * place for place, byte in enumerate(found[1]))
            starts.append(file.seek(size, 1))
        if len(starts) < 3:
            return
        file.seek(0)
        header = file.read(starts[1])
        file.seek(starts[-2])
        last = osmium.io.FileBuffer(header + file.read(starts[-1] - starts[-2]), "pbf")
    if sum(1 for _ in osmium.FileProcessor(last)) == FULL_BLOCK:
        raise EavesError(
            f"{path.name} ends with a full block, so it is almost surely cut short. Download it "
            "again. If it is whole, convert it: `osmium cat FILE -o extract.osm.gz`."
        )
