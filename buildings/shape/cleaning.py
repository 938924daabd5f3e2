"""Reduces an outline to its corners, whatever its scale, rotation, winding and first vertex."""

import numpy as np
import shapely

from buildings.shape.rings import Rings, cross
from core.arrays import Floats, Integers

# One size is the square root of the outline's area, so this is 35 cm on a house of 100 m².
TOLERANCE_SIZES = 0.035
# E and H need 12. An outline with more than this is noisy or ornate, and is simplified harder.
MAX_CORNERS = 16
TOLERANCE_GROWTH = 1.25


def clean(rings: Rings) -> Rings:
    """Simplify rings of unit area by Douglas-Peucker. A sliver may keep only its two ends."""
    lines = rings.lines_from(_outermost(rings))
    tolerance = np.full(len(lines), TOLERANCE_SIZES)
    simple = shapely.simplify(lines, TOLERANCE_SIZES, preserve_topology=False)
    while (rough := shapely.get_num_coordinates(simple) > MAX_CORNERS + 1).any():
        tolerance[rough] *= TOLERANCE_GROWTH
        simple[rough] = shapely.simplify(lines[rough], tolerance[rough], preserve_topology=False)
    return _without_flat_corners(Rings.of_lines(simple), tolerance)


def _outermost(rings: Rings) -> Integers:
    """The point farthest from each ring's centre: a true corner, since simplifying keeps it."""
    points, following = rings.points, rings.points[rings.after]
    lengths = abs(following - points)
    moment = np.add.reduceat(lengths * (points + following) / 2, rings.starts)
    centre = moment / np.add.reduceat(lengths, rings.starts)
    reach = abs(points - centre[rings.owner])
    farthest = np.flatnonzero(reach == np.maximum.reduceat(reach, rings.starts)[rings.owner])
    return farthest[np.searchsorted(farthest, rings.starts)] - rings.starts


def _without_flat_corners(rings: Rings, tolerance: Floats) -> Rings:
    """Douglas-Peucker keeps a point in the middle of a wall that runs parallel to its chord."""
    back, ahead = (rings.points[other] - rings.points for other in (rings.before, rings.after))
    between = (back.conj() * ahead).real < 0
    offset = np.full(len(between), np.inf)
    offset[between] = abs(cross(back, ahead))[between] / abs(ahead - back)[between]
    flattest = (offset < offset[rings.before]) & (offset <= offset[rings.after])
    return rings.without(flattest & (offset < tolerance[rings.owner]))
