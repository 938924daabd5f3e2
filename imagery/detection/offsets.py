"""How far roofs lie from their ground outlines, place by place. Buildings lean in an orthophoto."""

from collections.abc import Callable
from functools import partial

import numpy as np
import shapely
from scipy.spatial import KDTree

from core.arrays import Floats, Geometries
from core.polygons import centres_of

MAX_AREA_RATIO = 1.8
MIN_PAIRS = 5
NEAREST_PAIRS = 25
# In each pass, a pair counts if it misses the estimate so far by no more than this.
REACHES_M = (10.0, 10.0, 3.0, 3.0)
# A smaller offset, or one within this many standard errors of none, is noise in the outlines.
LEAST_OFFSET_M = 0.4
STANDARD_ERRORS = 2.5
# The standard error of a median is this times the median deviation, over the root of the count.
ERROR_OF_MEDIAN = 1.86

type OffsetField = Callable[[Floats], Floats]
"""For each place, the metres east and north from a footprint there to its roof."""


def offsets(footprints: Geometries, roofs: Geometries) -> Floats:
    """For each footprint, the metres east and north to its roof. Both are in one metric CRS."""
    return offset_field(footprints, roofs)(centres_of(footprints))


def offset_field(footprints: Geometries, roofs: Geometries) -> OffsetField:
    """The median over the nearest pairs that are each other's nearest, and of like size.

    Touching outlines pair as one, as a detector may see a terrace.
    """
    (below, below_m2), (above, above_m2) = _blocks(footprints), _blocks(roofs)
    if min(len(below), len(above)) < MIN_PAIRS:
        return np.zeros_like
    shift = np.zeros_like(below)
    for done, reach in enumerate(REACHES_M):
        distance, roof = KDTree(above).query(below + shift)
        is_mutual = KDTree(below + shift).query(above[roof])[1] == np.arange(len(below))
        is_alike = np.abs(np.log(above_m2[roof] / below_m2)) < np.log(MAX_AREA_RATIO)
        paired = is_mutual & is_alike & (distance < reach)
        if paired.sum() < MIN_PAIRS:
            return np.zeros_like
        pairs = below[paired], above[roof[paired]] - below[paired]
        # The whole city first: a row of equal sheds alone could settle on its neighbours.
        shift = _local_median(*pairs, below) if done else np.median(pairs[1], axis=0)
    return partial(_local_median, *pairs)


def moved(outlines: Geometries, by: Floats) -> Geometries:
    steps = np.repeat(by, shapely.get_num_coordinates(outlines), axis=0)
    return shapely.transform(outlines, lambda xy: xy + steps)


def _blocks(outlines: Geometries) -> tuple[Floats, Floats]:
    """The centre and the area of each group of touching outlines."""
    blocks = shapely.get_parts(shapely.disjoint_subset_union_all(outlines))
    blocks = blocks[shapely.area(blocks) > 0]
    return centres_of(blocks), shapely.area(blocks)


def _local_median(places: Floats, steps: Floats, at: Floats) -> Floats:
    count = min(NEAREST_PAIRS, len(places))
    near = steps[KDTree(places).query(at, k=count)[1]]
    median = np.median(near, axis=1)
    error = ERROR_OF_MEDIAN * np.median(np.abs(near - median[:, None]), axis=1) / np.sqrt(count)
    least = np.maximum(LEAST_OFFSET_M, STANDARD_ERRORS * error.max(axis=1))
    return median * (np.hypot(*median.T) >= least)[:, None]
