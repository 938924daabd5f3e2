"""PLY, binary or text, with faces of any size."""

import re
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.arrays import Integers
from retrieval.meshes import limits
from retrieval.meshes.files import File
from retrieval.meshes.formats.raw import RawModel
from retrieval.meshes.mesh import Mesh, joined
from retrieval.meshes.polygons import from_faces

HEADER = re.compile(
    rb"(?:\xef\xbb\xbf)?ply(?>.*?^ *format (\w+))(.*?)^end_header *\r?\n", re.S | re.M
)
BYTE_ORDERS = {b"ascii": "", b"binary_little_endian": "<", b"binary_big_endian": ">"}
TYPES = {
    "char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2", "int": "i4", "uint": "u4",
    "int8": "i1", "uint8": "u1", "int16": "i2", "uint16": "u2", "int32": "i4", "uint32": "u4",
    "int64": "i8", "uint64": "u8", "float": "f4", "float32": "f4", "double": "f8", "float64": "f8",
}  # fmt: skip
FACE_PROPERTIES = ("vertex_indices", "vertex_index")


@dataclass(frozen=True)
class Property:
    name: str
    value: np.dtype[Any]
    length: np.dtype[Any] | None
    """The type of the number that starts a list."""


@dataclass(frozen=True)
class Column:
    """Where a property's values start in each row, in bytes, and how many they are."""

    value: np.dtype[Any]
    starts: Integers
    sizes: Integers

    def values(self, body: memoryview) -> NDArray[Any]:
        step = self.value.itemsize
        offsets = (self.starts - step * (np.cumsum(self.sizes) - self.sizes)).repeat(self.sizes)
        offsets += np.arange(0, step * len(offsets), step)
        return _at_every_byte(body, self.value)[offsets]


def read(file: File) -> Iterator[RawModel]:
    yield RawModel(partial(_parse, file.read()))


def _parse(data: bytes) -> Mesh:
    if not (header := HEADER.match(data)):
        raise ValueError("it has no PLY header")
    order = BYTE_ORDERS[header[1]]
    elements = _elements(header[2].decode("latin-1"), order)
    if not (face_count := elements.get("face", (0,))[0]):
        return joined([])
    limits.check_triangles(face_count)
    limits.check_limit(elements["vertex"][0], limits.MAX_VERTICES, "vertices")
    body = memoryview(data)[header.end() :]
    if not order:  # Text is read as a binary file in which every number is a double.
        body = np.fromstring(bytes(body), sep=" ").data.cast("B")

    tables, start = {}, 0
    for name, (count, properties) in elements.items():
        tables[name], start = _table(body, start, count, properties)
        if tables.keys() >= {"vertex", "face"}:
            break
    axes = [tables["vertex"][axis].values(body) for axis in "xyz"]
    [faces] = (column for name, column in tables["face"].items() if name in FACE_PROPERTIES)
    return from_faces(np.stack(axes, axis=1, dtype=float), faces.values(body), faces.sizes)


def _elements(header: str, order: str) -> dict[str, tuple[int, list[Property]]]:
    def dtype(name: str) -> np.dtype[Any]:
        return np.dtype(order + TYPES[name] if order else float)

    elements: dict[str, tuple[int, list[Property]]] = {}
    properties: list[Property] = []
    for line in header.splitlines():
        match line.split():
            case ["element", name, count] if int(count) > 0:
                elements[name] = (int(count), properties := [])
            case ["element", *_]:
                properties = []
            case ["property", "list", length, value, name]:
                properties.append(Property(name, dtype(value), dtype(length)))
            case ["property", value, name]:
                properties.append(Property(name, dtype(value), None))
    return elements


def _table(
    body: memoryview, start: int, count: int, properties: list[Property]
) -> tuple[dict[str, Column], int]:
    """An element's columns, and where it ends. Mostly, every row is laid out like the first."""
    least = sum((item.length or item.value).itemsize for item in properties)
    if not 0 < count * least <= len(body) - start:
        raise ValueError("it ends before its last row")
    first, end = _walk(body, start, 1, properties)
    step = end - start
    if start + count * step > len(body):
        return _walk(body, start, count, properties)
    columns, offsets = {}, step * np.arange(count)
    for item in properties:
        starts, size = first[item.name].starts + offsets, first[item.name].sizes
        length = item.length
        if length and (_at_every_byte(body, length)[starts - length.itemsize] != size).any():
            return _walk(body, start, count, properties)
        columns[item.name] = Column(item.value, starts, np.broadcast_to(size, count))
    return columns, start + count * step


def _walk(
    body: memoryview, at: int, count: int, properties: list[Property]
) -> tuple[dict[str, Column], int]:
    cells = array("q")
    for item in chain.from_iterable(repeat(properties, count)):
        size = 1
        if item.length:
            size = max(int(np.frombuffer(body, item.length, 1, at)[0]), 0)
            at += item.length.itemsize
        cells.extend((at, size))
        at += size * item.value.itemsize
    if at > len(body):
        raise ValueError("it ends before its last row")
    layouts = zip(properties, np.reshape(cells, (count, -1, 2)).transpose(1, 2, 0), strict=True)
    return {item.name: Column(item.value, *layout) for item, layout in layouts}, at


def _at_every_byte(body: memoryview, dtype: np.dtype[Any]) -> NDArray[Any]:
    """The number that starts at each byte."""
    return np.ndarray(len(body) - dtype.itemsize + 1, dtype, body, strides=1)
