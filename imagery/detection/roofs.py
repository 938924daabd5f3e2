"""What a detector finds in a picture, and how maps of probability become separate buildings."""

from dataclasses import dataclass

import cv2
import numpy as np

from core.arrays import Floats
from imagery.detection.examples import Labels

ROOF_PROBABILITY = 0.5
CORE_PROBABILITY = 0.5
RIM_PIXELS = 4
"""How far a roof may reach beyond its core."""


@dataclass(frozen=True)
class Roofs:
    labels: Labels
    confidences: Floats
    """From 0 to 1, indexed by label."""


def split_roofs(roof: Floats, core: Floats) -> Roofs:
    """Make a building of each core, and grow the cores together until they fill the roofs.

    A building's confidence is the mean probability over its core, stretched to run from 0 to 1.
    """
    is_roof = roof > ROOF_PROBABILITY
    is_core = is_roof & (core > CORE_PROBABILITY)
    count, cores = cv2.connectedComponents(is_core.view(np.uint8), connectivity=4)
    members = cores[is_core]
    means = np.bincount(members, core[is_core], count) / np.bincount(members, minlength=count).clip(
        1
    )
    labels = cores.astype(np.float32)  # OpenCV dilates no 32-bit integers.
    for step in range(RIM_PIXELS):
        reach = cv2.getStructuringElement(cv2.MORPH_RECT if step % 2 else cv2.MORPH_CROSS, (3, 3))
        cv2.copyTo(cv2.dilate(labels, reach), (is_roof & (labels == 0)).view(np.uint8), labels)
    confidences = (means - CORE_PROBABILITY) / (1 - CORE_PROBABILITY)
    return Roofs(labels.astype(np.int32), confidences.clip(0, 1))
