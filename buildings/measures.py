"""What can be read straight off an outline, with no model."""

import numpy as np
import shapely

from core.arrays import Floats, Geometries, Integers
from core.crs import WGS84, metric_zones, reproject
from core.ranges import batches

MIN_COURTYARD_M2 = 4.0  # A smaller hole is a shaft, or a slip of the pen.
OUTLINES_AT_ONCE = 50_000  # Bounds the memory of the projected copies.


def measure(outlines: Geometries) -> tuple[Floats, Integers]:
    """The area in square metres, and the number of courtyards, of each WGS 84 outline."""
    area_m2, courtyards = np.empty(len(outlines)), np.empty(len(outlines), dtype=np.int32)
    for zone, crs in metric_zones(outlines):
        for batch in batches(len(zone), OUTLINES_AT_ONCE):
            rows = zone[batch]
            metric = reproject(outlines[rows], WGS84, crs)
            area_m2[rows], courtyards[rows] = shapely.area(metric), _courtyards(metric)
    return area_m2.round(2), courtyards


def _courtyards(outlines: Geometries) -> Integers:
    parts, owners = shapely.get_parts(outlines, return_index=True)
    holed = shapely.get_num_interior_rings(parts) > 0
    rings, part_of = shapely.get_rings(parts[holed], return_index=True)
    is_hole = np.diff(part_of, prepend=-1) == 0  # A part's first ring is its outer one.
    is_courtyard = is_hole & (shapely.area(shapely.polygons(rings)) >= MIN_COURTYARD_M2)
    return np.bincount(owners[holed][part_of[is_courtyard]], minlength=len(outlines))
