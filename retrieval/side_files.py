"""The files that come with models: buffers, materials and textures, and sheets of details."""

import html
import json
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from pathlib import PureWindowsPath
from typing import IO
from urllib.parse import unquote

from core.archives import ZIP_ERRORS
from retrieval.meshes.files import path_key

# A file of the first kinds mostly comes with files of the second.
REFERRING_SUFFIXES = (".gltf", ".obj", ".dae")
SIDE_SUFFIXES = (".bin", ".mtl", ".png", ".jpg", ".jpeg", ".webp", ".tif", ".tga", ".bmp", ".ktx2")
SHEET_SUFFIXES = (".csv", ".tsv")
TEXTURES_AND_BUFFERS = {*SIDE_SUFFIXES} - {".tif"}  # A TIFF that no model names is imagery.

BLOCK_BYTES = 4_000_000
OVERLAP_BYTES = 2_000  # More than any match below.
MAX_WORDS = 30  # In a line of an MTL: a name with spaces, after its options.


def _runs_of_words(line: str) -> list[str]:
    """A name may have spaces in it, options before it, and other names after it."""
    words = line.replace('"', "").strip().split(" ")
    return [*words, *(" ".join(words[-count:]) for count in range(1, MAX_WORDS))]


URI = (re.compile(rb'"uri"\s*:\s*("[^"]{1,1000}")'), lambda text: [json.loads(text)])
# Where each kind of file names others, and how to spell out what stands there.
REFERENCES: dict[str, tuple[re.Pattern[bytes], Callable[[str], list[str]]]] = {
    ".gltf": URI,
    ".glb": URI,
    ".obj": (re.compile(rb"mtllib[ \t]([^\r\n]{1,1000})"), _runs_of_words),
    ".mtl": (
        re.compile(rb"(?i)\b(?:map_\w{1,20}|bump|decal|disp|norm|refl)[ \t]([^\r\n]{1,1000})"),
        _runs_of_words,
    ),
    ".dae": (
        re.compile(rb"<(?:init_from|ref)>([^<]{1,1000})<"),
        lambda text: [html.unescape(text).strip()],
    ),
}


class SideFiles:
    """Tells which of some files a model needs. Any number of models may share one."""

    def __init__(self, paths: Iterable[str], opener: Callable[[str], IO[bytes]]) -> None:
        self._open = opener
        self._by_path = {path_key(path): path for path in paths}
        self._by_name = defaultdict(list)
        for key in self._by_path:
            self._by_name[posixpath.basename(key)].append(key)

    def of(self, model: str) -> list[str]:
        """The files that it names, those that they name, and those that have its own name."""
        found = [model]
        if model.lower().endswith(REFERRING_SUFFIXES):
            stem = path_key(model).rpartition(".")[0]
            namesakes = (self._by_path.get(stem + suffix) for suffix in TEXTURES_AND_BUFFERS)
            found += sorted(filter(None, namesakes))
        for path in found:
            meant = {self._meant(path, reference) for reference in set(self._references(path))}
            found += sorted(meant - {"", *found})
        return found[1:]

    def _meant(self, referrer: str, reference: str) -> str:
        """The file at that path or, since folders get moved, the nearest one of that name."""
        folder = posixpath.dirname(path_key(referrer))
        for spelling in (unquote(reference), reference):
            if (key := path_key(posixpath.join(folder, spelling))) in self._by_path:
                return self._by_path[key]
            if others := self._by_name.get(posixpath.basename(key)):
                nearest = max(others, key=lambda k: posixpath.commonpath([f"/{k}", f"/{folder}"]))
                return self._by_path[nearest]
        return ""

    def _references(self, path: str) -> Iterator[str]:
        """Found by a search, a block at a time, so that a download parses no user's file."""
        if (suffix := PureWindowsPath(path).suffix.lower()) not in REFERENCES:
            return
        (pattern, spellings), block = REFERENCES[suffix], b""
        with suppress(OSError, *ZIP_ERRORS), self._open(path) as stream:
            while more := stream.read(BLOCK_BYTES):
                block = block[-OVERLAP_BYTES:] + more
                for text in pattern.findall(block):
                    with suppress(ValueError):
                        yield from spellings(_decoded(text))


def _decoded(text: bytes) -> str:
    """OBJ and MTL state no encoding, and older programs on Windows write their own."""
    try:
        return text.decode()
    except UnicodeError:
        return text.decode("cp1252")
