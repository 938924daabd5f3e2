"""GeoJSON. GDAL's driver is not used: it fetches linked CRSs, guesses dates and rounds numbers."""

import json
import re
import struct
from array import array
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import shapely

from buildings.footprints import ReadOptions
from buildings.formats import limits
from buildings.formats.columns import (
    Column,
    as_text,
    decimal_as_number,
    json_text,
    map_columns,
    table_of,
    widened,
)
from buildings.formats.encodings import text_encoding, wrong_encoding
from buildings.formats.layer import DamagedError, Output, RawLayer
from core.crs import WGS84

# One document may follow another, as in a GeoJSON sequence.
BETWEEN_DOCUMENTS = re.compile(r"[\s\x1e\ufeff]*")
WKB_POLYGON, WKB_MULTIPOLYGON, WKB_COLLECTION, WKB_Z = 3, 6, 7, 1000
UNREADABLE = b"?"
ROWS_A_BATCH = 10_000

type Json = dict[str, Any]


@dataclass(frozen=True, slots=True)
class _Feature:
    id: Any
    wkb: bytes | None
    properties: Json


def read(path: Path, options: ReadOptions) -> RawLayer:
    encoding = text_encoding(path, options.encoding)
    try:
        documents = list(_documents(path.read_bytes().decode(encoding)))
    except UnicodeError:
        raise wrong_encoding(encoding) from None
    except (ValueError, RecursionError) as error:
        raise DamagedError(f"it is not valid JSON: {error}") from error
    features = [feature for document in documents for feature in _features(document)]
    names = list(dict.fromkeys(chain.from_iterable(each.properties for each in features)))
    limits.check_table(len(features), len(names))
    columns = [_column([each.properties.get(name) for each in features]) for name in names]
    ids = _column([each.id for each in features])
    if "id" not in names and ids.null_count < len(ids):
        names, columns = ["id", *names], [ids, *columns]

    head = documents[0] if documents and isinstance(documents[0], dict) else {}
    attribution = head.get("attribution")
    return RawLayer(
        outlines=np.array([each.wkb for each in features], dtype=object),
        attributes=table_of([_valid(name) for name in names], columns, len(features)),
        ids=np.array([id or str(row) for row, id in enumerate(as_text(ids).to_pylist())], object),
        crs=_crs(head.get("crs")),
        degrees_by_default=not head.get("crs"),
        attribution=_valid(attribution) if isinstance(attribution, str) else "",
        encoding=encoding,
    )


def _documents(text: str) -> Iterator[Any]:
    decoder = json.JSONDecoder(object_hook=_compact, strict=False)
    end = 0
    while (gap := BETWEEN_DOCUMENTS.match(text, end)) and gap.end() < len(text):
        document, end = decoder.raw_decode(text, gap.end())
        yield document


def _compact(item: Json) -> Json | _Feature:
    """Pack each feature as soon as it is parsed: as lists, its points take ten times the room."""
    if item.get("type") != "Feature" or not ("geometry" in item or "properties" in item):
        return item
    properties = item.get("properties")
    properties = properties if isinstance(properties, dict) else {}
    return _Feature(item.get("id"), wkb_of(item.get("geometry")), properties)


def _features(document: Any) -> list[_Feature]:
    match document:
        case _Feature():
            return [document]
        case {"features": list(items)} | list(items) if all(type(i) is _Feature for i in items):
            return items
        case {"type": "GeometryCollection", "geometries": list(geometries)}:
            return [_Feature(None, wkb_of(each), {}) for each in geometries]
        case {"type": str(), "coordinates": list()}:
            return [_Feature(None, wkb_of(document), {})]
    raise DamagedError("it is JSON, but not a collection of GeoJSON features")


def wkb_of(geometry: Any) -> bytes | None:
    if geometry is None:
        return None
    try:
        match geometry["type"]:
            case "Polygon":
                return _polygon(geometry["coordinates"])
            case "MultiPolygon":
                return _collection(WKB_MULTIPOLYGON, [*map(_polygon, geometry["coordinates"])])
            case "GeometryCollection":
                parts = filter(None, map(wkb_of, geometry["geometries"]))
                return _collection(WKB_COLLECTION, list(parts))
        return shapely.from_geojson(json.dumps(geometry)).wkb
    except TypeError, LookupError, ValueError, OverflowError, shapely.errors.GEOSException:
        return UNREADABLE


def _polygon(rings: list[list[list[float]]]) -> bytes:
    lengths = set(map(len, chain.from_iterable(rings))) or {2}
    if (size := min(*lengths, 3)) < 2:
        return UNREADABLE
    if lengths != {size}:
        rings = [[point[:size] for point in ring] for ring in rings]
    packed = [
        struct.pack("<I", len(ring)) + array("d", chain.from_iterable(ring)).tobytes()
        for ring in rings
    ]
    return _collection(WKB_POLYGON + WKB_Z * (size == 3), packed)


def _collection(code: int, parts: list[bytes]) -> bytes:
    return struct.pack("<BII", 1, code, len(parts)) + b"".join(parts)


def _column(values: list[Any]) -> Column:
    """Numbers and booleans keep their type. Whatever is mixed, nested or too large is text."""
    if set(map(type, values)) - {type(None)} in ({str}, {bool}, {int}, {float}, {int, float}):
        try:
            return pa.chunked_array([pa.array(values)])
        except OverflowError, UnicodeError, pa.ArrowInvalid:
            pass
    texts = [
        None if value is None else _valid(value if isinstance(value, str) else json_text(value))
        for value in values
    ]
    return pa.chunked_array([texts], pa.string())


def _valid(text: str) -> str:
    """JSON can spell half of a surrogate pair, which UTF-8 cannot."""
    return text.encode(errors="replace").decode()


def _crs(member: Any) -> str | None:
    """Read the `crs` member of GeoJSON's first edition. A link is never followed."""
    match member:
        case {"properties": {"name": str(name)}} | str(name):
            return _valid(name)
        case {"type": "EPSG", "properties": {"code": int(code) | str(code)}}:
            return f"EPSG:{code}"
    return None


def write(path: Path, output: Output) -> None:
    head: Json = {"type": "FeatureCollection"}
    if not output.crs.equals(WGS84, ignore_axis_order=True):
        name = re.sub(r"^(\w+):(\w+)$", r"urn:ogc:def:crs:\1::\2", output.crs_text)
        head["crs"] = {"type": "name", "properties": {"name": name}}
    if output.attribution:
        head["attribution"] = output.attribution
    table = map_columns(output.table, as_json)
    with path.open("wb") as file:
        file.write(orjson.dumps(head)[:-1] + b',"features":[')
        for start in range(0, len(output.geometry), ROWS_A_BATCH):
            outlines = shapely.to_geojson(output.geometry[start : start + ROWS_A_BATCH])
            rows = table.slice(start, len(outlines)).to_pylist()
            features = (
                b'\n{"type":"Feature","properties":%b,"geometry":%b}'
                % (orjson.dumps(row), outline.encode())
                for row, outline in zip(rows, outlines, strict=True)
            )
            file.write(b"," * (start > 0) + b",".join(features))
        file.write(b"\n]}\n")


def as_json(column: Column) -> Column:
    kind = column.type
    if pa.types.is_decimal(kind):
        return decimal_as_number(column)
    if kind == pa.float32():
        return widened(column)
    return as_text(column) if pa.types.is_temporal(kind) or kind == pa.binary() else column
