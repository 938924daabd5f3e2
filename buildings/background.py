"""Which roads, land and water the map's background draws, and from which zoom."""

import numpy as np
import shapely

from buildings.context import Context
from core.arrays import Integers, Texts

POINT, LINE, AREA = 0, 1, 2

# Each row: a role that the front end has a paint for, what it draws, from which zoom, and its tags.
DRAWN = (
    ("coast", LINE, 0, "natural", "coastline"),
    ("highway", LINE, 7, "highway", "motorway trunk primary"),
    ("road", LINE, 11, "highway", "secondary tertiary motorway_link trunk_link primary_link"),
    ("street", LINE, 12, "highway", "residential unclassified living_street pedestrian road"),
    ("street", LINE, 12, "highway", "secondary_link tertiary_link busway"),
    ("path", LINE, 14, "highway", "service footway path cycleway track steps bridleway"),
    ("rail", LINE, 10, "railway", "rail light_rail narrow_gauge"),
    ("stream", LINE, 11, "waterway", "river canal stream"),
    ("water", AREA, 0, "natural", "water bay"),
    ("water", AREA, 0, "waterway", "riverbank dock"),
    ("water", AREA, 0, "landuse", "reservoir basin"),
    ("green", AREA, 9, "landuse", "forest grass meadow orchard cemetery allotments"),
    ("green", AREA, 9, "landuse", "recreation_ground village_green"),
    ("green", AREA, 9, "leisure", "park garden pitch golf_course playground"),
    ("green", AREA, 9, "natural", "wood scrub heath grassland wetland"),
    ("homes", AREA, 9, "landuse", "residential"),
    ("works", AREA, 9, "landuse", "industrial commercial retail railway education"),
    ("works", AREA, 9, "amenity", "school college university hospital"),
)
PLACES_FROM_ZOOM = 14
TILE_PIXELS = 512
MIN_AREA_WIDTH_PIXELS = 4


def roles(context: Context) -> tuple[Texts, Integers]:
    """Each feature's role, or "" if it is not drawn, and its first zoom."""
    drawn = {
        (dimensions, key, value): (role, zoom)
        for role, dimensions, zoom, key, values in DRAWN
        for value in values.split()
    }
    dimensions = shapely.get_dimensions(context.geometry)
    found = [
        drawn.get(tag, ("", 0)) for tag in zip(dimensions, context.key, context.value, strict=True)
    ]
    role, zoom = np.array(found, dtype=object).reshape(-1, 2).T
    if context.partial:  # An extract's points are too many to draw.
        role[dimensions == POINT], zoom[dimensions == POINT] = "place", PLACES_FROM_ZOOM
    width_degrees = np.sqrt(shapely.area(context.geometry)).clip(1e-7)
    visible_from = np.ceil(np.log2(360 * MIN_AREA_WIDTH_PIXELS / TILE_PIXELS / width_degrees))
    return role, np.maximum(zoom, np.where(dimensions == AREA, visible_from.clip(0, 15), 0)).astype(
        int
    )
