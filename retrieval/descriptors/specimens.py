"""Generated silhouettes of each class: blocks, domes and gables, joined and cut at random."""

import cv2
import numpy as np
from numpy.random import Generator

from core.arrays import Mask
from retrieval.descriptors.silhouettes import framed
from retrieval.descriptors.topology import CLASSES, topology_of

CANVAS_PX = 256
BLOCK = np.array([(-1, -1), (1, -1), (1, 1), (-1, 1)])
GABLE = np.array([(-1, 0), (0, -1), (1, 0), (1, 1), (-1, 1)])
SPIRE = np.array([(0, -1), (1, 1), (-1, 1)])
DOME = cv2.ellipse2Poly((0, 0), (100, 100), 0, 0, 360, 15) / 100
PIECES = (BLOCK, BLOCK, BLOCK, GABLE, SPIRE, DOME)


def specimens(count: int, seed: int = 0) -> dict[str, list[Mask]]:
    """That many of each class, leaving out all that lie between two."""
    rng = np.random.default_rng(seed)
    found: dict[str, list[Mask]] = {label: [] for label in CLASSES}
    while min(map(len, found.values())) < count:
        mask = _compose(rng)
        topology = topology_of(mask)
        if topology.shares.max() == 1 and len(found[topology.label]) < count:
            found[topology.label].append(mask)
    return found


def _compose(rng: Generator) -> Mask:
    canvas = np.zeros((CANVAS_PX, CANVAS_PX), np.uint8)
    stretch = rng.permutation([1, rng.uniform(0.4, 1)])

    def draw(centre: np.ndarray, half_size: np.ndarray, value: int) -> None:
        corners = (centre + PIECES[rng.integers(len(PIECES))] * half_size) * stretch
        cv2.fillPoly(canvas, [(corners * CANVAS_PX).astype(np.int32)], value)

    for _ in range(rng.integers(1, 5)):
        centre, half_size = rng.uniform(0.25, 0.75, 2), rng.uniform(0.06, 0.25, 2)
        draw(centre, half_size, 1)
    if rng.random() < 0.5:  # a courtyard, an arch or a notch in the last piece
        draw(
            centre + half_size * rng.uniform(-0.5, 0.5, 2), half_size * rng.uniform(0.2, 0.7, 2), 0
        )
    return framed(canvas.view(bool))
