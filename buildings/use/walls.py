"""The outer walls of many buildings as flat arrays, so that measuring them needs no loop."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import shapely

from core.arrays import Floats, Geometries, Integers, Mask
from core.polygons import largest_parts
from core.ranges import in_batches

# A vertex this close to the line between its neighbours is not a corner.
STRAIGHT_WITHIN_M = 0.15


@dataclass(frozen=True)
class Walls:
    """The sides of each building's outer ring, in order. Of several parts, the largest counts."""

    anticlockwise: Mask
    first: Integers
    """Each building's first wall."""
    count: Integers
    """How many walls each building has."""
    start: Floats
    """Each wall's first corner."""
    vector: Floats
    """From each wall's first corner to its second."""
    length: Floats

    @classmethod
    def of(cls, outlines: Geometries) -> Self:
        anticlockwise, count, start, vector = in_batches(_sides, outlines)
        first = np.cumsum(count) - count
        return cls(anticlockwise, first, count, start, vector, np.hypot(*vector.T))

    def total(self, values: Floats) -> Floats:
        """Sum a value of each wall over each building."""
        return np.add.reduceat(values, self.first)


def _sides(outlines: Geometries) -> tuple[Mask, Integers, Floats, Floats]:
    drawn = shapely.get_exterior_ring(largest_parts(outlines))
    rings = shapely.simplify(drawn, STRAIGHT_WITHIN_M, preserve_topology=False)
    collapsed = shapely.get_num_coordinates(rings) < 4
    rings[collapsed] = drawn[collapsed]
    corners, owner = shapely.get_coordinates(rings, return_index=True)
    same_ring = owner[1:] == owner[:-1]
    start, vector = corners[:-1][same_ring], np.diff(corners, axis=0)[same_ring]
    return shapely.is_ccw(rings), shapely.get_num_coordinates(rings) - 1, start, vector
