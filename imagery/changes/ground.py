"""Which ground was searched for roofs, where no imagery says so."""

import numpy as np
import shapely

from core.arrays import Geometries
from core.polygons import centres_of

FRINGE_M = 10.0
# With no imagery to go by, footprints far from any roof may be demolished or merely not flown.
# If they are under this share, the roofs are taken to cover the register.
BEYOND_FLIGHT_FROM_SHARE = 0.05
FAR_FROM_ROOFS_M = 200.0


def ground_searched(footprints: Geometries, roofs: Geometries) -> shapely.Geometry | None:
    """Judged from the roofs alone. None if they reach as far as the footprints do."""
    below, above = centres_of(footprints), centres_of(roofs)
    cells = np.unique(above // FAR_FROM_ROOFS_M, axis=0) * FAR_FROM_ROOFS_M
    near = shapely.box(*(cells - FAR_FROM_ROOFS_M).T, *(cells + 2 * FAR_FROM_ROOFS_M).T)
    hull = shapely.geometrycollections(roofs).convex_hull.buffer(FRINGE_M)
    ground = shapely.union_all(near) & hull
    shapely.prepare(ground)
    beyond = 1 - shapely.intersects_xy(ground, below).mean()
    return ground if beyond >= BEYOND_FLIGHT_FROM_SHARE else None
