"""PLY, binary or text, with faces of any size."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.arrays import Integers
from retrieval.meshes import limits
from retrieval.meshes.files import File
from retrieval.meshes.formats.raw import RawModel
from retrieval.meshes.mesh import Mesh, joined
from retrieval.meshes.polygons import from_faces

HEADER = re.compile(rb"(?:\xef\xbb\xbf)?ply\s(.*?)\nend_header[ \t]*\r?\n", re.DOTALL)
BYTE_ORDERS = {"binary_little_endian": "<", "binary_big_endian": ">"}
# The newer names, such as float32, are also numpy's.
TYPES = {
    "char": "i1", "uchar": "u1", "short": "i2", "ushort": "u2",
    "int": "i4", "uint": "u4", "float": "f4", "double": "f8",
}  # fmt: skip

type Column = tuple[NDArray[Any], Integers]
"""A property's values, and how many of them each row has."""


@dataclass(frozen=True)
class Property:
    name: str
    value: np.dtype[Any]
    length: np.dtype[Any] | None
    """The type of the number that starts a list."""


def read(file: File) -> Iterator[RawModel]:
    yield RawModel(partial(_parse, file.read()))


def _parse(data: bytes) -> Mesh:
    if not (header := HEADER.match(data)):
        raise ValueError("it has no PLY header")
    lines = [words for line in header[1].decode("latin-1").splitlines() if (words := line.split())]
    order = BYTE_ORDERS.get({words[0]: words[1:] for words in lines}["format"][0])
    elements = _elements(lines, order)
    if not elements.get("face", (0,))[0]:
        return joined([])
    limits.check_triangles(elements["face"][0])
    # Text is read as a binary file in which every number is a double.
    body = (
        memoryview(data)[header.end() :]
        if order
        else np.fromstring(data[header.end() :], sep=" ").data.cast("B")
    )
    tables = {}
    for name, (count, properties) in elements.items():
        tables[name], length = _table(body, count, properties)
        body = body[length:]
        if tables.keys() >= {"vertex", "face"}:
            break
    vertices = np.stack([tables["vertex"][axis][0] for axis in "xyz"], axis=1, dtype=float)
    return from_faces(
        vertices, *tables["face"].get("vertex_index") or tables["face"]["vertex_indices"]
    )


def _elements(lines: list[list[str]], order: str | None) -> dict[str, tuple[int, list[Property]]]:
    def dtype(name: str) -> np.dtype[Any]:
        return np.dtype(TYPES.get(name, name)).newbyteorder(order) if order else np.dtype(float)

    elements: dict[str, tuple[int, list[Property]]] = {}
    properties: list[Property] = []
    for words in lines:
        match words:
            case ["element", name, count]:
                elements[name] = (int(count), properties := [])
            case ["property", "list", length, value, name]:
                properties.append(Property(name, dtype(value), dtype(length)))
            case ["property", value, name]:
                properties.append(Property(name, dtype(value), None))
    return elements


def _table(
    body: memoryview, count: int, properties: list[Property]
) -> tuple[dict[str, Column], int]:
    """An element's columns, and its length in bytes."""
    if count * len(properties) > len(body):
        raise ValueError("it ends before its last row")
    if not (count and properties):
        return {}, 0
    # Mostly every row is laid out like the first, and need not be walked.
    first, length = _walk(body, 1, properties)
    if count * length <= len(body):
        columns = {}
        for item, [(start, size)] in zip(properties, first, strict=True):
            if item.length:
                sizes = np.ndarray(count, item.length, body, start - item.length.itemsize, length)
                if (sizes != size).any():
                    break
            values = np.ndarray(
                (count, size), item.value, body, start, (length, item.value.itemsize)
            )
            columns[item.name] = (values.ravel(), np.full(count, size))
        else:
            return columns, count * length
    cells, length = _walk(body, count, properties)
    return {
        item.name: (
            np.frombuffer(
                b"".join(body[at : at + n * item.value.itemsize] for at, n in found), item.value
            ),
            np.array([size for _, size in found]),
        )
        for item, found in zip(properties, cells, strict=True)
    }, length


def _walk(
    body: memoryview, count: int, properties: list[Property]
) -> tuple[list[list[tuple[int, int]]], int]:
    """Where each property's values start in each row and how many they are, and where rows end."""
    cells: list[list[tuple[int, int]]] = [[] for _ in properties]
    at = 0
    for _ in range(count):
        for item, found in zip(properties, cells, strict=True):
            size = 1
            if item.length:
                size = max(int(np.frombuffer(body, item.length, 1, at)[0]), 0)
                at += item.length.itemsize
            found.append((at, size))
            at += size * item.value.itemsize
    if at > len(body):
        raise ValueError("it ends before its last row")
    return cells, at
