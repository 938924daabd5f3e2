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

from buildings.shape.rings import Points, Rings, cross
from core.arrays import Floats, Integers, Mask
from core.ranges import runs

# A wall may end wherever Douglas-Peucker at this tolerance keeps a point...
BEND_PX = 0.6
# ...and may pass this many such points.
MAX_PIECES = 24
# The misfit that a wall must save, on a ring of USUAL_LENGTH_PX. Long rings are rougher.
WALL_PX3 = 15.0
USUAL_LENGTH_PX = 100
GROWTH = 0.7
# An oblique wall costs as much as this many square ones, so that round corners get no chamfer...
OBLIQUE_WALLS = 3.0
# ...and its misfit counts this many times, so that a blob's side is not taken for one.
OBLIQUE_WEIGHT = 2.0
# Stretches vote on a building's axes unless they are this far from straight (root mean square).
STRAIGHT_PX = 1.2
# A stretch this far from straight has turned a corner, and will not straighten by growing.
CROOKED_PX = 2.0
# Parallel walls that are less than this out of line are one wall.
MIN_STEP_PX = 1.5
# Walls that meet at less than this and bow by this much are a curve, to be drawn in short walls.
GENTLE_TURN_DEGREES = 65
MIN_BOW_PX = 0.8
WALLS_IN_A_BOW = 3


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
    kinds: Integers
    first: Integers
    """The number of the traced point at which each wall starts."""
    lengths: Floats
    misfits: Floats


@dataclass(frozen=True)
class _Stretches:
    """The integrals of 1, z, |z|² and z² along parts of rings."""

    length: Floats
    first: Points
    inertia: Floats
    second: Points

    @classmethod
    def steps(cls, rings: Rings) -> Self:
        """From each point to the next."""
        following = rings.points[rings.after]
        length, middle = abs(following - rings.points), (following + rings.points) / 2
        moment = length * middle
        return cls(length, moment, (moment * middle.conj()).real, moment * middle)

    def joined(self, starts: Integers) -> Self:
        return type(self)(*(np.add.reduceat(sums, starts) for sums in vars(self).values()))

    def __getitem__(self, rows: Integers) -> Self:
        return type(self)(*(sums[rows] for sums in vars(self).values()))

    def __add__(self, other: Self) -> Self:
        return type(self)(*map(np.add, vars(self).values(), vars(other).values(), strict=True))

    def spread(self) -> tuple[Floats, Points]:
        """T and S."""
        centre = self.first / self.length
        return self.inertia - (self.first * centre.conj()).real, self.second - self.first * centre


def fit_walls(rings: Rings, building: Integers) -> Walls:
    """Fit walls to smooth rings that start near a corner. A `building`'s rings share their axes."""
    steps = _Stretches.steps(rings)
    price = WALL_PX3 * (np.add.reduceat(steps.length, rings.starts) / USUAL_LENGTH_PX) ** GROWTH
    bends = _bends(rings, BEND_PX * np.cbrt(price / WALL_PX3))
    pieces, sums = Rings(rings.points[bends], np.bincount(rings.owner[bends])), steps.joined(bends)
    starts, kinds = _cheapest(pieces, _misfits(pieces, sums, building), price)

    walls = _fitted(rings, steps, building, bends[starts], kinds)
    apart = ~_needless_steps(walls, price)
    walls = _fitted(rings, steps, building, walls.first[apart], walls.kinds[apart])
    return _fitted(rings, steps, building, *_with_curves(rings, walls))


def _bends(rings: Rings, tolerances: Floats) -> Integers:
    """The numbers of the points that Douglas-Peucker keeps. They ride through it as heights."""
    ring, number = runs(rings.starts, rings.counts)
    points = rings.points
    lines = shapely.linestrings(points.real, points.imag, number, indices=ring)
    kept = shapely.simplify(lines, tolerances, preserve_topology=False)
    return shapely.get_coordinates(kept, include_z=True)[:, 2].astype(int)


def _misfits(pieces: Rings, sums: _Stretches, building: Integers) -> Floats:
    """At `[n, i, kind]`, the misfit of a wall of n + 1 pieces that ends with piece i."""
    last, stretch, found = np.arange(len(pieces.points)), sums, []
    most = np.minimum(last - pieces.starts[pieces.owner] + 1, pieces.counts[pieces.owner] - 1)
    for count in range(1, MAX_PIECES + 1):
        total, skew = stretch.spread()
        oblique = (total - abs(skew)) / 2
        found.append((last, np.full(len(last), count - 1), stretch.length, total, skew, oblique))
        grows = np.flatnonzero((most[last] > count) & (oblique < CROOKED_PX**2 * stretch.length))
        if not len(grows):
            break
        last = last[grows]
        stretch = stretch[grows] + sums[last - count]
    last, more, length, total, skew, oblique = map(np.concatenate, zip(*found, strict=True))

    owner = building[pieces.owner[last]]
    straightness = np.maximum(1 - oblique / length / STRAIGHT_PX**2, 1e-3)
    lean = (skew * _main_axes(skew, straightness * length**2, owner)[owner].conj()).real
    misfits = np.full((len(found), len(pieces.points), len(Kind)), np.inf)
    along, across = (total - lean) / 2, (total + lean) / 2
    misfits[more, last] = np.column_stack([along, across, OBLIQUE_WEIGHT * oblique])
    return misfits


def _main_axes(skew: Points, weight: Floats, owner: Integers) -> Points:
    """Each building's u²: the commonest direction of its stretches, modulo a right angle."""
    votes = _unit(skew) ** 2
    mean = _unit(_sum_by(owner, weight * votes))
    for _ in range(2):  # Mean shift, so that an oblique wall does not pull the others round.
        agreement = (1 + (votes * mean[owner].conj()).real) / 2
        mean = _unit(_sum_by(owner, weight * np.square(agreement**2) * votes))
    return np.sqrt(mean)


