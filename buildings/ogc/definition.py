"""The service's OpenAPI document, from which clients learn its page size and its filters."""

from collections.abc import Iterable

from rest_framework.fields import Field, IntegerField

from buildings.models import Layer
from buildings.ogc.query import DEFAULT_LIMIT, MAX_LIMIT, FeatureQuery, FeaturesQuery
from buildings.ogc.service import GEOJSON, JSON, JSON_SCHEMA, OPENAPI, Json, path_of
from core.people.authentication import PARAMETER as TOKEN

TITLE = "Eaves"
DESCRIPTION = "Buildings, with their shape and use."
SCHEMAS = {
    "limit": {"type": "integer", "minimum": 1, "maximum": MAX_LIMIT, "default": DEFAULT_LIMIT},
    "bbox": {"type": "array", "minItems": 4, "maxItems": 6, "items": {"type": "number"}},
}
FEATURE_ID = {"name": "featureId", "in": "path", "required": True, "schema": {"type": "integer"}}
REFUSALS = {
    "400": {"description": "A parameter is unknown or wrong."},
    "401": {"description": "The token is missing or not valid."},
    "404": {"description": "There is no such layer or building."},
}


def definition(root: str, layers: Iterable[Layer]) -> Json:
    fields = {name: field for name, field in FeaturesQuery().fields.items() if name != TOKEN}
    of_one = sorted(FeatureQuery().get_fields().keys() & fields.keys())
    paths = {
        "/": _get("The landing page", JSON),
        "/api": _get("This document", OPENAPI),
        "/conformance": _get("The standards that are met", JSON),
        "/collections": _get("The layers", JSON),
    }
    # Clients look for a collection's filters under its very path, not under a template.
    for layer in layers:
        path = f"/{path_of(layer)}"
        paths |= {
            path: _get(layer.name, JSON),
            f"{path}/schema": _get("Its columns", JSON_SCHEMA),
            f"{path}/queryables": _get("Its columns that filter", JSON_SCHEMA),
            f"{path}/items": _get("Its buildings, by id", GEOJSON, fields),
            f"{path}/items/{{featureId}}": _get("One building", GEOJSON, ["featureId", *of_one]),
        }
    parameters = {name: _parameter(name, field) for name, field in fields.items()}
    return {
        "openapi": "3.0.3",
        "info": {"title": TITLE, "description": DESCRIPTION, "version": "1"},
        "servers": [{"url": root}],
        "security": [{"header": []}, {"address": []}],
        "paths": paths,
        "components": {
            "parameters": parameters | {"featureId": FEATURE_ID},
            "securitySchemes": {
                "header": {"type": "http", "scheme": "bearer"},
                "address": {"type": "apiKey", "in": "query", "name": TOKEN},
            },
        },
    }


def _get(summary: str, media_type: str, parameters: Iterable[str] = ()) -> Json:
    answer = {"description": summary, "content": {media_type: {"schema": {"type": "object"}}}}
    operation = {
        "summary": summary,
        "parameters": [{"$ref": f"#/components/parameters/{name}"} for name in parameters],
        "responses": {"200": answer, **REFUSALS},
    }
    return {"get": operation}


def _parameter(name: str, field: Field) -> Json:
    plain = {"type": "integer" if isinstance(field, IntegerField) else "string"}
    return {
        "name": name,
        "in": "query",
        "description": field.help_text,
        "style": "form",
        "explode": False,
        "schema": SCHEMAS.get(name, plain),
    }
