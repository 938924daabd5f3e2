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
STRAIGHT_ON_RADIANS = 1e-9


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

    @property
    def following(self) -> Integers:
        """The next wall of each wall's ring."""
        return _following(np.repeat(np.arange(len(self.count)), self.count))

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
    start, owner = corners[:-1][same_ring], owner[1:][same_ring]
    # Of points equally far from a chord, simplifying may keep one in the middle of a wall.
    vector, following = np.diff(corners, axis=0)[same_ring], _following(owner)
    turn = (vector[following] @ [1, 1j]) * (vector @ [1, -1j])
    straight = np.zeros(len(start), dtype=bool)
    straight[following] = np.abs(turn.imag) < STRAIGHT_ON_RADIANS * turn.real
    start, owner = start[~straight], owner[~straight]
    return shapely.is_ccw(rings), np.bincount(owner), start, start[_following(owner)] - start


def _following(owner: Integers) -> Integers:
    """The next corner of each corner's ring."""
    count = np.bincount(owner)
    following, end = np.arange(len(owner)) + 1, np.cumsum(count)
    following[end - 1] = end - count
    return following
