"""Which buildings stand near or against each other, and how each compares with those."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from buildings.use.walls import Walls, runs
from core.arrays import Floats, Geometries, Integers

NEIGHBOUR_COUNTS = (2, 8, 32)
# A wall is shared if another building lies this far outside its middle.
SHARED_WITHIN_M = 0.4
# Two buildings are twins if their areas and their perimeters differ by about this share, together.
TWIN_WITHIN_SHARE = 0.1
PAIRS_AT_ONCE = 200_000


@dataclass(frozen=True)
class Neighbours:
    """Each building's nearest others, centre to centre: a row for each rank, nearest first."""

    index: Integers
    """Where there are too few buildings, the rest is one past the last."""
    distance: Floats
    """In metres. NaN where there is no such neighbour."""

    @classmethod
    def of(cls, centres: Floats) -> Self:
        """Of buildings with the same centre, each may take another's place, but never its own."""
        count = max(NEIGHBOUR_COUNTS)
        distance, index = KDTree(centres).query(centres, k=count + 1)
        others = np.where(
            index[:, 1:] == np.arange(len(index))[:, None], index[:, :1], index[:, 1:]
        )
        distance[np.isinf(distance)] = np.nan
        return cls(others.T.astype(np.int32, "C"), distance[:, 1:].T.astype(np.float32, "C"))

    def __getitem__(self, buildings: Integers) -> Self:
        return type(self)(self.index[:, buildings], self.distance[:, buildings])

    def values(self, values: Floats | Integers, count: int | None = None) -> Floats:
        """Look up a value of each building for each of its `count` nearest neighbours."""
        return np.append(values, np.nan).astype(np.float32)[self.index[:count]]

    def mean(self, values: Floats, count: int | None = None) -> Floats:
        return known_mean(self.values(values, count))


def known_mean(values: Floats) -> Floats:
    """The mean of each column's numbers. NaN, without a warning, where it has none."""
    known = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return np.where(known, values, 0).sum(axis=0) / known.sum(axis=0, dtype=np.float32)


def compare_with_neighbours(shape: dict[str, Floats], near: Neighbours) -> dict[str, Floats]:
    """Size, spacing and likeness among the nearest buildings. Size is ln(area in m2)."""
    size = np.log(shape["area"]).astype(np.float32)
    outline = np.log(shape["perimeter"]).astype(np.float32)
    smaller_by = size - near.values(size)
    unlike = np.abs(smaller_by) + np.abs(outline - near.values(outline))
    twin = unlike < TWIN_WITHIN_SHARE
    # Walls that are parallel or square to each other agree, so the angle counts four times.
    heading = np.radians(4 * shape["orientation"]).astype(np.float32)
    columns = {
        "gap_to_nearest": near.distance[0] - np.sqrt(shape["area"]),
        "size_over_nearest": smaller_by[0],
        "size_rank_in_city": np.searchsorted(np.sort(size), size) / len(size),
        "size_over_city_median": size - np.median(size),
        "alignment_with_8": known_mean(np.cos(heading - near.values(heading, 8))),
        "corners_of_8": near.mean(shape["corners"], 8),
        "width_of_8": near.mean(shape["width"], 8),
        "elongation_of_8": near.mean(np.log(shape["elongation"]), 8),
        "twins_of_neighbours": near.mean(twin.mean(axis=0), 8),
        "unlikeness_to_most_alike": np.fmin.reduce(unlike),
    }
    for count in NEIGHBOUR_COUNTS:
        difference = known_mean(smaller_by[:count])
        columns |= {
            f"spacing_of_{count}": near.distance[count - 1],
            f"size_of_{count}": size - difference,
            f"size_over_{count}": difference,
            f"size_over_largest_of_{count}": np.fmin.reduce(smaller_by[:count]),
            f"size_spread_of_{count}": known_mean(np.abs(smaller_by[:count] - difference)),
            f"smaller_among_{count}": (smaller_by[:count] > TWIN_WITHIN_SHARE).mean(axis=0),
            f"unlikeness_to_{count}": known_mean(unlike[:count]),
            f"twins_among_{count}": twin[:count].sum(axis=0, dtype=np.float32),
        }
    return columns


def attachment(outlines: Geometries, walls: Walls) -> dict[str, Floats]:
    """Shared walls, and the block that buildings form by sharing them."""
    count, area = len(outlines), shapely.area(outlines)
    wall, one, other = _shared_walls(outlines, walls)
    shared = np.zeros(len(walls.length))
    shared[wall] = walls.length[wall]
    graph = coo_array((np.ones(len(one)), (one, other)), shape=(count, count))
    one, other = (graph + graph.T).nonzero()
    _, block = connected_components(graph, directed=False)
    largest = np.full(count, np.nan)
    np.fmax.at(largest, one, area[other])
    with np.errstate(invalid="ignore", divide="ignore"):
        return {
            "touching": np.bincount(one, minlength=count).astype(float),
            "shared_wall_share": walls.total(shared) / walls.total(walls.length),
            "area_share_beside_largest_touching": area / (area + largest),
            "buildings_in_block": np.bincount(block)[block].astype(float),
            "block_area": np.bincount(block, area)[block],
            "area_over_block_mean": area / (np.bincount(block, area) / np.bincount(block))[block],
        }


def _shared_walls(outlines: Geometries, walls: Walls) -> Integers:
    """Three rows: each shared wall, its building, and the building beyond it."""
    outward = np.repeat(np.where(shapely.is_ccw(walls.rings), 1, -1), walls.count)
    step = outward * SHARED_WITHIN_M / np.maximum(walls.length, SHARED_WITHIN_M)
    x = walls.start[:, 0] + walls.vector[:, 0] / 2 + step * walls.vector[:, 1]
    y = walls.start[:, 1] + walls.vector[:, 1] / 2 - step * walls.vector[:, 0]
    west, south, east, north = shapely.bounds(outlines).T
    margin = SHARED_WITHIN_M
    reach = shapely.box(west - margin, south - margin, east + margin, north + margin)
    pairs = shapely.STRtree(outlines).query(reach)
    pairs = pairs[:, pairs[0] != pairs[1]]
    found = []
    for one, other in np.array_split(pairs, pairs.shape[1] // PAIRS_AT_ONCE + 1, axis=1):
        pair, wall = runs(walls.first[one], walls.count[one])
        beyond, px, py = other[pair], x[wall], y[wall]
        hit = (
            (west[beyond] < px) & (px < east[beyond]) & (south[beyond] < py) & (py < north[beyond])
        )
        hit[hit] = shapely.intersects_xy(outlines[beyond[hit]], px[hit], py[hit])
        found.append(np.stack([wall[hit], one[pair[hit]], beyond[hit]]))
    return np.hstack(found)
