"""Where an outline's area lies round its centre: a Fourier series on each of several rings."""

import numpy as np
import shapely
from numpy.typing import NDArray

from buildings.shape.rings import Rings, cross
from core.arrays import Floats, Geometries
from core.polygons import centres_of
from core.ranges import runs

type Harmonics = NDArray[np.complexfloating]
"""(outlines, rings, orders)"""


def standardised(outlines: Geometries) -> Geometries:
    """Planar outlines, each with its centroid at the origin and an area of 1.

    Their unit of length is thus one size: the square root of the outline's area.
    """
    points, owner = shapely.get_coordinates(outlines, return_index=True)
    centres = centres_of(outlines)
    points = (points - centres[owner]) / np.sqrt(shapely.area(outlines))[owner, None]
    return shapely.set_coordinates(outlines.copy(), points)


def harmonics(outlines: Geometries, radii: Floats, orders: int, steps: int) -> Harmonics:
    """The integral of exp(i m θ) over the part of each standardised outline that is in each ring.

    Each is divided by the root of its ring's area. The products of two outlines' harmonics then
    sum to the area that they share, but for detail finer than a ring or the last order m.
    Green's theorem makes it an integral along the walls, which takes `steps` steps or more.
    """
    parts, outline_of = shapely.get_parts(shapely.orient_polygons(outlines), return_index=True)
    lines, part_of = shapely.get_rings(parts, return_index=True)
    rings = Rings.of_lines(lines)
    owner = outline_of[part_of][rings.owner]
    walls = rings.points[rings.after] - rings.points
    pieces = np.ceil(steps * abs(walls) / shapely.length(outlines)[owner]).astype(int)
    wall, piece = runs(np.zeros_like(pieces), pieces)
    step = walls[wall] / pieces[wall]
    middle = (rings.points[wall] + (piece + 0.5) * step).astype(np.complex64)

    # Each step and the centre make a triangle. A circle holds a share of it that goes by r².
    squares = np.square(radii, dtype=np.float32)[:, None]
    within = squares / np.maximum(abs(middle) ** 2, squares)
    triangles = (cross(middle, step) / 2).astype(np.float32)
    areas = np.diff(within, axis=0, prepend=np.float32(0)) * triangles
    starts = np.searchsorted(owner[wall], np.arange(len(outlines)))
    direction, wave = np.sign(middle), np.ones_like(middle)
    sums = np.empty((len(outlines), len(radii), orders), np.complex64)
    for order in range(orders):
        sums[:, :, order] = np.add.reduceat(areas * wave, starts, axis=1).T
        wave *= direction
    # Every order but 0 stands for its negative too.
    sums[:, :, 1:] *= np.sqrt(2)
    return sums / np.sqrt(np.pi * np.diff(squares, axis=0, prepend=np.float32(0)))
