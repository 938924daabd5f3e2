"""Which buildings share walls, and the terraces and blocks that they form."""

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from buildings.use.walls import Walls
from core.arrays import Floats, Geometries, Integers
from core.ranges import GEOMETRIES_AT_ONCE, batches, runs

# A wall is shared if another building lies this far outside its middle.
SHARED_WITHIN_M = 0.4


def attachment(
    outlines: Geometries, walls: Walls, shape: dict[str, Floats]
) -> tuple[dict[str, Floats], Integers]:
    """The features, and each building's block: all the buildings that shared walls join."""
    count, area = len(outlines), shape["area"]
    wall, one, other = _shared_walls(outlines, walls)
    shared = np.zeros(len(walls.length))
    shared[wall] = walls.length[wall]
    graph = coo_array((np.ones(len(one)), (one, other)), shape=(count, count))
    one, other = (graph + graph.T).nonzero()
    _, block = connected_components(graph, directed=False)
    largest = np.full(count, np.nan)
    np.fmax.at(largest, one, area[other])
    in_block, size = np.bincount(block)[block], np.log(area)
    usual_size = group_mean(size, block)
    spread = np.sqrt(group_mean((size - usual_size) ** 2, block))
    with np.errstate(invalid="ignore", divide="ignore"):
        columns = {
            "touching": np.bincount(one, minlength=count).astype(float),
            "shared_wall_share": walls.total(shared) / walls.total(walls.length),
            "area_share_beside_largest_touching": area / (area + largest),
            "buildings_in_block": in_block.astype(float),
            "block_area": np.bincount(block, area)[block],
            "area_over_block_mean": area / group_mean(area, block),
            "size_in_block": usual_size,
            "size_spread_in_block": np.where(in_block > 1, spread, np.nan),
            "width_in_block": group_mean(shape["width"], block),
            "longest_shared_wall_share": np.maximum.reduceat(shared, walls.first) / shape["length"],
            "longest_free_wall": np.maximum.reduceat(walls.length - shared, walls.first),
        }
    return columns, block


def group_mean(values: Floats, group: Integers) -> Floats:
    """For each row, the mean over its group. Groups are numbered from 0, with none left out."""
    return (np.bincount(group, values) / np.bincount(group))[group]


def _shared_walls(outlines: Geometries, walls: Walls) -> Integers:
    """Three rows: each shared wall, its building, and the building beyond it."""
    outward = np.repeat(np.where(walls.anticlockwise, 1, -1), walls.count)
    step = outward * SHARED_WITHIN_M / np.maximum(walls.length, SHARED_WITHIN_M)
    x = walls.start[:, 0] + walls.vector[:, 0] / 2 + step * walls.vector[:, 1]
    y = walls.start[:, 1] + walls.vector[:, 1] / 2 - step * walls.vector[:, 0]
    bounds, tree = shapely.bounds(outlines), shapely.STRtree(outlines)
    west, south, east, north = bounds.T
    found = []
    for rows in batches(len(outlines), GEOMETRIES_AT_ONCE):
        reach = bounds[rows] + SHARED_WITHIN_M * np.array([-1, -1, 1, 1])
        at, other = tree.query(shapely.box(*reach.T))
        one, other = np.stack([rows[at], other])[:, rows[at] != other]
        pair, wall = runs(walls.first[one], walls.count[one])
        beyond, px, py = other[pair], x[wall], y[wall]
        hit = (
            (west[beyond] < px) & (px < east[beyond]) & (south[beyond] < py) & (py < north[beyond])
        )
        hit[hit] = shapely.intersects_xy(outlines[beyond[hit]], px[hit], py[hit])
        found.append(np.stack([wall[hit], one[pair[hit]], beyond[hit]]))
    return np.hstack(found)
