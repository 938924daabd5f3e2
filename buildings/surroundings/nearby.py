"""The POIs in and around a building, from its layer's extract and the city's own layers."""

import math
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
from core import bulk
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
    found = bulk.read(
        rows.annotate(wkb=AsWKB("geometry")).order_by("id"), "wkb", "key", "value", "name"
    )
    on_globe = shapely.from_wkb([bytes(building.geometry.wkb), *found["wkb"]])
    _, crs = next(metric_zones(on_globe[:1]))
    local = reproject(on_globe, WGS84, crs)
    outline, geometry = local[0], local[1:]

    distance_m = shapely.distance(outline, geometry)
    small = shapely.area(geometry) < GROUND_OVER_BUILDING_AREA * outline.area
    inside = small & shapely.intersects(outline, shapely.point_on_surface(geometry))
    around = shapely.contains(geometry, outline.point_on_surface())
    relation = np.select([inside, around], [INSIDE, AROUND], NEAR)
    # The middle of a large park may be off the map, so it is marked where it comes nearest.
    edge = shapely.get_point(shapely.shortest_line(geometry, outline), 0)
    marks = reproject(np.where(small, shapely.point_on_surface(geometry), edge), crs, WGS84)

    places: dict[object, Place] = {}
    seen = set()
    for row in np.lexsort([distance_m, ~around, ~inside]):
        name, wkb = found["name"][row], bytes(found["wkb"][row])
        category = _category(f"{found['key'][row]}={found['value'][row]}", name)
        # An extract has a row for each tag of a place.
        if distance_m[row] <= UNIT_RADIUS_M and category != LEFT_OUT and (wkb, name) not in seen:
            seen.add((wkb, name))
            point = [marks[row].x, marks[row].y]
            place = Place(name, category, relation[row], round(distance_m[row], 1), point)
            places.setdefault((name.casefold(), category), place)
    return list(places.values())[:MAX_PLACES]


def _category(tag: str, name: str) -> str:
    known = CATEGORY_OF_TAG.get(tag) or category_named_by(tag, POIS)
    return known or (OTHER if name else LEFT_OUT)


def _reach(building: Building) -> Polygon:
    west, south, east, north = building.geometry.extent
    up = UNIT_RADIUS_M / LEAST_METRES_A_DEGREE
    across = up / math.cos(math.radians(south))
    return Polygon.from_bbox((west - across, south - up, east + across, north + up))
