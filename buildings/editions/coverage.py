"""Telling the buildings that an edition has dropped from those that it does not cover."""

import math

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from buildings.editions.terms import Covers
from core.arrays import Floats, Geometries, Integers, Mask
from core.polygons import centres_of

NEIGHBOURS = 6
# Buildings go one site at a time. So many neighbours at once are ground that the file leaves out.
PATCH_FROM_BUILDINGS = 25
# Beyond the file's outermost buildings, fewer are enough to tell.
OUTLYING_FROM_BUILDINGS = 3
# If its buildings lack more of their neighbours than this, a file is a selection, such as of homes.
MAX_DROPPED_SHARE = 0.2
MAX_DROPPED_COUNT = 2  # In a tiny layer a share says little.
BUILDINGS_SAMPLED = 2000


def dropped(lacking: Geometries, edition: Geometries, covers: Covers | None) -> tuple[Covers, Mask]:
    """What the edition covers, unless that is given, and which of the lacking are to be retired."""
    count = len(lacking)
    if covers in (Covers.WHOLE, Covers.SELECTION) or not count:
        return covers or Covers.WHOLE, np.full(count, covers != Covers.SELECTION)
    centres = np.concatenate([centres_of(lacking), centres_of(edition)])
    centres[:, 0] *= np.cos(np.radians(np.median(centres[:, 1])))
    sample = centres[count :: math.ceil(len(edition) / BUILDINGS_SAMPLED)]
    nearest = _nearest(centres, np.concatenate([centres[:count], sample]))
    thinned = (nearest[count:, 1:] < count).mean() > MAX_DROPPED_SHARE
    if not covers and thinned and count > MAX_DROPPED_COUNT:
        return Covers.SELECTION, np.zeros(count, dtype=bool)
    among = ~_left_out(centres, nearest[:count])
    return covers or (Covers.WHOLE if among.all() else Covers.AREA), among


def _nearest(centres: Floats, points: Floats) -> Integers:
    """For each point, its own row among the centres, and then those of its neighbours."""
    return KDTree(centres).query(points, min(NEIGHBOURS + 1, len(centres)))[1]


def _left_out(centres: Floats, nearest: Integers) -> Mask:
    """Join each lacking building to its lacking neighbours, and judge each patch as a whole."""
    count = len(nearest)
    hull = shapely.convex_hull(shapely.multipoints(centres[count:]))
    outlying = ~shapely.intersects_xy(hull, centres[:count])
    is_lacking = nearest < count
    links = np.nonzero(is_lacking)[0], nearest[is_lacking]
    graph = coo_array((np.ones(len(links[0]), dtype=bool), links), shape=(count, count))
    patch = connected_components(graph, directed=False)[1]
    return (
        (np.bincount(patch) >= PATCH_FROM_BUILDINGS)
        | (np.bincount(patch, outlying) >= OUTLYING_FROM_BUILDINGS)
        | (np.bincount(patch, ~is_lacking.all(axis=1)) == 0)  # A hamlet, far from the file's.
    )[patch]
