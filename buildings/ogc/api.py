"""OGC API Features."""

from django.http import Http404, HttpResponse
from rest_framework.request import Request

from buildings.models import Layer
from buildings.ogc import schemas
from buildings.ogc.definition import DESCRIPTION, TITLE, definition
from buildings.ogc.features import features_of, page_of, system_named
from buildings.ogc.query import FeatureQuery, FeaturesQuery
from buildings.ogc.service import (
    GEOJSON,
    ID_PREFIX,
    JSON_SCHEMA,
    OPENAPI,
    Json,
    Links,
    ServiceView,
    document,
    path_of,
    served_layer,
    served_layers,
)
from buildings.ogc.systems import CRS84, System, systems_of
from buildings.selection import select
from core.rest import validated

CONFORMANCE = [
    f"http://www.opengis.net/spec/ogcapi-features-{part}/1.0/conf/{name}"
    for part, name in (
        (1, "core"),
        (1, "oas30"),
        (1, "geojson"),
        (2, "crs"),
        (3, "queryables"),
        (3, "queryables-query-parameters"),
    )
]
QUERYABLES = "http://www.opengis.net/def/rel/ogc/1.0/queryables"


class LandingView(ServiceView):
    def get(self, request: Request) -> HttpResponse:
        links = [
            self.links.to("", "self"),
            self.links.to("api", "service-desc", OPENAPI),
            self.links.to("conformance", "conformance"),
            self.links.to("collections", "data"),
        ]
        return document({"title": TITLE, "description": DESCRIPTION, "links": links})


class DefinitionView(ServiceView):
    def get(self, request: Request) -> HttpResponse:
        return document(definition(self.links.root, served_layers().only("name")), OPENAPI)


class ConformanceView(ServiceView):
    def get(self, request: Request) -> HttpResponse:
        return document({"conformsTo": CONFORMANCE})


class CollectionsView(ServiceView):
    def get(self, request: Request) -> HttpResponse:
        layers = served_layers().prefetch_related("context", "surroundings")
        collections = [_collection(layer, self.links) for layer in layers]
        return document(
            {"collections": collections, "links": [self.links.to("collections", "self")]}
        )


class CollectionView(ServiceView):
    def get(self, request: Request, layer: int) -> HttpResponse:
        return document(_collection(served_layer(layer), self.links))


def _collection(layer: Layer, links: Links) -> Json:
    path, systems = path_of(layer), systems_of(layer)
    return {
        "id": f"{ID_PREFIX}{layer.pk}",
        "title": layer.name,
        "attribution": layer.credits,
        "itemType": "feature",
        "extent": {"spatial": {"bbox": [layer.extent.extent], "crs": CRS84}},
        "crs": list(systems),
        "storageCrs": next((uri for uri, system in systems.items() if system.is_own), CRS84),
        "links": [
            links.to(path, "self"),
            links.to(f"{path}/items", "items", GEOJSON),
            links.to(f"{path}/schema", "describedby", JSON_SCHEMA),
            links.to(f"{path}/queryables", QUERYABLES, JSON_SCHEMA),
        ],
    }


class SchemaView(ServiceView):
    def get(self, request: Request, layer: int) -> HttpResponse:
        found = served_layer(layer)
        id = f"{self.links.root}/{path_of(found)}/schema"
        return document(schemas.feature_schema(found, id), JSON_SCHEMA)


class QueryablesView(ServiceView):
    def get(self, request: Request, layer: int) -> HttpResponse:
        found = served_layer(layer)
        id = f"{self.links.root}/{path_of(found)}/queryables"
        return document(schemas.queryables(found, id), JSON_SCHEMA)


class FeaturesView(ServiceView):
    def get(self, request: Request, layer: int) -> HttpResponse:
        found, asked = served_layer(layer), request.query_params.dict()
        query = validated(FeaturesQuery, asked)
        system, page = system_named(found, query["crs"]), page_of(found, query)
        features = features_of(found, page.buildings, system)

        path = f"{path_of(found)}/items"
        links = [self.links.to(path, "self", GEOJSON, asked)]
        if page.continues_after:
            onward = asked | {"after": page.continues_after}
            onward.pop("offset", None)
            links.append(self.links.to(path, "next", GEOJSON, onward))
        content = {
            "type": "FeatureCollection",
            **({} if page.matched is None else {"numberMatched": page.matched}),
            "numberReturned": len(features),
            "links": links,
            "features": features,
        }
        return _geojson(content, system)


class FeatureView(ServiceView):
    def get(self, request: Request, layer: int, building: int) -> HttpResponse:
        found, asked = served_layer(layer), request.query_params.dict()
        system = system_named(found, validated(FeatureQuery, asked)["crs"])
        if not (features := features_of(found, select(found).filter(id=building), system)):
            raise Http404("This layer has no such building, or no longer has it.")
        links = [
            self.links.to(f"{path_of(found)}/items/{building}", "self", GEOJSON, asked),
            self.links.to(path_of(found), "collection"),
        ]
        return _geojson(features[0] | {"links": links}, system)


def _geojson(content: Json, system: System) -> HttpResponse:
    return document(content, GEOJSON, {"Content-Crs": f"<{system.uri}>"})
