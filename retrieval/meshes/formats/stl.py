"""STL, binary or text."""

import re
from collections.abc import Iterator
from functools import partial
from math import ceil

import numpy as np

from core.arrays import Floats
from retrieval.meshes import limits
from retrieval.meshes.files import File
from retrieval.meshes.formats.raw import RawModel
from retrieval.meshes.mesh import Mesh

HEADER_BYTES = 84
FACET = np.dtype([("normal", "<f4", 3), ("corners", "<f4", (3, 3)), ("attributes", "<u2")])
VERTEX = re.compile(rb"[\r\n][ \t]*vertex[ \t]([^\r\n]*)")


def read(file: File) -> Iterator[RawModel]:
    yield RawModel(partial(_parse, file.read()))


def _parse(data: bytes) -> Mesh:
    count = int.from_bytes(data[HEADER_BYTES - 4 : HEADER_BYTES], "little")
    # Binary files may start with "solid" too, so only the length tells the two apart.
    room, spare = divmod(len(data) - HEADER_BYTES, FACET.itemsize)
    if room >= count:
        if room > count and not spare:  # Some writers never fill the count in. Zeros are padding.
            count = max(count, ceil((len(data.rstrip(b"\0")) - HEADER_BYTES) / FACET.itemsize))
        limits.check_triangles(count)
        vertices = np.frombuffer(data, FACET, count, HEADER_BYTES)["corners"].astype(float)
    else:
        vertices = _from_text(data.lower().replace(b",", b"."))
    return Mesh(vertices.reshape(-1, 3), np.arange(vertices.size // 3).reshape(-1, 3))


def _from_text(text: bytes) -> Floats:
    if text.rfind(b"endsolid") <= text.rfind(b"endfacet"):
        raise ValueError("it ends before its last triangle")
    lines = VERTEX.findall(text)
    limits.check_triangles(len(lines) // 3)
    return np.loadtxt(lines, usecols=(0, 1, 2), ndmin=2) if lines else np.empty((0, 3))
