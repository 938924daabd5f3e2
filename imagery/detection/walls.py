"""Divides rings into straight walls, at the least cost in misfit and in number of walls.

Lengths are in pixels, and a point is the complex number x + iy. A stretch's misfit to a line is
the integral along it of the squared distance to that line, in px³. With T = ∫|z - c|² and
S = ∫(z - c)² about its centre c, the misfit is (T - Re(S ū²)) / 2 to the line through c in the
direction u, and (T - |S|) / 2 to the best line of all, whose direction is that of √S.
"""

from dataclasses import dataclass
from enum import IntEnum
from typing import Self

import numpy as np
import shapely

from buildings.shape.rings import Points, Rings
from core.arrays import Floats, Integers, Mask
from core.ranges import runs

# A wall may end wherever Douglas-Peucker at this tolerance keeps a point...
BEND_PX = 0.3
# ...and may pass this many such points.
MAX_PIECES = 32
# The misfit that a wall must save, on a ring of USUAL_LENGTH_PX. Long rings are rougher.
WALL_PX3 = 6.0
USUAL_LENGTH_PX = 100
GROWTH = 0.7
# An oblique wall costs as much as this many square ones, so that a round corner gets no chamfer.
OBLIQUE_WALLS = 3.0
STRAIGHT_PX = 0.6
SHARPEN = 2
POWER = 2


class Kind(IntEnum):
    ALONG = 0
    ACROSS = 1
    OBLIQUE = 2


@dataclass(frozen=True)
class Walls:
    centres: Rings
    """A point on each wall, in order round each ring."""
    directions: Points
    """Of unit length, and pointing onward."""
    first: Integers
    """The traced point at which each wall starts."""
    is_square: Mask


@dataclass(frozen=True)
class _Stretches:
    """The integrals of 1, z, |z|² and z² along parts of rings."""

    length: Floats
    first: Points
    inertia: Floats
    second: Points

    @classmethod
    def between(cls, rings: Rings, starts: Integers) -> Self:
        """From each of the points numbered `starts` to the next."""
        following = rings.points[rings.after]
        length, middle = abs(following - rings.points), (following + rings.points) / 2
        moment = length * middle
        terms = length, moment, (moment * middle.conj()).real, moment * middle
        return cls(*(np.add.reduceat(term, starts) for term in terms))

    def __getitem__(self, rows: Integers | slice) -> Self:
        return type(self)(*(sums[rows] for sums in vars(self).values()))

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(np.add, vars(self).values(), vars(other).values()))

    def spread(self) -> tuple[Floats, Points]:
        """T and S."""
        centre = self.first / self.length
        return self.inertia - (self.first * centre.conj()).real, self.second - self.first * centre


def fit_walls(rings: Rings, building: Integers) -> Walls:
    """Fit walls to smooth rings that start at a corner. A `building`'s rings share their axes."""
    bends = _bends(rings)
    pieces = Rings(rings.points[bends], np.bincount(rings.owner[bends]))
    sums = _Stretches.between(rings, bends)
    last, span, length, total, skew = _candidates(pieces, sums)
    owner = building[pieces.owner[last]]

    oblique = (total - abs(skew)) / 2
    weight = np.maximum(1 - oblique / length / STRAIGHT_PX**2, 1e-3) * length**POWER
    axes = _main_axes(skew, weight, owner)
    lean = (skew * axes[owner].conj()).real
    misfits = np.full((len(bends), span.max(), len(Kind)), np.inf)
    misfits[last, span - 1] = np.column_stack([(total - lean) / 2, (total + lean) / 2, oblique])
    perimeters = np.add.reduceat(sums.length, pieces.starts)
    starts, kinds = _cheapest(pieces, misfits, WALL_PX3 * (perimeters / USUAL_LENGTH_PX) ** GROWTH)
    return _refit(rings, building, bends[starts], kinds)


def _bends(rings: Rings) -> Integers:
    """The numbers of the points that Douglas-Peucker keeps. They ride through it as heights."""
    ring, number = runs(rings.starts, rings.counts)
    points = rings.points
    lines = shapely.linestrings(points.real, points.imag, number, indices=ring)
    kept = shapely.simplify(lines, BEND_PX, preserve_topology=False)
    return shapely.get_coordinates(kept, include_z=True)[:, 2].astype(int)


