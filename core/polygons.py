"""Operations on arrays of polygons that shapely lacks."""

import numpy as np
import shapely

from core.arrays import Floats, Geometries, Integers
from core.ranges import in_batches


def largest_parts(outlines: Geometries) -> Geometries:
    """Each polygon as it is, and the largest part of each multipolygon."""
    several = np.flatnonzero(shapely.get_type_id(outlines) != shapely.GeometryType.POLYGON)
    parts, owner = shapely.get_parts(outlines[several], return_index=True)
    by_area = np.lexsort((-shapely.area(parts), owner))
    polygons = outlines.copy()
    polygons[several] = parts[by_area[np.searchsorted(owner, np.arange(len(several)))]]
    return polygons


def centres_of(geometries: Geometries) -> Floats:
    (centres,) = in_batches(
        lambda some: (shapely.get_coordinates(shapely.centroid(some)),), geometries
    )
    return centres


def shared_areas(ones: Geometries, others: Geometries) -> tuple[Integers, Integers, Floats]:
    """For each pair that meets: its row on either side, and the area that the two share."""
    one, other = shapely.STRtree(others).query(ones, "intersects")
    return one, other, shapely.area(shapely.intersection(ones[one], others[other]))
