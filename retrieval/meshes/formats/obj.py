"""Wavefront OBJ: its vertices and faces. Materials are never opened."""

import re
from codecs import BOM_UTF8
from collections.abc import Iterator
from functools import partial

import numpy as np

from retrieval.meshes import limits
from retrieval.meshes.files import File
from retrieval.meshes.formats.raw import RawModel
from retrieval.meshes.mesh import Mesh, joined
from retrieval.meshes.polygons import from_faces

VERTEX = re.compile(rb"\n[ \t]*v[ \t]([^\n]*)")
FACE = re.compile(rb"\n[ \t]*f[ \t]([^\n#]*)")
EITHER = re.compile(rb"\n[ \t]*([vf])[ \t]")
TEXTURE_AND_NORMAL = re.compile(rb"/\S*")
# No vertex has this number, so it can mark the end of a face.
END = -(2**62)
# The format has no unit, but SketchUp states one in a comment.
UNIT = re.compile(rb"# *File units *= *(\w+)", re.IGNORECASE)
HEADER_BYTES = 4_096
METRES = {
    b"millimeters": 0.001, b"centimeters": 0.01, b"meters": 1.0,
    b"inches": 0.0254, b"feet": 0.3048, b"yards": 0.9144,
}  # fmt: skip


def read(file: File) -> Iterator[RawModel]:
    data = file.read()
    stated = UNIT.search(data, endpos=HEADER_BYTES)
    yield RawModel(partial(_parse, data), unit=METRES.get(stated[1].lower()) if stated else None)


def _parse(data: bytes) -> Mesh:
    text = (b"\n" + data.removeprefix(BOM_UTF8)).replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    text = text.replace(b",", b".")  # Some exporters follow their computer's locale.
    # A backslash continues a line, but a comment may end in a Windows folder's.
    text = re.sub(rb"\\\n(?=[ \t]*[-\d])", b" ", text)
    if not VERTEX.search(text):
        raise ValueError("it has no vertices")
    # To count lines takes a fraction of the time and none of the memory of listing them.
    limits.check_triangles(text.count(b"\nf "))
    if not (faces := FACE.findall(text)):
        return joined([])
    limits.check_limit(text.count(b"\nv "), limits.MAX_VERTICES, "vertices")
    vertices = np.loadtxt(VERTEX.findall(text), usecols=(0, 1, 2), ndmin=2, encoding="latin-1")
    marked = TEXTURE_AND_NORMAL.sub(b"", (b" %d " % END).join([*faces, b""]))
    numbers = np.fromstring(marked, np.int64, sep=" ")
    sizes = np.diff(np.flatnonzero(numbers == END), prepend=-1) - 1
    if sizes[-1] < 3 and not text.endswith(b"\n"):
        raise ValueError("it ends in the middle of a face")
    corners = numbers[numbers != END]
    if (backwards := corners < 0).any():
        is_vertex = np.array(EITHER.findall(text)) == b"v"
        corners += backwards * (np.cumsum(is_vertex)[~is_vertex].repeat(sizes) + 1)
    return from_faces(vertices, corners - 1, sizes)
