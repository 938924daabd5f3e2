"""Square blocks of a city. Neighbours share features, so scores hold out whole blocks."""

import numpy as np

from core.arrays import Floats, Integers

BLOCK_WIDTH_M = 500.0


def grid_cells(points: Floats, width_m: float) -> Integers:
    """Number the occupied cells of a square grid from 0, and give each point's."""
    column, row = np.floor(points / width_m).astype(np.int64).T
    return np.unique((column << 32) + row, return_inverse=True)[1]


def block_folds(blocks: Integers, residential: Floats, folds: int) -> Integers:
    """Deal whole blocks into folds, those with the most known uses first. Gives each building's."""
    known = np.bincount(blocks, ~np.isnan(residential))
    turn = np.argsort(np.argsort(-known, kind="stable"))
    return (turn % folds)[blocks]