def _candidates(
    pieces: Rings, sums: _Stretches
) -> tuple[Integers, Integers, Floats, Floats, Points]:
    """Every stretch that might be a wall: its last piece, count of pieces, length, T and S."""
    last, stretch, found = np.arange(len(pieces.points)), sums, []
    place = last - pieces.starts[pieces.owner]
    for span in range(1, MAX_PIECES + 1):
        total, skew = stretch.spread()
        found.append((last, np.full(len(last), span), stretch.length, total, skew))
        # A stretch that has turned a corner will not straighten by growing.
        grows = np.flatnonzero((place[last] >= span) & (total - abs(skew) < 2 * 4 * stretch.length))
        if not len(grows):
            break
        last = last[grows]
        stretch = stretch[grows] + sums[last - span]
    return tuple(map(np.concatenate, zip(*found, strict=True)))


def _main_axes(skew: Points, weight: Floats, owner: Integers) -> Points:
    """Each building's u²: the commonest direction of its stretches, modulo a right angle."""
    votes = _unit(skew) ** 2
    mean = _unit(_sum_by(owner, weight * votes))
    for _ in range(SHARPEN):
        agreement = (1 + (votes * mean[owner].conj()).real) / 2
        mean = _unit(_sum_by(owner, weight * agreement**4 * votes))
    return np.sqrt(mean)


def _cheapest(pieces: Rings, misfits: Floats, price: Floats) -> tuple[Integers, Integers]:
    """The first piece and the kind of each wall, by dynamic programming along all rings at once.

    `misfits[i, n, kind]` is that of a wall of n + 1 pieces which ends with piece i.
    """
    count, longest, _ = misfits.shape
    # The price of a wall after each kind. One that is parallel to the last needs a step between.
    walls = np.array([[2, 1, OBLIQUE_WALLS], [1, 2, OBLIQUE_WALLS], [1, 1, OBLIQUE_WALLS]])
    cost, span = np.empty((count, len(Kind))), np.empty((count, len(Kind)), int)
    entry, earlier = np.empty_like(cost), np.zeros_like(span)
    entry[pieces.starts] = price[:, None] * walls[Kind.OBLIQUE]
    for place in range(pieces.counts.max()):
        ring = np.flatnonzero(pieces.counts > place)
        now, back = pieces.starts[ring] + place, np.arange(min(place + 1, longest))
        if place:
            ways = cost[now - 1, :, None] + price[ring, None, None] * walls
            entry[now], earlier[now] = ways.min(axis=1), ways.argmin(axis=1)
        ways = entry[now[:, None] - back] + misfits[now, : len(back)]
        cost[now], span[now] = ways.min(axis=1), ways.argmin(axis=1)

    kinds = np.full(count, -1)
    last = pieces.starts + pieces.counts - 1
    kind = cost[last].argmin(axis=1)
    while len(last):
        first = last - span[last, kind]
        kinds[first] = kind
        more = first > pieces.starts[pieces.owner[first]]
        last, kind = first[more] - 1, earlier[first, kind][more]
    starts = np.flatnonzero(kinds >= 0)
    return starts, kinds[starts]


def _refit(rings: Rings, building: Integers, first: Integers, kinds: Integers) -> Walls:
    """Least squares again, now with the square walls alone deciding their building's axes."""
    sums = _Stretches.between(rings, first)
    centres = Rings(sums.first / sums.length, np.bincount(rings.owner[first]))
    owner, skew = building[centres.owner], sums.spread()[1]
    sign = np.array([1, -1, 0])[kinds]
    is_square = kinds != Kind.OBLIQUE
    axes = _sum_by(owner, sign * skew)[owner]
    directions = np.sqrt(_unit(np.where(is_square, sign * axes, skew)))
    chords = rings.points[first[centres.after]] - rings.points[first]
    directions[(chords * directions.conj()).real < 0] *= -1
    return Walls(centres, directions, first, is_square)


def _unit(points: Points) -> Points:
    size = abs(points)
    return np.divide(points, size, out=np.ones_like(points), where=size > 0)


def _sum_by(owner: Integers, points: Points) -> Points:
    return np.bincount(owner, points.real) + 1j * np.bincount(owner, points.imag)
