"""What can be read straight off an outline, with no model."""

import numpy as np
import shapely

from core.arrays import Floats, Geometries, Integers
from core.crs import WGS84, metric_zones, reproject

MIN_COURTYARD_M2 = 4.0  # A smaller hole is a shaft, or a slip of the pen.


def measure(outlines: Geometries) -> tuple[Floats, Integers]:
    """The area in square metres, and the number of courtyards, of each WGS 84 outline."""
    area_m2, courtyards = np.empty(len(outlines)), np.zeros(len(outlines), dtype=np.int32)
    for rows, crs in metric_zones(outlines):
        metric = reproject(outlines[rows], WGS84, crs)
        area_m2[rows] = shapely.area(metric)
        parts, owners = shapely.get_parts(metric, return_index=True)
        holed = shapely.get_num_interior_rings(parts) > 0
        rings, part_of = shapely.get_rings(parts[holed], return_index=True)
        is_hole = np.diff(part_of, prepend=-1) == 0  # A part's first ring is its outer one.
        is_courtyard = is_hole & (shapely.area(shapely.polygons(rings)) >= MIN_COURTYARD_M2)
        np.add.at(courtyards, rows[owners[holed][part_of[is_courtyard]]], 1)
    return area_m2.round(2), courtyards
