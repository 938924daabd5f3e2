"""Which district a place lies in, and how much of each district a layer reaches."""

import numpy as np
import shapely

from core.arrays import Floats, Geometries, Integers

CELL_DEGREES = 0.002  # About 200 m. The layer's reach is drawn around the cells with a building.
HULL_RATIO = 0.3  # Low enough to follow a city's limits, and high enough to span its fields.


def locate(points: Geometries, districts: Geometries) -> Integers:
    """The index of the smallest district at each point, or `len(districts)` if there is none."""
    by_size = np.argsort(shapely.area(districts), kind="stable")
    rank, point = shapely.STRtree(points).query(districts[by_size], predicate="intersects")
    least = np.full(len(points), len(districts))
    np.minimum.at(least, point, rank)
    return np.append(by_size, len(districts))[least]


def covered_shares(districts: Geometries, cells: Geometries) -> Floats:
    """The share of each district that lies within the outline of a layer's occupied cells.

    Ground whose buildings go to a smaller district inside it does not count as covered.
    """
    reach = shapely.concave_hull(shapely.multipoints(cells), HULL_RATIO).buffer(CELL_DEGREES)
    covered, areas = shapely.intersection(districts, reach), shapely.area(districts)
    middles = shapely.STRtree(shapely.point_on_surface(districts))
    outer, inner = middles.query(districts, predicate="contains")
    nested = areas[inner] < areas[outer]
    for index in np.unique(outer[nested]):
        covered[index] -= shapely.union_all(districts[inner[nested & (outer == index)]])
    return shapely.area(covered) / areas
