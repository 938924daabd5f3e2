"""A layer's count and extent, kept true without reading all its buildings."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.contrib.gis.db.models import Extent
from django.contrib.gis.geos import MultiPolygon, Polygon
from django.db.models import Count, QuerySet

from buildings.models import Building, Layer

ROUNDING_DEGREES = 1e-9  # PostGIS gives an extent as text.


@contextmanager
def following(layer: Layer, buildings: QuerySet[Building]) -> Iterator[None]:
    """For a block that may create, reshape or retire these buildings of a locked layer."""
    count_before, left = _totals(buildings)
    yield
    count_after, come = _totals(buildings)
    layer.building_count += count_after - count_before
    if left != come:
        if count_after == layer.building_count or (left and _reaches_edge(left, layer.extent)):
            layer.extent = _totals(layer.buildings.all())[1] or layer.extent
        elif come:
            layer.extent = Polygon.from_bbox(MultiPolygon(layer.extent, come).extent)
    layer.save(update_fields=["building_count", "extent"])
    layer.refresh_from_db(fields=["revision"])


def _totals(buildings: QuerySet[Building]) -> tuple[int, Polygon | None]:
    found = buildings.aggregate(count=Count("*"), bounds=Extent("geometry"))
    return found["count"], found["bounds"] and Polygon.from_bbox(found["bounds"])


def _reaches_edge(box: Polygon, extent: Polygon) -> bool:
    sides = zip(box.extent, extent.extent, strict=True)
    return any(abs(side - edge) < ROUNDING_DEGREES for side, edge in sides)
