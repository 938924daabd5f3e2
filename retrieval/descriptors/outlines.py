"""From areas to outlines, and back: a pen sketch, or walls seen without their roof."""

from collections.abc import Sequence

import cv2
import numpy as np

from core.arrays import Integers, Mask

MAX_SOLID_SHARE = 0.35
"""How much of a line drawing may be wider than a line, such as a door that is filled in."""


def outlines_of(mask: Mask) -> Sequence[Integers]:
    """The outer edge of each part."""
    return cv2.findContours(mask.view(np.uint8), cv2.RETR_EXTERNAL, cv2.CHAIN_APPROX_SIMPLE)[0]


def hull_of(outlines: Sequence[Integers]) -> Integers:
    return cv2.convexHull(np.concatenate(outlines))


def hull_mask(mask: Mask) -> Mask:
    hull = hull_of(outlines_of(mask))
    return cv2.fillConvexPoly(np.zeros(mask.shape, np.uint8), hull, 1).view(bool)


def openings_of(mask: Mask) -> Mask:
    within = cv2.drawContours(np.zeros(mask.shape, np.uint8), outlines_of(mask), -1, 1, cv2.FILLED)
    return within.view(bool) & ~mask


def is_drawn_in_lines(ink: Mask, line_px: float) -> bool:
    solid = np.count_nonzero(wider_than(ink, line_px))
    return bool(solid < MAX_SOLID_SHARE * np.count_nonzero(ink))


def filled(ink: Mask) -> Mask:
    """Fill each outline, but not one that lies free within another: that is a hole."""
    pixels = ink.astype(np.uint8)
    rings, tree = cv2.findContours(pixels, cv2.RETR_TREE, cv2.CHAIN_APPROX_SIMPLE)
    depths: dict[int, int] = {-1: -1}
    for ring, parent in enumerate(tree[0, :, 3]):  # A parent comes before its children.
        depths[ring] = depths[parent] + 1
    # Going inwards, the rings are the outside and inside of an outline, then those of a hole's.
    # OpenCV fills what lies within an odd number of the rings that it is given.
    edges = [ring for index, ring in enumerate(rings) if depths[index] % 4 in (0, 3)]
    return cv2.drawContours(pixels, edges, -1, 1, cv2.FILLED).view(bool)


def parts_touching(mask: Mask, seeds: Mask) -> Mask:
    """Those whole parts of the mask that hold a seed."""
    seeds = seeds & mask
    if not seeds.any():
        return seeds
    count, parts = cv2.connectedComponents(mask.view(np.uint8))
    return (np.bincount(parts[seeds], minlength=count) > 0)[parts]


def wider_than(mask: Mask, width_px: float) -> Mask:
    """What is left when everything up to that width is taken away."""
    size = int(width_px + 1) | 1
    return cv2.morphologyEx(mask.view(np.uint8), cv2.MORPH_OPEN, np.ones((size, size))).view(bool)
