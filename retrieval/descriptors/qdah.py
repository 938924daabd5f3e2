"""The quotient distance-angle histogram (QDAH) of a silhouette.

Each pair of pixels votes with its inner distance over its straight distance. The first bin holds
all that a convex shape can give, and the last the pairs that no path joins.
"""

import cv2
import numpy as np

from core.arrays import Floats, Mask
from retrieval.descriptors.inner_distances import GRID_BOUND, sampled_quotients
from retrieval.descriptors.silhouettes import resized

GRID_PX = 64
# The paper fixes neither bins nor weights. The weights classify generated silhouettes best.
EDGES = (GRID_BOUND, 1.06, 1.1, 1.15, 1.22, 1.3, 1.45, 1.7, 2.2, np.inf)
DETOUR_WEIGHT = 30
"""What a vote past the first bin counts for."""
SECTORS = 36
EMPTY_SECTOR_SHARE = 0.1
"""Of the mean count of pixels in a sector."""
ANGLE_WEIGHT = 2
SIZE = len(EDGES) + 2


def qdah(mask: Mask) -> Floats:
    mask = coarse(mask)
    return qdah_of(mask, sampled_quotients(mask))


def qdah_of(mask: Mask, quotients: Floats) -> Floats:
    """The bins' shares of the weighted votes, then the share of sectors that are empty."""
    votes = np.bincount(np.digitize(quotients, EDGES), minlength=len(EDGES) + 1)
    votes[1:] *= DETOUR_WEIGHT
    return np.append(votes / (votes.sum() or 1), ANGLE_WEIGHT * _empty_sectors(mask))


def coarse(mask: Mask) -> Mask:
    return resized(mask, GRID_PX, GRID_PX)


def _empty_sectors(mask: Mask) -> float:
    """A ring has pixels all round its centroid. A concave shape, with like quotients, has not."""
    columns, rows = cv2.findNonZero(mask.view(np.uint8)).reshape(-1, 2).T.astype(np.float32)
    turns = np.arctan2(rows - rows.mean(), columns - columns.mean()) / (2 * np.pi)
    counts = np.bincount(np.rint(turns * SECTORS).astype(int) % SECTORS, minlength=SECTORS)
    return float(np.mean(counts < EMPTY_SECTOR_SHARE * counts.mean()))
