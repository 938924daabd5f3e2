"""What a detector finds in a picture, and how maps of probability become separate buildings."""

from dataclasses import dataclass

import cv2
import numpy as np
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from core.arrays import Floats, Integers, Mask
from imagery.detection.examples import GROUND, Labels

ROOF_PROBABILITY = 0.35
"""Below a half, since a network draws roofs too small in places that are new to it."""
CORE_PROBABILITY = 0.5
RIM_PIXELS = 6
"""How far a roof may reach beyond its core."""
WALL_PROBABILITY = 0.15
"""Two buildings meet at a wall only if, along it, the mean probability of core is below this."""


@dataclass(frozen=True)
class Roofs:
    labels: Labels
    confidences: Floats
    """From 0 to 1, indexed by label."""


def split_roofs(roof: Floats, core: Floats) -> Roofs:
    """Make a building of each core, grow them over the roofs, and join those that no wall parts.

    A building's confidence is its mean probability of roof, stretched to run from 0 to 1.
    """
    is_roof = roof > ROOF_PROBABILITY
    is_core = is_roof & (core > CORE_PROBABILITY)
    count, cores = cv2.connectedComponents(is_core.view(np.uint8), connectivity=4)
    labels = _grown(cores, is_roof)
    built = labels > GROUND
    labels[built] = members = _joined(labels, count, core)[labels[built]]
    means = np.bincount(members, roof[built], 1) / np.bincount(members, minlength=1).clip(1)
    return Roofs(labels, ((means - ROOF_PROBABILITY) / (1 - ROOF_PROBABILITY)).clip(0, 1))


def _grown(cores: np.ndarray, within: Mask) -> Labels:
    labels = cores.astype(np.float32)  # OpenCV dilates no 32-bit integers.
    for step in range(RIM_PIXELS):
        reach = cv2.getStructuringElement(cv2.MORPH_RECT if step % 2 else cv2.MORPH_CROSS, (3, 3))
        cv2.copyTo(cv2.dilate(labels, reach), (within & (labels == 0)).view(np.uint8), labels)
    # What is left of a roof belongs to it if it lies within: a doubtful patch is no courtyard.
    count, patches = cv2.connectedComponents((within & (labels == 0)).view(np.uint8))
    left, square = patches > 0, np.ones((3, 3), np.uint8)
    owners = np.zeros(count, np.float32)
    np.maximum.at(owners, patches[left], cv2.dilate(labels, square)[left])
    owners[patches[left & (cv2.erode(within.view(np.uint8), square) == 0)]] = GROUND
    labels[left] = owners[patches[left]]
    return labels.astype(np.int32)


def _joined(labels: Labels, count: int, core: Floats) -> Integers:
    """For each label, that of the building which it is part of."""
    contacts = []
    for ahead, behind in ((np.s_[1:], np.s_[:-1]), (np.s_[:, 1:], np.s_[:, :-1])):
        one, other = labels[ahead], labels[behind]
        meet = (one != other) & (one > GROUND) & (other > GROUND)
        doubt = np.minimum(core[ahead][meet], core[behind][meet]) - WALL_PROBABILITY
        contacts.append((doubt, one[meet], other[meet]))
    doubts, ones, others = map(np.concatenate, zip(*contacts, strict=True))
    summed = coo_array((doubts, (ones, others)), shape=(count, count))
    return connected_components(summed + summed.T > 0, directed=False)[1]
