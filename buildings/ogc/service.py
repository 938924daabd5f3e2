"""What every address under /ogc/ shares."""

from typing import Any
from urllib.parse import urlencode

import orjson
from django.http import HttpResponse
from django.shortcuts import get_object_or_404
from django.utils.decorators import method_decorator
from django.views.decorators.gzip import gzip_page
from rest_framework.request import Request
from rest_framework.response import Response

from buildings.models import Layer, LayerQuerySet
from core.people.authentication import PARAMETER as TOKEN
from core.rest import TileView, public_address

JSON = "application/json"
GEOJSON = "application/geo+json"
JSON_SCHEMA = "application/schema+json"
OPENAPI = "application/vnd.oai.openapi+json;version=3.0"
ID_PREFIX = "buildings_"

type Json = dict[str, Any]


def served_layers() -> LayerQuerySet:
    return Layer.objects.live().filter(holds=Layer.Holds.BUILDINGS).defer("flaws")


def served_layer(id: int) -> Layer:
    return get_object_or_404(served_layers(), pk=id)


def path_of(layer: Layer) -> str:
    """It has the layer's number and not its name, so a project outlives a renaming."""
    return f"collections/{ID_PREFIX}{layer.pk}"


class Links:
    """Makes the addresses in an answer. They keep the token that the request's address has."""

    def __init__(self, request: Request) -> None:
        self.root = f"{public_address(request)}/ogc"
        self._token = {TOKEN: key} if (key := request.query_params.get(TOKEN)) else {}

    def address(self, path: str, query: Json | None = None) -> str:
        parameters = urlencode((query or {}) | self._token)
        return f"{self.root}/{path}?{parameters}".removesuffix("?")

    def to(self, path: str, rel: str, type: str = JSON, query: Json | None = None) -> Json:
        return {"href": self.address(path, query), "rel": rel, "type": type}


@method_decorator(gzip_page, name="dispatch")
class ServiceView(TileView):
    schema = None  # /ogc/api describes the service.

    @property
    def links(self) -> Links:
        return Links(self.request)

    def finalize_response(self, *arguments: Any, **named: Any) -> Response:
        response = super().finalize_response(*arguments, **named)
        response.headers.setdefault("Cache-Control", "private, no-cache")
        response["Referrer-Policy"] = "no-referrer"
        # For web maps on other hosts. With `*`, a browser shows them nothing that a cookie opened.
        response["Access-Control-Allow-Origin"] = "*"
        return response


def document(content: Json, type: str = JSON, headers: Json | None = None) -> HttpResponse:
    return HttpResponse(orjson.dumps(content), type, headers=headers)
