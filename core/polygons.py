"""Operations on arrays of polygons that shapely lacks."""

import numpy as np
import shapely

from core.arrays import Geometries


def largest_parts(outlines: Geometries) -> Geometries:
    """Each polygon as it is, and the largest part of each multipolygon."""
    several = np.flatnonzero(shapely.get_type_id(outlines) != shapely.GeometryType.POLYGON)
    parts, owner = shapely.get_parts(outlines[several], return_index=True)
    by_area = np.lexsort((-shapely.area(parts), owner))
    polygons = outlines.copy()
    polygons[several] = parts[by_area[np.searchsorted(owner, np.arange(len(several)))]]
    return polygons
