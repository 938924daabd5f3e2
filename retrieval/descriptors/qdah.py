"""The quotient distance-angle histogram (QDAH) of a silhouette."""

import cv2
import numpy as np

from core.arrays import Floats, Mask
from retrieval.descriptors.inner_distances import GRID_BOUND, sampled_quotients

SIZE_PX = 64
MIN_COVER = 0.2
"""The share of a coarse pixel that sets it: little enough to keep a line."""
EDGES = (GRID_BOUND, 1.06, 1.1, 1.15, 1.22, 1.3, 1.45, 1.7, 2.2, np.inf)
DETOUR_WEIGHT = 10
SECTORS = 36
EMPTY_SECTOR_SHARE = 0.1
"""Of the mean count of pixels in a sector."""


def coarse(mask: Mask) -> Mask:
    cover = cv2.resize(mask.astype(np.float32), (SIZE_PX, SIZE_PX), interpolation=cv2.INTER_AREA)
    return cover >= min(MIN_COVER, cover.max())


def qdah(mask: Mask) -> Floats:
    mask = coarse(mask)
    return np.append(histogram(sampled_quotients(mask)), empty_sectors(mask))


def histogram(quotients: Floats) -> Floats:
    votes = np.bincount(np.digitize(quotients, EDGES), minlength=len(EDGES) + 1).astype(float)
    votes[1:] *= DETOUR_WEIGHT
    return votes / (votes.sum() or 1)


def empty_sectors(mask: Mask) -> float:
    rows, columns = np.nonzero(mask)
    angles = np.arctan2(rows - rows.mean(), columns - columns.mean())
    counts = np.bincount(
        np.rint(angles * SECTORS / (2 * np.pi)).astype(int) % SECTORS, minlength=SECTORS
    )
    return float(np.mean(counts < EMPTY_SECTOR_SHARE * counts.mean()))
