"""A layer as vector tiles for other programs, with their TileJSON and a MapLibre style."""

from collections.abc import Sequence

from django.http import HttpResponse, HttpResponseBase
from django.utils.html import escape
from rest_framework.request import Request

from buildings.api import VectorTileView
from buildings.formats.styles import UNCLASSIFIED
from buildings.models import Layer
from buildings.ogc.service import Json, Links, ServiceView, document, path_of, served_layer
from buildings.palette import LEGENDS, USES, Swatch
from buildings.selection import select
from buildings.tiles import MAX_ZOOM, OUTLINES_FROM_ZOOM, building_tile

CLASSES = dict.fromkeys(LEGENDS, "String") | {"detection_confidence": "Number"}
TILE_LAYERS = [
    {"id": "buildings", "minzoom": OUTLINES_FROM_ZOOM, "fields": CLASSES | {"flagged": "Boolean"}},
    {"id": "dots", "maxzoom": MAX_ZOOM - 1, "fields": CLASSES | {"buildings": "Number"}},
]
WALL_COLOUR = "#404040"
DOT_RADIUS_PIXELS = 1.5


class BuildingTileView(ServiceView, VectorTileView):
    def get(self, request: Request, layer: int, z: int, x: int, y: int) -> HttpResponseBase:
        """Unlike the map's own tiles, these leave out the unsure detections."""
        found = served_layer(layer)
        return self.tile([found], z, x, y, lambda: building_tile(select(found), z, x, y))


class TileJsonView(ServiceView):
    def get(self, request: Request, layer: int) -> HttpResponse:
        return document(_tiles_of(served_layer(layer), self.links))


class StyleView(ServiceView):
    def get(self, request: Request, layer: int) -> HttpResponse:
        found = served_layer(layer)
        source = _tiles_of(found, self.links)
        style = {
            "version": 8,
            "name": found.name,
            "center": found.extent.centroid.coords,
            "zoom": OUTLINES_FROM_ZOOM,
            "sources": {"eaves": {"type": "vector", **source}},
            "layers": [
                drawn
                for use, swatch in ({"": UNCLASSIFIED} | USES).items()
                for drawn in _drawn(use, swatch)
            ],
        }
        return document(style)


def tile_json(name: str, credit: str, address: str, bounds: Sequence[float], max_zoom: int) -> Json:
    return {
        "tilejson": "3.0.0",
        # Web maps take these two for HTML.
        "name": escape(name),
        "attribution": escape(credit),
        "tiles": [address],
        "bounds": bounds,
        "minzoom": 0,
        "maxzoom": max_zoom,
    }


def _tiles_of(layer: Layer, links: Links) -> Json:
    address = links.address(f"{path_of(layer)}/tiles/{{z}}/{{x}}/{{y}}.mvt")
    described = tile_json(layer.name, layer.credits, address, layer.extent.extent, MAX_ZOOM)
    return described | {"vector_layers": TILE_LAYERS}


def _drawn(use: str, swatch: Swatch) -> list[Json]:
    """A rule for each use, since QGIS lists the rules as its legend."""
    rule = {"source": "eaves", "filter": ["==", "use", use]}
    fill = {"fill-color": swatch.colour, "fill-outline-color": WALL_COLOUR}
    dot = {
        "circle-color": swatch.colour,
        "circle-stroke-color": swatch.colour,  # Or QGIS draws a black one.
        "circle-radius": DOT_RADIUS_PIXELS,
    }
    far = f"{swatch.label}, from afar"
    return [
        rule | {"id": swatch.label, "source-layer": "buildings", "type": "fill", "paint": fill},
        rule | {"id": far, "source-layer": "dots", "type": "circle", "paint": dot},
    ]
