"""Square blocks of a city. Neighbours share features, so scores hold out whole blocks."""

import numpy as np
import shapely

from core.arrays import Floats, Geometries, Integers

BLOCK_WIDTH_M = 500.0
GROUND_FOLDS = 5
METRES_PER_DEGREE = 111_320


def grid_cells(points: Floats, width_m: float) -> Integers:
    """Number the occupied cells of a square grid from 0, and give each point's."""
    column, row = np.floor(points / width_m).astype(np.int64).T
    return np.unique((column << 32) + row, return_inverse=True)[1]


def ground_folds(outlines: Geometries) -> Integers:
    """Deal the globe's blocks into folds, the same for any layer. Gives each WGS 84 outline's."""
    east, north = shapely.bounds(outlines)[:, :2].T * METRES_PER_DEGREE / BLOCK_WIDTH_M
    row = np.floor(north)
    column = np.floor(east * np.cos(np.radians(row * BLOCK_WIDTH_M / METRES_PER_DEGREE)))
    return (column + 2 * row).astype(np.int64) % GROUND_FOLDS


def block_folds(blocks: Integers, residential: Floats, folds: int) -> Integers:
    """Deal whole blocks into folds, those with the most known uses first. Gives each building's."""
    known = np.bincount(blocks, ~np.isnan(residential))
    turn = np.argsort(np.argsort(-known, kind="stable"))
    return (turn % folds)[blocks]
