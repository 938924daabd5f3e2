"""The paper's POI co-location feature, computed exactly.

A building's unit is the POIs within 200 m of its outline. Three POIs of three categories are
co-located when each is within 70 m of the other two. A category's participation rate in a triple
of categories is the share of its POIs in the unit that are in such a triangle within the unit.

Nearby buildings share most of their triangles. Each POI therefore carries one bit for each
building of a group, set if it is in that building's unit, and one AND of a triangle's three POIs
tests the triangle for the whole group.
"""

from collections.abc import Iterator
from itertools import combinations

import numpy as np
import shapely
from scipy.spatial import KDTree

from buildings.use.blocks import grid_cells
from buildings.use.tags import POI_CATEGORIES
from core.arrays import Floats, Geometries, Integers, Mask
from core.ranges import batches, runs

UNIT_RADIUS_M = 200.0
CO_LOCATED_WITHIN_M = 70.0
TRIPLES = np.array(list(combinations(range(len(POI_CATEGORIES)), 3)))
TRIPLE_NAMES = ["_".join(names) for names in combinations(POI_CATEGORIES, 3)]

# These bound the memory, and do not change the result.
GROUP_WIDTH_M = 400.0
GROUP_BUILDINGS = 512
TRIANGLES_AT_ONCE = 200_000

_TRIPLE_OF = np.zeros((len(POI_CATEGORIES),) * 3, dtype=int)
_TRIPLE_OF[*TRIPLES.T] = range(len(TRIPLES))


def colocation(outlines: Geometries, points: Floats, categories: Integers) -> Floats:
    """For each building and each of the 20 triples, three participation rates summed: 0 to 3."""
    sums = np.zeros((len(outlines), len(TRIPLES)), dtype=np.float32)
    by_category = np.argsort(categories, kind="stable")
    points, categories = points[by_category], categories[by_category]
    pois = shapely.points(points)
    tree, bounds = shapely.STRtree(pois), shapely.bounds(outlines)
    for group in _groups(bounds[:, :2]):
        low, high = bounds[group, :2].min(axis=0), bounds[group, 2:].max(axis=0)
        near = np.sort(tree.query(shapely.box(*low - UNIT_RADIUS_M, *high + UNIT_RADIUS_M)))
        if np.count_nonzero(np.diff(categories[near])) >= 2:
            units = _units(outlines[group], bounds[group], pois[near], points[near])
            sums[group] = _participation(units, points[near], categories[near])
    return sums


def _groups(corners: Floats) -> Iterator[Integers]:
    cells = grid_cells(corners, GROUP_WIDTH_M)
    for cell in np.split(np.argsort(cells), np.cumsum(np.bincount(cells))[:-1]):
        yield from (cell[rows] for rows in batches(len(cell), GROUP_BUILDINGS))


def _units(outlines: Geometries, bounds: Floats, pois: Geometries, points: Floats) -> Mask:
    """Whether each POI (row) is in each building's unit (column)."""
    x, y = points[:, :1], points[:, 1:]
    west, south, east, north = bounds.T
    # The outline is no nearer than its bounding box, and no further than the box's far corner.
    dx, dy = np.abs(x - (west + east) / 2), np.abs(y - (south + north) / 2)
    half_x, half_y = (east - west) / 2, (north - south) / 2
    units = np.maximum(dx - half_x, 0) ** 2 + np.maximum(dy - half_y, 0) ** 2 <= UNIT_RADIUS_M**2
    poi, building = np.nonzero(units & ((dx + half_x) ** 2 + (dy + half_y) ** 2 > UNIT_RADIUS_M**2))
    units[poi, building] = shapely.dwithin(outlines[building], pois[poi], UNIT_RADIUS_M)
    return units


def _participation(units: Mask, points: Floats, categories: Integers) -> Floats:
    buildings = units.shape[1]
    bits = np.zeros((len(units), -(-buildings // 64)), dtype=np.uint64)
    bits.view(np.uint8)[:, : -(-buildings // 8)] = np.packbits(units, axis=1)
    # One row for each POI and triple: the buildings in whose unit the POI takes part in it.
    takes_part = np.zeros((len(points) * len(TRIPLES), bits.shape[1]), dtype=np.uint64)
    for corners in _triangles(points, categories):
        whole = np.bitwise_and.reduce(bits[corners])
        for rows in corners * len(TRIPLES) + _TRIPLE_OF[*categories[corners]]:
            order = np.argsort(rows)
            starts = np.flatnonzero(np.diff(rows[order], prepend=-1))
            takes_part[rows[order[starts]]] |= np.bitwise_or.reduceat(whole[order], starts)

    rows = np.flatnonzero(takes_part.any(axis=1))
    poi, triple = np.divmod(rows, len(TRIPLES))
    totals = np.eye(len(POI_CATEGORIES), dtype=np.float32)[categories].T @ units
    flags = np.unpackbits(takes_part[rows].view(np.uint8), axis=1, count=buildings)
    rates = flags / np.maximum(totals, 1)[categories[poi]]
    return rates.T @ np.eye(len(TRIPLES), dtype=np.float32)[triple]


def _triangles(points: Floats, categories: Integers) -> Iterator[Integers]:
    """Yield co-located POIs in batches, as three rows in order of category, as `points` must be."""
    pairs = KDTree(points).query_pairs(CO_LOCATED_WITHIN_M, output_type="ndarray")
    pairs = pairs[categories[pairs[:, 0]] != categories[pairs[:, 1]]]
    lower, higher = pairs[np.argsort(pairs[:, 0])].T
    degree = np.bincount(lower, minlength=len(points))
    first = np.cumsum(degree) - degree
    batch = np.cumsum(degree[higher]) // TRIANGLES_AT_ONCE
    x, y = points.T
    for edges in np.split(np.arange(len(lower)), np.flatnonzero(np.diff(batch)) + 1):
        # Follow each edge a-b with each edge b-c, and see whether c-a closes the triangle.
        edge, onward = runs(first[higher[edges]], degree[higher[edges]])
        a, b, c = lower[edges][edge], lower[onward], higher[onward]
        closed = (x[a] - x[c]) ** 2 + (y[a] - y[c]) ** 2 <= CO_LOCATED_WITHIN_M**2
        if closed.any():
            yield np.stack([a[closed], b[closed], c[closed]])
