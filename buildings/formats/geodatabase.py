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
        layers = [name for name, kind in pyogrio.list_layers(source) if wanted.search(kind or "")]
        layer = choose_layer(layers, request)
        return replace(gdal.read_layer(source, layer), layer=layer, layers=layers)
