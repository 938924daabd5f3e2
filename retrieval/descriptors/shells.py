"""Mends the views of open meshes, where surfaces seen edge-on would enclose false holes."""

from collections.abc import Sequence

import cv2
import numpy as np

from core.arrays import Mask
from retrieval.descriptors.outlines import (
    filled,
    is_drawn_in_lines,
    openings_of,
    parts_touching,
    wider_than,
)

EDGE_ON_PX = 2
"""The widest that a surface with no thickness comes out."""
MIN_EDGE_ON_RIM = 0.5
"""The share of an opening's rim that shows it to be a room. An arch's floor is always less."""


def roofed(top: Mask) -> Mask:
    """Walls with neither roof nor floor still stand for the building within them."""
    return filled(top) if is_drawn_in_lines(top, EDGE_ON_PX) else top


def walled(sides: Sequence[Mask]) -> list[Mask]:
    """Leave no opening that has only a floor beneath it.

    City models leave out the walls between terraced houses, so one looks through their rooms:
    those are filled. Otherwise the opening is an arch, and its floor is the ground.
    """
    pairs = [(side, _on_the_floor(side)) for side in sides]
    if any(_is_room(side, openings) for side, openings in pairs):
        return [side | openings for side, openings in pairs]
    return [_without_floor(side, openings) for side, openings in pairs]


def _on_the_floor(side: Mask) -> Mask:
    low = np.arange(len(side))[:, None] >= _floor(side) - 1
    return parts_touching(openings_of(side), low)


def _is_room(side: Mask, openings: Mask) -> bool:
    rim = cv2.dilate(openings.view(np.uint8), None).view(bool) & side
    return rim.any() and 1 - wider_than(side, EDGE_ON_PX)[rim].mean() > MIN_EDGE_ON_RIM


def _without_floor(side: Mask, openings: Mask) -> Mask:
    floor, side = _floor(side), side.copy()
    side[floor:, openings[floor - 1 :].any(axis=0)] = False
    return side


def _floor(side: Mask) -> int:
    """The first of the rows that a floor takes up."""
    return np.flatnonzero(side.any(axis=1))[-1] + 1 - EDGE_ON_PX
