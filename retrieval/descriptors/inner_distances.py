"""Inner distances: the lengths of the shortest paths that stay within a silhouette.

The paper joins all pixels within a tolerance of each other, and searches that graph from every
pixel. But a shortest path bends only at corners of the outline, and between them its length has a
closed form. So a few evenly spread pixels and the corners are all the graph that is needed.
"""

import cv2
import numpy as np

from core.arrays import Floats, Mask

TOLERANCE_PX = np.sqrt(5)
"""The longest step: to a neighbour, or a knight's move."""
GRID_BOUND = 1 / np.cos(np.arctan(1 / 2) / 2)
"""The largest quotient on open ground, 1.0275.

A path mixes the two steps on either side of its direction, and does worst halfway between the two
that are furthest apart, (1, 0) and (2, 1). The paper's formula gives 1.144, for a path to (2, 2)
that is not the shortest.
"""
SAMPLES = 80
CORNER_TOLERANCE_PX = 0.5
MAX_CORNERS = 250
"""Time grows with their cube, and only a lattice has more."""
SUBPIXELS = 4
LINES_AT_ONCE = 1024
# The R2 sequence. Ordered by the fraction of their product with it, pixels spread out evenly.
SPREAD = (0.7548776662, 0.5698402910)


def sampled_quotients(mask: Mask) -> Floats:
    """Inner over straight distance, for each pair of sampled pixels. Infinite between parts."""
    pixels = sample(mask)
    first, second = np.triu_indices(len(pixels), 1)
    straight = np.hypot(*(pixels[first] - pixels[second]).T)
    return inner_distances(mask, pixels)[first, second] / straight


def sample(mask: Mask) -> Floats:
    """Evenly spread pixels, as rows of x and y."""
    pixels = cv2.findNonZero(mask.view(np.uint8)).reshape(-1, 2)
    return pixels[np.argsort(pixels @ SPREAD % 1)[:SAMPLES]].astype(np.float32)


def inner_distances(mask: Mask, pixels: Floats) -> Floats:
    """Floyd and Warshall's method, with only the corners as stops on the way."""
    nodes = np.concatenate([pixels, _corners(mask)], dtype=np.float32)
    first, second = np.triu_indices(len(nodes), 1)
    starts, ends = nodes[first], nodes[second]
    lengths = np.where(_in_sight(mask, starts, ends), _grid_length(ends - starts), np.inf)
    distances = np.zeros((len(nodes), len(nodes)), np.float32)
    distances[first, second] = distances[second, first] = lengths
    for corner in range(len(pixels), len(nodes)):
        np.minimum(distances, distances[corner] + distances[corner, :, None], out=distances)
    return distances[: len(pixels), : len(pixels)]


def _corners(mask: Mask) -> Floats:
    rings, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_LIST, cv2.CHAIN_APPROX_SIMPLE)
    simple = [cv2.approxPolyDP(ring, CORNER_TOLERANCE_PX, closed=True) for ring in rings]
    corners = np.concatenate(simple).reshape(-1, 2)
    return corners[:: len(corners) // MAX_CORNERS + 1]


def _in_sight(mask: Mask, starts: Floats, ends: Floats) -> Mask:
    """Whether each line stays within a pixel of the shape. A step may cut a corner by that much."""
    fine = cv2.resize(mask.view(np.uint8) * 255, None, fx=SUBPIXELS, fy=SUBPIXELS)
    lines = (np.array([starts, ends]) + 0.5) * SUBPIXELS - 0.5
    along = np.linspace((1, 0), (0, 1), len(mask), dtype=np.float32)
    seen = []
    for start in range(0, len(starts), LINES_AT_ONCE):
        points = np.tensordot(along, lines[:, start : start + LINES_AT_ONCE], 1)
        seen.append(cv2.remap(fine, points, None, cv2.INTER_NEAREST).min(axis=0) > 0)
    return np.concatenate(seen)


def _grid_length(offsets: Floats) -> Floats:
    """The shortest way on open ground: knight's moves, and straight or else diagonal steps."""
    x, y = np.abs(offsets).T
    long, short = np.maximum(x, y), np.minimum(x, y)
    knights = np.minimum(short, long - short)
    diagonals = short - knights
    return knights * TOLERANCE_PX + diagonals * np.sqrt(2) + (long - 2 * knights - diagonals)
