"""Imagery for other programs, as the plainest XYZ tiles: 256 px, JPEG or PNG, at any zoom."""

import io

from django.core.cache import cache
from django.http import HttpResponse, HttpResponseBase
from PIL import Image
from rest_framework.request import Request

from buildings.ogc.service import ServiceView, document
from buildings.ogc.tiles import tile_json
from core.rest import TILE_CACHE_SECONDS
from imagery.api import collection_with_tiles, map_tile, tile_version
from imagery.models import Collection
from imagery.rasters.tiles import TILE_PIXELS

XYZ_PIXELS = 256
LAST_ZOOM = 30
JPEG_QUALITY = 90


class XyzTileView(ServiceView):
    def get(self, request: Request, collection: int, z: int, x: int, y: int) -> HttpResponseBase:
        found, max_zoom = collection_with_tiles(collection)
        self.require_tile(z, x, y, LAST_ZOOM)
        return self.cached(tile_version(found), lambda: _cut(found, max_zoom, z, x, y))


class XyzTileJsonView(ServiceView):
    def get(self, request: Request, collection: int) -> HttpResponse:
        found, max_zoom = collection_with_tiles(collection)
        address = self.links.address(f"imagery/{found.pk}/tiles/{{z}}/{{x}}/{{y}}")
        bounds = found.extent.extent  # type: ignore[union-attr]
        return document(tile_json(found.name, found.attribution, address, bounds, max_zoom + 1))


def _cut(collection: Collection, max_zoom: int, z: int, x: int, y: int) -> tuple[bytes, str]:
    """A quarter of one of the map's tiles or, past the last of them, a smaller part enlarged."""
    zoom = min(max(z - 1, 0), max_zoom)
    across = 2 ** (z - zoom)
    whole = zoom, x // across, y // across
    content = cache.get_or_set(
        "/".join(map(str, (tile_version(collection), *whole))),
        lambda: map_tile(collection, *whole).content,
        TILE_CACHE_SECONDS,
    )
    left, top, side = x % across, y % across, TILE_PIXELS / across
    box = left * side, top * side, (left + 1) * side, (top + 1) * side
    image = Image.open(io.BytesIO(content))  # type: ignore[arg-type]
    part = image.resize((XYZ_PIXELS, XYZ_PIXELS), Image.Resampling.BILINEAR, box)
    format = "png" if part.has_transparency_data else "jpeg"
    part.save(file := io.BytesIO(), format, quality=JPEG_QUALITY)
    return file.getvalue(), f"image/{format}"
