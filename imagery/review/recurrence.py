"""Whether a later run shows the same ground as one that a reviewer has judged. All in metres."""

import numpy as np
import shapely

from core.arrays import Floats, Geometries, Mask

# Two flights, or two detectors, put the same wall up to this far apart.
DRIFT_M = 2.0
# The ground has changed if this much of the dispute is fresh, as a share of it or as an area,
FRESH_FROM_SHARE, FRESH_FROM_M2 = 1 / 3, 50.0
# if this share of what was judged has gone, as when a house stands where a car park was rejected,
GONE_FROM_SHARE = 2 / 3
# or if it has risen or fallen by most of a storey.
RISE_FROM_M = 2.0


def disputed(footprints: Geometries, proposed: Geometries) -> Geometries:
    """Where the register and the imagery differ, less the slivers. Either may be None."""
    blank = shapely.Polygon()
    ground = shapely.symmetric_difference(
        *(np.where(shapely.is_missing(each), blank, each) for each in (footprints, proposed))
    )
    cores = shapely.buffer(ground, -DRIFT_M / 2, join_style="mitre")
    wide = shapely.buffer(cores, DRIFT_M / 2, join_style="mitre")
    return np.where(shapely.is_empty(wide), ground, wide)


def is_part(judged: Geometries, found: Geometries) -> Mask:
    """Whether what was found lies on the disputed ground that was judged, pair by pair."""
    fresh_m2 = _beyond_m2(found, judged)
    return fresh_m2 < np.minimum(FRESH_FROM_SHARE * shapely.area(found), FRESH_FROM_M2)


def is_unchanged(judged: Geometries, found: Geometries, rise_m: Floats) -> Mask:
    """`rise_m` is the difference in their heights, or NaN."""
    remains = _beyond_m2(judged, found) < GONE_FROM_SHARE * shapely.area(judged)
    return is_part(judged, found) & remains & ~(np.abs(rise_m) >= RISE_FROM_M)


def _beyond_m2(ones: Geometries, others: Geometries) -> Floats:
    return shapely.area(shapely.difference(ones, shapely.buffer(others, DRIFT_M, quad_segs=2)))
