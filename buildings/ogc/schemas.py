"""A layer's columns as JSON Schema."""

import pyarrow as pa
from django.db.models import FloatField, Max
from django.db.models.fields.json import KeyTextTransform
from django.db.models.functions import Abs, Cast

from buildings import attributes
from buildings.downloads import read_buildings
from buildings.models import Layer
from buildings.ogc.query import QUERYABLES
from buildings.ogc.service import Json

DIALECT = "https://json-schema.org/draft/2020-12/schema"
LARGEST = {"integer": 2**31 - 1, "number": 2**53}
"""What GDAL can hold in a column of each type. It makes every `integer` 32 bits wide."""


def feature_schema(layer: Layer, address: str) -> Json:
    """Without it, GDAL would guess each column's type from the first twenty buildings."""
    columns = read_buildings(layer, layer.buildings.none())[2].schema
    source = attributes.read_schema(layer.schema)
    # The source's columns come last, and some under another name.
    names = dict(zip(source.names, columns.names[len(columns) - len(source) :], strict=True))
    largest = _largest(layer, [field.name for field in source if pa.types.is_integer(field.type)])
    sizes = {names[name]: size for name, size in largest.items()}
    properties = {field.name: _type(field.type, sizes.get(field.name, 0)) for field in columns}
    return _schema(
        layer,
        address,
        {
            "id": {"type": "integer"},
            "geometry": {"type": "object", "format": "geometry-multipolygon"},
            "properties": {"type": "object", "properties": properties},
        },
    )


def queryables(layer: Layer, address: str) -> Json:
    properties = {name: {"type": "string"} for name in QUERYABLES}
    return _schema(layer, address, properties) | {"additionalProperties": False}


def _schema(layer: Layer, address: str, properties: Json) -> Json:
    head = {"$schema": DIALECT, "$id": address, "title": layer.name}
    return head | {"type": "object", "properties": properties}


def _largest(layer: Layer, names: list[str]) -> dict[str, float]:
    sizes = (Max(Abs(Cast(KeyTextTransform(name, "attributes"), FloatField()))) for name in names)
    found = layer.buildings.aggregate(**{f"size_{n}": size for n, size in enumerate(sizes)})
    return {name: size or 0 for name, size in zip(names, found.values(), strict=True)}


def _type(kind: pa.DataType, size: float) -> Json:
    if pa.types.is_integer(kind):
        return {"type": next((name for name, most in LARGEST.items() if size < most), "string")}
    if pa.types.is_floating(kind) or pa.types.is_decimal(kind):
        return {"type": "number"}
    if pa.types.is_date(kind) or pa.types.is_timestamp(kind):
        return {"type": "string", "format": "date" if pa.types.is_date(kind) else "date-time"}
    return {"type": "boolean" if pa.types.is_boolean(kind) else "string"}