def _cheapest(pieces: Rings, misfits: Floats, price: Floats) -> tuple[Integers, Integers]:
    """The first piece and the kind of each wall, by dynamic programming along all rings at once."""
    longest, count, _ = misfits.shape
    # The price of a wall after each kind. One that is parallel to the last needs a step between.
    walls = np.array([[2, 1, OBLIQUE_WALLS], [1, 2, OBLIQUE_WALLS], [1, 1, OBLIQUE_WALLS]])
    cost, span = np.empty((count, len(Kind))), np.empty((count, len(Kind)), int)
    entry, earlier = np.empty_like(cost), np.zeros_like(span)
    entry[pieces.starts] = price[:, None] * walls[Kind.OBLIQUE]
    for place in range(pieces.counts.max()):
        ring = np.flatnonzero(pieces.counts > place)
        now, back = pieces.starts[ring] + place, np.arange(min(place + 1, longest))
        if place:
            ways = cost[now - 1].T[:, :, None] + price[ring, None] * walls[:, None]
            entry[now], earlier[now] = ways.min(axis=0), ways.argmin(axis=0)
        ways = entry.take(now - back[:, None], axis=0) + misfits[: len(back)].take(now, axis=1)
        cost[now], span[now] = ways.min(axis=0), ways.argmin(axis=0)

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


def _fitted(
    rings: Rings, steps: _Stretches, building: Integers, first: Integers, kinds: Integers
) -> Walls:
    """The least-squares walls from these points on. The square ones settle the building's axes."""
    counts = np.bincount(rings.owner[first])
    # What comes before a ring's first wall is the end of its last.
    cuts = np.union1d(first, rings.starts)
    sums, lasts = steps.joined(cuts), counts.cumsum() - 1
    wall = np.searchsorted(first, cuts, side="right") - 1
    wall = np.where(rings.owner[first[wall]] == rings.owner[cuts], wall, lasts[rings.owner[cuts]])
    sums = _Stretches(*(_sum_by(wall, term) for term in vars(sums).values()))

    centres = Rings(sums.first / sums.length, counts)
    owner, (total, skew) = building[centres.owner], sums.spread()
    sign = np.array([1, -1, 0])[kinds]
    doubled = _unit(np.where(sign, sign * _sum_by(owner, sign * skew)[owner], skew))
    directions = np.sqrt(doubled)
    chords = rings.points[first[centres.after]] - rings.points[first]
    directions[(chords * directions.conj()).real < 0] *= -1
    misfits = np.maximum(total - (skew * doubled.conj()).real, 0) / 2
    return Walls(centres, directions, kinds, first, sums.length, misfits)


def _needless_steps(walls: Walls, price: Floats) -> Mask:
    """Walls that only go on from the one before: over a ring's start, or past `MAX_PIECES`."""
    centres, before = walls.centres, walls.centres.before
    parallel = (walls.kinds == walls.kinds[before]) & (walls.kinds != Kind.OBLIQUE)
    onward = (walls.directions * walls.directions[before].conj()).real > 0
    step = abs(cross(walls.directions, centres.points - centres.points[before]))
    saved = step**2 / (1 / walls.lengths + 1 / walls.lengths[before])
    slight = (step < MIN_STEP_PX) | (saved < 2 * price[centres.owner])
    return parallel & onward & slight & (centres.counts[centres.owner] > 4)


def _with_curves(rings: Rings, walls: Walls) -> tuple[Integers, Integers]:
    """Split the walls that follow a curve. Gives the first point and the kind of every wall."""
    centres, before, after = walls.centres, walls.centres.before, walls.centres.after
    size, start = rings.counts[centres.owner], rings.starts[centres.owner]
    count = (walls.first[after] - walls.first - 1) % size + 1

    def point_at(share: float) -> Integers:
        return start + (walls.first - start + (share * count).astype(int)) % size

    def offset(*shares: float) -> Floats:
        points = np.mean([rings.points[point_at(share)] for share in shares], axis=0)
        return cross(points - centres.points, walls.directions)

    # The sagitta of a parabola through these points. The very ends are round on any wall.
    bow = (offset(0.4, 0.5, 0.6) - offset(0.1, 0.2, 0.8, 0.9)) / 0.493
    turn = np.angle(walls.directions / walls.directions[before])

    def bends_with(turn: Floats) -> Mask:
        # An arc of this length that turns so far has a sagitta of length * turn / 8.
        arc, inward = walls.lengths * abs(turn) / 8, bow * np.sign(turn)
        return (inward > np.maximum(MIN_BOW_PX, 0.4 * arc)) & (inward < 2.5 * arc)

    soft = (abs(turn) < np.radians(GENTLE_TURN_DEGREES)) & bends_with(turn)
    soft &= bends_with(turn[after])[before]
    curved = soft | soft[after]
    extra = [point_at(part / WALLS_IN_A_BOW)[curved] for part in range(1, WALLS_IN_A_BOW)]
    first = np.union1d(walls.first, np.concatenate(extra))
    kinds = np.full(len(first), Kind.OBLIQUE)
    kinds[np.searchsorted(first, walls.first[~curved])] = walls.kinds[~curved]
    return first, kinds


def _unit(points: Points) -> Points:
    size = abs(points)
    return np.divide(points, size, out=np.ones_like(points), where=size > 0)


def _sum_by[T: np.ndarray](owner: Integers, values: T) -> T:
    sums = np.zeros_like(values, shape=owner.max() + 1)
    np.add.at(sums, owner, values)
    return sums
