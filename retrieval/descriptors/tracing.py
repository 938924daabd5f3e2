"""Finds the silhouette in a picture's tones."""

import cv2
import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Mask
from retrieval.descriptors.outlines import filled, is_drawn_in_lines, parts_touching, wider_than

type Grey = NDArray[np.uint8]

# Shares of the picture's size
WIDEST_PEN = 0.03
SMALLEST_DRAWING = 0.05
# Shares of the drawing's size
WIDEST_LINE = 0.035
WIDEST_FRAME = 0.01
GAPS = (0.005, 0.015, 0.03, 0.045, 0.06)
"""The gaps in an outline that are tried for closing, in turn."""
# Shares of the brightest tone
MIN_CONTRAST = 0.08
DARKEST_PAPER = 0.3
# Shares of the pixels in the picture, in the drawing, and along an edge
MIN_PAPER = 0.25
SPECK = 0.003
DARK_EDGE = 0.97

MAX_GROUND_SPREAD = 0.15
"""The ground's standard deviation, over its contrast with a solid shape. More is a shadow."""


def silhouette_in(tones: Floats) -> Mask | None:
    if not tones.max() > 0 or np.ptp(tones) < MIN_CONTRAST * tones.max():
        return None
    grey = cv2.convertScaleAbs(tones, alpha=255 / tones.max())
    dark = _darker_tone(grey)
    edges = (dark[0], dark[-1], dark[:, 0], dark[:, -1])
    # A shape may touch any edge. A dark ground may also be the table that the paper lies on.
    on_dark = sum(edge.mean() > DARK_EDGE for edge in edges) >= len(edges) - 1
    for sheet in (grey, 255 - grey) if on_dark else (grey,):
        if (drawn := _drawn_on(sheet)) is not None:
            return drawn
    return _painted(grey, dark ^ on_dark)


def _painted(grey: Grey, ink: Mask) -> Mask | None:
    """A solid shape, without its frame or caption."""
    ground = grey[~ink]
    if ground.std() > MAX_GROUND_SPREAD * abs(ground.mean() - grey[ink].mean()):
        return None
    ink = _sizeable(ink, SPECK * np.count_nonzero(ink))
    shape = parts_touching(ink, wider_than(ink, WIDEST_FRAME * _size(ink)))
    return shape if shape.any() else None


def _drawn_on(sheet: Grey) -> Mask | None:
    """What dark lines enclose. They are told from the paper beside them, which may be in shadow."""
    pen = int(WIDEST_PEN * max(sheet.shape)) | 1
    sheet = cv2.GaussianBlur(sheet, (3, 3), 0)
    padded = np.pad(sheet, pen, mode="edge")
    paper = cv2.morphologyEx(padded, cv2.MORPH_CLOSE, np.ones((pen, pen)))[pen:-pen, pen:-pen]
    is_paper = paper > DARKEST_PAPER * 255
    lightness = np.where(is_paper, cv2.divide(sheet, paper, scale=255), 255)
    ink = _darker_tone(lightness) & (lightness < 255 * (1 - MIN_CONTRAST))
    if is_paper.mean() < MIN_PAPER or _size(ink) < SMALLEST_DRAWING * max(sheet.shape):
        return None
    # The thin parts of a solid shape, such as a lattice, are no drawing. A table or a shadow
    # is solid too, but reaches the border.
    solid = paper <= np.median(sheet[ink])
    border = np.ones_like(solid)
    border[1:-1, 1:-1] = False
    solid ^= parts_touching(solid, border)
    return _enclosed(ink) if is_drawn_in_lines(ink | solid, WIDEST_LINE * _size(ink)) else None


def _enclosed(ink: Mask) -> Mask | None:
    """Thicken the lines until their gaps close, fill them, and thin them again."""
    size = _size(ink)
    ink = np.pad(ink, round(GAPS[-1] * size) + 2)
    clearance = _distance_to(ink)
    rooms = [_rooms(clearance > gap * size / 2, SPECK * size**2) for gap in GAPS]
    # The smallest gap that closes as many rooms as any does.
    best = np.argmax([cv2.connectedComponents(each.view(np.uint8))[0] for each in rooms])
    reach = GAPS[best] * size / 2
    shape = _distance_to(~filled(clearance <= reach)) > reach
    # Strokes that overshoot are no wider than the pen, and writing encloses no room.
    pen = 2 * float(np.percentile(_distance_to(~ink)[ink], 90) + 1)
    shape = parts_touching(wider_than(shape, pen), rooms[best])
    return shape if shape.any() else None


def _rooms(free: Mask, min_area: float) -> Mask:
    """The sizeable areas that are cut off from the first corner, which is outside."""
    inside = cv2.floodFill(free.astype(np.uint8), None, (0, 0), 0)[1]
    return _sizeable(inside.view(bool), min_area)


def _sizeable(mask: Mask, min_area: float) -> Mask:
    _, parts, stats, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8))
    return mask & (stats[:, cv2.CC_STAT_AREA] >= min_area)[parts]


def _darker_tone(grey: Grey) -> Mask:
    return cv2.threshold(grey, 0, 1, cv2.THRESH_BINARY_INV | cv2.THRESH_OTSU)[1].view(bool)


def _distance_to(mask: Mask) -> Floats:
    return cv2.distanceTransform((~mask).view(np.uint8), cv2.DIST_L2, cv2.DIST_MASK_5)


def _size(mask: Mask) -> int:
    return max(cv2.boundingRect(mask.view(np.uint8))[2:])
