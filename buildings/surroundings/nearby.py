"""The POIs in and around a building, from its layer's extract and the city's own layers."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
import shapely
from django.contrib.gis.db.models.functions import AsWKB
from django.contrib.gis.geos import Polygon
from django.db.models import Q

from buildings.context import POI_KEYS
from buildings.models import Building, Feature
from buildings.surroundings.guessing import category_named_by
from buildings.surroundings.kinds import LEFT_OUT, OTHER, POIS
from buildings.surroundings.sources import sources_of
from buildings.use.colocation import UNIT_RADIUS_M
from buildings.use.surroundings import GROUND_OVER_BUILDING_AREA
from core.arrays import Geometries
from core.crs import WGS84, metric_zones, reproject

MAX_PLACES = 30
LEAST_METRES_A_DEGREE = 110_500
STOPS = ("bus_stop", "tram_stop", "station", "halt", "subway_entrance")
IS_POI = Q(key__in=POI_KEYS) | Q(key__in=("highway", "railway"), value__in=STOPS)
CATEGORY_OF_TAG = {category.tag: name for name, category in POIS.categories.items()}
INSIDE, AROUND, NEAR = RELATIONS = ("inside", "around", "near")


@dataclass(frozen=True)
class Place:
    name: str
    category: str
    relation: str
    distance_m: float
    point: list[float]

    @property
    def label(self) -> str:
        return POIS.categories[self.category].label


def places_near(building: Building) -> list[Place]:
    """Those inside first, and then the nearest. Of like places with one name, only the nearest."""
    rows = Feature.objects.filter(
        IS_POI, layer__in=sources_of(building.layer), geometry__bboverlaps=_reach(building)
    )
    tagged = rows.order_by("id").values_list(AsWKB("geometry"), "name", "key", "value")
    # An extract has a row for each tag of a place.
    found: dict[tuple[bytes, str], str] = {}
    for wkb, name, key, value in tagged:
        if (category := _category(f"{key}={value}", name)) != LEFT_OUT:
            found.setdefault((bytes(wkb), name), category)
    geometry = shapely.from_wkb([bytes(building.geometry.wkb), *(wkb for wkb, _ in found)])
    places = [
        Place(name, category, *whereabouts)
        for ((_, name), category), whereabouts in zip(found.items(), _relate(geometry), strict=True)
    ]
    nearest: dict[tuple[str, str], Place] = {}
    for place in sorted(places, key=lambda each: (RELATIONS.index(each.relation), each.distance_m)):
        if place.distance_m <= UNIT_RADIUS_M:
            nearest.setdefault((place.name.casefold(), place.category), place)
    return list(nearest.values())[:MAX_PLACES]


def _relate(on_globe: Geometries) -> Iterator[tuple[str, float, list[float]]]:
    """How each geometry lies to the first, which is the outline: relation, metres and mark."""
    _, crs = next(metric_zones(on_globe[:1]))
    local = reproject(on_globe, WGS84, crs)
    outline, geometry = local[0], local[1:]
    middle = shapely.point_on_surface(geometry)
    small = shapely.area(geometry) < GROUND_OVER_BUILDING_AREA * outline.area
    inside = small & shapely.intersects(outline, middle)
    around = shapely.contains(geometry, outline.point_on_surface())
    # The middle of a large park may be off the map, so it is marked where it comes nearest.
    edge = shapely.get_point(shapely.shortest_line(geometry, outline), 0)
    marks = reproject(np.where(small, middle, edge), crs, WGS84)
    return zip(
        np.select([inside, around], [INSIDE, AROUND], NEAR).tolist(),
        shapely.distance(outline, geometry).round(1).tolist(),
        shapely.get_coordinates(marks).tolist(),
        strict=True,
    )


def _category(tag: str, name: str) -> str:
    known = CATEGORY_OF_TAG.get(tag) or category_named_by(tag, POIS)
    return known or (OTHER if name else LEFT_OUT)


def _reach(building: Building) -> Polygon:
    west, south, east, north = building.geometry.extent
    up = UNIT_RADIUS_M / LEAST_METRES_A_DEGREE
    across = up / math.cos(math.radians(south))
    return Polygon.from_bbox((west - across, south - up, east + across, north + up))
