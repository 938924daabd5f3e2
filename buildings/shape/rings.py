"""Many closed rings in one array. A point is the complex number x + iy."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import shapely
from numpy.typing import NDArray

from core.arrays import Floats, Geometries, Integers, Mask
from core.polygons import largest_parts

type Points = NDArray[np.complexfloating]


@dataclass(frozen=True)
class Rings:
    points: Points
    """Ring after ring. A ring's first point is not repeated at its end."""
    counts: Integers

    @classmethod
    def outer(cls, outlines: Geometries) -> Self:
        """Each outline's outer ring (its largest part's), anticlockwise and of unit area."""
        raw = cls.of_lines(shapely.get_exterior_ring(largest_parts(outlines)))
        # Near the origin, the products below keep their precision.
        points = raw.points - raw.points[raw.starts][raw.owner]
        area = np.add.reduceat(cross(points, points[raw.after]), raw.starts) / 2
        points /= np.sqrt(np.where(area == 0, 1, abs(area)))[raw.owner]
        # Mirroring turns a ring's winding round, and leaves its letter as it is.
        return cls(np.where((area < 0)[raw.owner], points.conj(), points), raw.counts)

    @classmethod
    def of_lines(cls, closed_lines: Geometries) -> Self:
        counts = shapely.get_num_coordinates(closed_lines)
        points = shapely.get_coordinates(closed_lines).view(complex).ravel()
        return cls(np.delete(points, counts.cumsum() - 1), counts - 1)

    def lines_from(self, first: Integers) -> Geometries:
        """Closed lines, each of which starts at its ring's point number `first`."""
        owner = np.repeat(np.arange(len(self.counts)), self.counts + 1)
        steps = np.arange(len(owner)) - (self.starts[owner] + owner)
        points = self.points[self.starts[owner] + (first[owner] + steps) % self.counts[owner]]
        return shapely.linestrings(points.real, points.imag, indices=owner)

    def without(self, dropped: Mask) -> Self:
        counts = self.counts - np.add.reduceat(dropped, self.starts)
        return type(self)(self.points[~dropped], counts)

    def groups(self) -> Iterator[tuple[Integers, Points]]:
        """Yield the rows that have the same number of corners, and their (rows, corners) points."""
        for count in np.unique(self.counts):
            rows = np.flatnonzero(self.counts == count)
            yield rows, self.points[self.starts[rows, None] + np.arange(count)]

    @cached_property
    def starts(self) -> Integers:
        return self.counts.cumsum() - self.counts

    @cached_property
    def owner(self) -> Integers:
        """The ring of each point."""
        return np.repeat(np.arange(len(self.counts)), self.counts)

    @cached_property
    def after(self) -> Integers:
        """The index of the point that follows each one round its ring."""
        after = np.arange(len(self.points)) + 1
        after[self.starts + self.counts - 1] = self.starts
        return after

    @cached_property
    def before(self) -> Integers:
        before = np.arange(len(self.points)) - 1
        before[self.starts] += self.counts
        return before


def cross(first: Points, second: Points) -> Floats:
    return (first.conj() * second).imag
