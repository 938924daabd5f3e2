"""Esri File Geodatabase, which is a folder."""

import re
from dataclasses import replace
from pathlib import Path

import pyogrio

from buildings.formats import gdal, limits
from buildings.formats.layer import DamagedError, RawLayer, Request, choose_layer

SUFFIX = ".gdb"
# The tables and their rows' offsets. The other files are indexes and locks.
PART = re.compile(r"a[0-9a-f]{8}\.(gdbtable|gdbtablx)", re.IGNORECASE)
CATALOGUE = "a00000001.gdbtable"
HEADER_BYTES = 40
TYPE_NAMES = ("Point", "LineString", "Polygon")


def parts_of(folder: Path) -> list[Path]:
    return sorted(file for file in folder.iterdir() if PART.fullmatch(file.name))


def read(path: Path, request: Request) -> RawLayer:
    parts = {file.name.lower(): file for file in parts_of(path)} if path.is_dir() else {}
    if CATALOGUE not in parts:
        raise DamagedError("a File Geodatabase is a whole folder of tables, and this is not")
    size = sum(file.stat().st_size for file in parts.values())
    limits.check_limit(size, limits.MAX_UNPACKED_BYTES, "bytes")
    wanted = re.compile("|".join(TYPE_NAMES[each] for each in request.wanted.dimensions))
    with gdal.linked(SUFFIX, {f"source{SUFFIX}/{name}": parts[name] for name in parts}) as source:
        _check_complete(source)
        layers = [name for name, kind in pyogrio.list_layers(source) if wanted.search(kind or "")]
        layer = choose_layer(layers, request)
        return replace(gdal.read_layer(source, layer), layer=layer, layers=layers)


def _check_complete(folder: Path) -> None:
    """GDAL passes over a table that is missing, and takes one that is cut short for empty."""
    _, numbers, _, (names, *_) = pyogrio.raw.read(folder / CATALOGUE, return_fids=True)
    for number, name in zip(numbers, names, strict=True):
        table = folder / f"a{number:08x}.gdbtable"
        if str(name).startswith("GDB_"):  # Esri lists some of its own that it never writes.
            continue
        if not table.exists():
            raise DamagedError(f"its table {name} is missing, or is compressed by ArcGIS")
        with table.open("rb") as file:
            stated = int.from_bytes(file.read(HEADER_BYTES)[24:32], "little")
        if table.stat().st_size < max(stated, HEADER_BYTES):
            raise DamagedError(f"its table {name} is cut short")
