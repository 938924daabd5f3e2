"""DXF drawings, whose closed polylines and hatches are the polygons. They state no CRS."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from math import prod
from pathlib import Path

import numpy as np
import pyarrow.compute as pc
import shapely

from buildings.footprints import Flaw
from buildings.formats import gdal, limits
from buildings.formats.columns import rows_of
from buildings.formats.encodings import UTF8, evident_encoding, named_encoding, wrong_encoding
from buildings.formats.layer import DamagedError, RawLayer, Request, choose_groups
from buildings.formats.repair import parsed
from core.arrays import Geometries, Integers, Mask
from core.errors import EavesError
from core.polygons import shared_areas

# GDAL gives these as points, lines and polygons too.
ANNOTATIONS = "Text|Attribute|Dimension|Leader|Wipeout"
BINARY = "AutoCAD Binary DXF"
# The group codes of how many columns and rows an insert has.
ARRAY = ("70", "71")
DIGITS = re.compile(r"[1-9][0-9]{0,9}")
# A hatch and the polyline round it agree on at least this share of their area.
SAME_SHARE = 0.98
# An outline round more than this many others is a frame, or a district.
MAX_COURTYARDS = 20
FRAME = "it runs round many others, like a frame"
COURTYARD = "it lies inside another outline, and is now its courtyard"


def read(path: Path, request: Request) -> RawLayer:
    limits.check_limit(_count_entities(path), limits.MAX_FEATURES, "entities")
    # Since 2007 the text is UTF-8, whatever code page the header names.
    encoding = named_encoding(request.encoding) if request.encoding else evident_encoding(path)
    options = {"ENCODING": encoding.upper()} if request.encoding or encoding == UTF8 else {}
    with gdal.opened(".dxf", path) as source:
        try:
            drawing = gdal.read_layer(source, None, None, MERGE_BLOCK_GEOMETRIES="NO", **options)
            names = np.array(drawing.attributes["Layer"].fill_null("0").to_pylist(), dtype=object)
        except UnicodeError:
            raise wrong_encoding(encoding) from None
    table, dimensions = drawing.attributes, request.wanted.dimensions
    annotations = pc.match_substring_regex(table["SubClasses"], ANNOTATIONS)
    drawn = ~pc.or_kleene(annotations, table["PaperSpace"]).fill_null(False).to_numpy()

    geometry = parsed(drawing).geometry
    hatched = shapely.get_dimensions(geometry) == 2
    if 2 in dimensions:
        geometry = _filled(geometry)
    fits = drawn & np.isin(shapely.get_dimensions(geometry), dimensions)
    name, chosen, layers = choose_groups(sorted(set(names[fits])), request)
    kept = drawn & np.isin(names, chosen)
    ids = np.where(table["EntityHandle"].is_valid(), table["EntityHandle"], drawing.ids)
    flaws = []
    for each in chosen if 2 in dimensions else ():
        rows = np.flatnonzero(fits & (names == each) & shapely.is_valid(geometry))
        doubles = _doubles(geometry[rows], hatched[rows])
        kept[rows[doubles]] = False
        rows = rows[~doubles & ~hatched[rows] & (shapely.get_dimensions(geometry[rows]) == 2)]
        for row, reason in _nest(geometry, rows).items():
            kept[row] = False
            flaws.append(Flaw(ids[row], reason, skipped=reason == FRAME))
    return replace(
        drawing,
        outlines=shapely.to_wkb(geometry[kept]),
        attributes=rows_of(table.select(["Layer"]), np.flatnonzero(kept)),
        ids=ids[kept],
        flaws=flaws,
        layer=name,
        layers=layers,
        encoding=encoding,
    )


def _count_entities(path: Path) -> int:
    """With blocks expanded, as GDAL will: a few lines can insert a billion."""
    sizes: Counter[str | None] = Counter()
    inserts: dict[str | None, list[tuple[str, int]]] = defaultdict(list)
    block = None
    for kind, values in _records(path):
        name = values.get("2", "").upper()
        if kind in ("BLOCK", "ENDBLK"):
            block = name if kind == "BLOCK" else None
        elif kind in ("INSERT", "DIMENSION"):
            sides = (DIGITS.search(values.get(code, "")) for code in ARRAY if kind == "INSERT")
            inserts[block].append((name, prod(int(side[0]) for side in sides if side)))
        elif kind != "VERTEX":
            sizes[block] += 1

    @cache
    def expanded(block: str | None) -> int:
        return sizes[block] + sum(
            copies * max(expanded(name), 1) for name, copies in inserts[block]
        )

    try:
        return expanded(None)
    except RecursionError:
        raise DamagedError("a block contains itself") from None


def _records(path: Path) -> Iterator[tuple[str, dict[str, str]]]:
    """Each record's kind, and its values by their group codes."""
    kind = ""
    values: dict[str, str] = {}
    with path.open(encoding="latin-1") as file:
        if file.read(len(BINARY)) == BINARY:
            raise EavesError("The drawing is in binary DXF. Save it as ASCII DXF.")
        file.seek(0)
        for code, value in zip(file, file, strict=False):
            if (code := code.strip()) != "0":
                values[code] = value.strip()
                continue
            yield kind, values
            kind, values = value.strip().upper(), {}
            if kind == "EOF":
                return
    raise DamagedError("it does not end as a DXF file does")


def _filled(geometry: Geometries) -> Geometries:
    """Each closed polyline as a polygon."""
    closed = shapely.get_type_id(geometry) == shapely.GeometryType.LINESTRING
    closed &= shapely.is_closed(geometry) & (shapely.get_num_points(geometry) > 3)
    geometry = geometry.copy()
    geometry[closed] = [shapely.Polygon(line.coords) for line in geometry[closed]]
    return geometry


def _doubles(geometry: Geometries, hatched: Mask) -> Mask:
    """Which polylines only trace the edge of a hatch, or of a hole in one."""
    rings = shapely.polygons(shapely.get_rings(shapely.get_parts(geometry[hatched])))
    rings = rings[shapely.is_valid(rings)]
    lines = np.flatnonzero(~hatched)
    line, ring, shared = shared_areas(geometry[lines], rings)
    larger = np.maximum(shapely.area(geometry[lines[line]]), shapely.area(rings[ring]))
    return np.isin(np.arange(len(geometry)), lines[line[shared >= SAME_SHARE * larger]])


def _nest(geometry: Geometries, rows: Integers) -> dict[int, str]:
    """Cut each outline that lies inside another out of it. Returns those that are now gone."""
    outer, inner = rows[shapely.STRtree(geometry[rows]).query(geometry[rows], "contains_properly")]
    frames = np.flatnonzero(np.bincount(outer) > MAX_COURTYARDS)
    outer, inner = (each[~np.isin(outer, frames)] for each in (outer, inner))
    # What stands in a courtyard lies within two outlines, and is a building again.
    depth = np.bincount(inner, minlength=len(geometry))
    holes = (depth[inner] % 2 == 1) & (depth[outer] == depth[inner] - 1)
    for around, hole in zip(outer[holes], inner[holes], strict=True):
        geometry[around] = geometry[around].difference(geometry[hole])
    return dict.fromkeys(frames.tolist(), FRAME) | dict.fromkeys(inner[holes].tolist(), COURTYARD)
