"""Inner distances: the lengths of the shortest paths that stay within a silhouette.

The paper joins all pixels within a tolerance of each other, and searches that graph from every
pixel. But a shortest path bends only at corners of the outline, and between them its length has a
closed form. So a few evenly spread pixels and the corners are all the graph that is needed.
"""

from math import atan, cos, sqrt

import cv2
import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Mask
from retrieval.descriptors.outlines import hull_mask

type Points = NDArray[np.complexfloating]
"""Columns and rows, as x + iy."""

TOLERANCE_PX = sqrt(5)
"""The longest step: to a neighbour, or a knight's move."""
GRID_BOUND = 1 / cos(atan(1 / 2) / 2)
"""The largest quotient on open ground, 1.0275.

A path mixes the two steps on either side of its direction, and does worst halfway between the two
that are furthest apart, (1, 0) and (2, 1). The paper's formula gives 1.144, for a path to (2, 2)
that is not the shortest.
"""
SAMPLES = 80
SPREAD = (0.7548776662, 0.5698402910)
"""The R2 sequence. Ordered by the fraction of their product with it, pixels spread out evenly."""
CORNER_TOLERANCE_PX = 0.5
MAX_CORNERS = 250
"""Time grows with their cube, and only a lattice has more."""
SUBPIXELS = 4
SIGHT_STEP_PX = 0.95
"""Less than what is left of the narrowest gap that no step can cross."""
LINES_AT_ONCE = 1024


def sampled_quotients(mask: Mask) -> Floats:
    """Inner over straight distance, for each pair of sampled pixels. Infinite between parts."""
    pixels = sample(mask)
    pairs = ~np.tri(len(pixels), dtype=bool)
    return inner_distances(mask, pixels)[pairs] / np.abs(pixels - pixels[:, None])[pairs]


def sample(mask: Mask) -> Points:
    pixels = cv2.findNonZero(mask.view(np.uint8)).reshape(-1, 2)
    order = pixels @ SPREAD
    return _points(pixels[np.argsort(order - np.floor(order))[:SAMPLES]])


def inner_distances(mask: Mask, pixels: Points) -> Floats:
    """Floyd and Warshall's method, with only the corners as stops on the way."""
    if np.array_equal(mask, hull_mask(mask)):
        return _grid_lengths(pixels - pixels[:, None])
    nodes = np.concatenate([pixels, _corners(mask)])
    distances = _grid_lengths(nodes - nodes[:, None])
    distances[_out_of_sight(mask, nodes)] = np.inf
    for corner in range(len(pixels), len(nodes)):
        np.minimum(distances, distances[corner] + distances[corner, :, None], out=distances)
    return distances[: len(pixels), : len(pixels)]


def _corners(mask: Mask) -> Points:
    rings, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    simple = [cv2.approxPolyDP(ring, CORNER_TOLERANCE_PX, closed=True) for ring in rings]
    corners = _points(np.concatenate(simple))
    return corners[:: len(corners) // MAX_CORNERS + 1]


def _points(pixels: NDArray[np.integer]) -> Points:
    return pixels.astype(np.float32).view(np.complex64).ravel()


def _grid_lengths(offsets: Points) -> Floats:
    """The shortest ways on open ground: knight's moves, and straight or else diagonal steps."""
    x, y = np.abs(offsets.real), np.abs(offsets.imag)
    long, short = np.maximum(x, y), np.minimum(x, y)
    knights = np.minimum(short, long - short)
    diagonals = short - knights
    return knights * TOLERANCE_PX + diagonals * sqrt(2) + (long - 2 * knights - diagonals)


def _out_of_sight(mask: Mask, nodes: Points) -> Mask:
    """Which lines leave the shape by over a pixel. A step may cut a corner by that much."""
    fine = cv2.resize(mask.view(np.uint8) * 255, None, fx=SUBPIXELS, fy=SUBPIXELS)
    places = nodes * SUBPIXELS + (SUBPIXELS - 1) / 2 * (1 + 1j)
    first, second = np.nonzero(~np.tri(len(nodes), dtype=bool))
    steps = (np.abs(nodes[first] - nodes[second]) / SIGHT_STEP_PX).astype(np.uint8) + 1
    order = steps.argsort(kind="stable")
    blocked = np.zeros((len(nodes), len(nodes)), bool)
    for start in range(0, len(order), LINES_AT_ONCE):
        lines = order[start : start + LINES_AT_ONCE]
        ends = first[lines], second[lines]
        along = np.arange(steps[lines[-1]], dtype=np.float32) / steps[lines[-1]]
        points = np.array([1 - along, along]).T @ places[np.array(ends)].view(np.float32)
        seen = cv2.remap(fine, points.reshape(len(along), -1, 2), None, cv2.INTER_NEAREST)
        blocked[ends] = seen.min(axis=0) == 0
    return blocked | blocked.T
