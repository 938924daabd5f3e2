"""Generated outlines of every class, for what the labelled set lacks.

That set holds only slender, tidy letters. A town is mostly stout houses with porches and bays,
and has buildings that are no letter. A sketch is a list of corners x + iy, anticlockwise.
"""

import cmath
from collections.abc import Callable
from functools import partial
from itertools import accumulate
from math import cos, pi, sin, tau
from random import Random

import numpy as np
import shapely

from core.arrays import Geometries

type Sketch = list[complex]
type Drawer = Callable[[Random], Sketch]

# By the number of corners trimmed: the largest notch, and the largest rectangle that a cut or a
# curve crosses, as shares of the block. Larger ones would make an L, a cross or an octagon.
MOST_TRIMMED_SHARES = {1: (0.09, 0.45), 2: (0.075, 0.22), 3: (0.05, 0.12), 4: (0.025, 0.06)}
# The points that a trim puts between its ends, as shares of its reach back and ahead.
TRIMS: dict[str, list[tuple[float, float]]] = {
    "notch": [(1, 1)],
    "cut": [],
    "curve": [(1 - sin(n * pi / 10), 1 - cos(n * pi / 10)) for n in range(1, 5)],
}
LEAST_CAMPUS_CORNERS = 20


def sketches(shape: str, count: int, rng: Random) -> Geometries:
    """Draw valid polygons of one class. `block` stands for I and O together."""
    ways = DRAWERS[shape]
    polygons: list[shapely.Polygon] = []
    while len(polygons) < count:
        chosen = rng.choices(list(ways), list(ways.values()), k=count - len(polygons))
        drawn = [_slanted(_ornamented(draw(rng), rng), rng) for draw in chosen]
        points, owner = np.concatenate(drawn), np.repeat(range(len(drawn)), list(map(len, drawn)))
        made = shapely.polygons(shapely.linearrings(points.real, points.imag, indices=owner))
        polygons.extend(made[shapely.is_valid(made)])
    return np.array(polygons)


def _ornamented(sketch: Sketch, rng: Random) -> Sketch:
    """Add bays, porches, recesses and cut corners, each too small to be a wing."""
    size = _area(sketch) ** 0.5
    chance = rng.choice([0, 0, 1, 2, 3]) / len(sketch)
    result: Sketch = []
    for start, back, wall in _corners(sketch):
        if rng.random() < chance / 2:
            back *= min(rng.uniform(0.05, 0.28) * size / abs(back), 0.4)
            ahead = wall * min(rng.uniform(0.05, 0.28) * size / abs(wall), 0.4)
            result += _trim(start, back, ahead, rng.choice(["notch", "notch", "cut"]))
        else:
            result.append(start)
        if rng.random() < chance:
            result += _bay(start, wall, size, rng)
    return result


def _slanted(sketch: Sketch, rng: Random) -> Sketch:
    """Shear a few, as streets that meet askew do."""
    shear = rng.uniform(-0.45, 0.45) if rng.random() < 0.12 else 0
    return [point + shear * point.imag for point in sketch]


def _trim(corner: complex, back: complex, ahead: complex, way: str) -> Sketch:
    """What stands for a corner that is notched, cut or curved this far along its walls."""
    between = [corner + back * u + ahead * v for u, v in TRIMS[way]]
    return [corner + back, *between, corner + ahead]


def _one_corner_trimmed(draw: Drawer, rng: Random) -> Sketch:
    """Take from an outer corner less than would make another letter."""
    sketch = draw(rng)
    corners = _corners(sketch)
    n = rng.choice([n for n, (_, back, ahead) in enumerate(corners) if _span(back, ahead) < 0])
    corner, back, ahead = corners[n]
    way, most = rng.choice([("notch", 0.055), ("cut", 0.2)])
    back, ahead = back * rng.uniform(0.2, 0.7), ahead * rng.uniform(0.2, 0.7)
    shrink = min(most * _area(sketch) / -_span(back, ahead), 1) ** 0.5
    return [*sketch[:n], *_trim(corner, back * shrink, ahead * shrink, way), *sketch[n + 1 :]]


def _bay(start: complex, wall: complex, size: float, rng: Random) -> Sketch:
    width = rng.uniform(0.1, 0.55) * min(1, size / abs(wall))
    depth = min(rng.uniform(0.03, 0.2) * size, 0.04 * size**2 / (width * abs(wall)), abs(wall) / 4)
    out = wall / abs(wall) * depth * rng.choice([-1j, -1j, 0.8j])
    left = start + wall * rng.uniform(0.05, 0.95) * (1 - width)
    right, slant = left + wall * width, wall * width * rng.choice([0, 0, 0.25])
    return [left, left + out + slant, right + out - slant, right]


def _corners(sketch: Sketch) -> list[tuple[complex, complex, complex]]:
    """Each corner, with the walls that lead back and ahead from it."""
    return [
        (corner, sketch[n - 1] - corner, sketch[(n + 1) % len(sketch)] - corner)
        for n, corner in enumerate(sketch)
    ]


def _span(first: complex, second: complex) -> float:
    """The area between two vectors. For the walls of a corner, positive if it is an inner one."""
    return (first.conjugate() * second).imag


def _area(sketch: Sketch) -> float:
    return abs(sum(_span(corner, wall) for corner, _, wall in _corners(sketch))) / 2


def _with_gaps(least_share: float, draw: Drawer) -> Drawer:
    """Redraw until every gap beside a wing has this share of the area, and so is no mere notch."""

    def redraw(rng: Random) -> Sketch:
        while True:
            sketch = draw(rng)
            spans = (_span(back, wall) for _, back, wall in _corners(sketch))
            if min(span for span in spans if span > 0) >= least_share * _area(sketch):
                return sketch

    return redraw


def _between(low: float, high: float, rng: Random) -> float:
    """Log-uniform, as suits a ratio."""
    return low * (high / low) ** rng.random()


def _columns(
    widths: list[float], tops: list[float], bottoms: list[float] | None = None, aspect: float = 1
) -> Sketch:
    """Columns side by side, scaled to `aspect` in total width. Their bottoms default to 0."""
    edges = [aspect * x / sum(widths) for x in accumulate(widths, initial=0.0)]

    def skyline(heights: list[float]) -> Sketch:
        points = [complex(edges[0], heights[0])]
        for x, left, right in zip(edges[1:], heights, heights[1:], strict=False):
            points += [complex(x, left), complex(x, right)] if left != right else []
        return [*points, complex(edges[-1], heights[-1])]

    return skyline(bottoms or [0] * len(tops)) + skyline(tops)[::-1]


def _widths(count: int, rng: Random, spread: float = 2.5) -> list[float]:
    return [_between(1, spread, rng) for _ in range(count)]


def _wings(pattern: str, low: float, high: float, rng: Random) -> Sketch:
    """A bar with a wing at each `|` of the pattern, from `low` to `high` times as wide as tall."""
    bar = rng.uniform(0.2, 0.7)
    tops = [bar + (1 - bar) * rng.uniform(0.6, 1) if mark == "|" else bar for mark in pattern]
    return _columns(_widths(len(tops), rng), tops, aspect=_between(low, high, rng))


def _arms(angles: list[float], reach: tuple[float, float], rng: Random) -> Sketch:
    """Arms about two units wide that leave one hub in these directions."""
    points: Sketch = []
    for angle, following in zip(angles, [*angles[1:], angles[0] + tau], strict=True):
        half = (following - angle) / 2
        crotch = cmath.rect(1, half) / np.sin(half)
        length = max(crotch.real, 0.8) + _between(*reach, rng)
        tip = rng.choice([1, 1, rng.uniform(0.7, 1.2)]) * 1j
        points += [cmath.rect(1, angle) * z for z in (length - tip, length + tip, crotch)]
    return points


def _fanned(count: int, scatter: float, rng: Random) -> list[float]:
    return [tau * (n + rng.uniform(-scatter, scatter)) / count for n in range(count)]


def _arc(sweep: float, thickness: float, rng: Random) -> Sketch:
    steps = rng.randint(5, 14)
    outer = [cmath.rect(1, sweep * n / steps) for n in range(steps + 1)]
    return outer + [z * (1 - thickness) for z in reversed(outer)]


def _rectangle(rng: Random) -> Sketch:
    return _columns([1], [1], aspect=_between(1, rng.choice([2, 3, 12]), rng))


def _trapezoid(rng: Random) -> Sketch:
    left, right, length = rng.uniform(-0.3, 0.3), rng.uniform(-0.3, 0.3), _between(1.1, 6, rng)
    return [-left, length - right, complex(length + right, rng.uniform(0.65, 1)), left + 1j]


def _wedge(rng: Random) -> Sketch:
    """A block on a tapering plot, whose narrow end is too wide for a triangle's tip."""
    length, narrow = _between(0.8, 5, rng), rng.uniform(0.42, 0.9)
    low = (1 - narrow) * rng.choice([0, 0, rng.random()])
    slant = rng.choice([0, rng.uniform(-0.25, 0.25)])
    return [0, complex(length, low), complex(length + slant * narrow, low + narrow), 1j]


def _trimmed_block(rng: Random) -> Sketch:
    """A block with corners cut off, rounded or notched. The more of them, the less each loses."""
    rectangle, trimmed = _rectangle(rng), rng.sample(range(4), rng.choice([1, 1, 2, 2, 2, 3, 4]))
    most_notched, most_cut = MOST_TRIMMED_SHARES[len(trimmed)]
    ways = rng.choice([["notch"], ["notch"], ["cut"], ["cut"], ["curve"], ["notch", "cut"]])
    sketch: Sketch = []
    for n, (corner, back, ahead) in enumerate(_corners(rectangle)):
        if n not in trimmed:
            sketch.append(corner)
            continue
        way = rng.choice(ways)
        side = (rng.uniform(0.25, 1) * (most_notched if way == "notch" else most_cut)) ** 0.5
        skew, reach = _between(0.55, 1.8, rng), 0.8 if len(trimmed) == 1 else 0.49
        sketch += _trim(
            corner, back * min(side * skew, reach), ahead * min(side / skew, reach), way
        )
    return sketch


def _recessed_block(rng: Random) -> Sketch:
    """A block with a doorway, a light well or a short wing in one wall."""
    width = rng.uniform(0.08, 0.5)
    depth = min(rng.uniform(0.02, 0.075) / width, 0.4) * rng.choice([-1, -1, 0.6])
    left = (1 - width) * rng.uniform(0.15, 0.85)
    right = rng.choice([1, rng.uniform(0.88, 1)])
    widths = [left, width, 1 - width - left]
    return _columns(widths, [1, 1 + depth, right], aspect=_between(0.6, 4, rng))


def _stepped_block(rng: Random) -> Sketch:
    """A block whose walls step in and out a little, as a terrace's do."""
    count = rng.choice([2, 2, 3, 3, 4, 6, 9, 14])
    aspect = _between(0.6, 2.5, rng) * max(1, count / 2.5)
    step = 0.16 if count < 6 else 0.3
    tops = [1 - rng.choice([0, rng.uniform(0, step)]) for _ in range(count)]
    bottoms = [rng.choice([0, 0, rng.uniform(0, step)]) for _ in range(count)]
    return _columns(_widths(count, rng, 4), tops, bottoms, aspect)


def _terrace(rng: Random) -> Sketch:
    """A row of houses with back extensions, and perhaps bays. Few and deep would be wings."""
    houses = rng.choice([3, 4, 4, 5, rng.randint(6, 14), rng.randint(6, 14)])
    back, front = rng.uniform(1.1, min(1.1 + houses / 12, 1.6)), rng.uniform(0, 0.25)
    count = 2 * houses + rng.choice([-1, 0, 1])
    tops = ([1.0, back] if count > 2 * houses else [back, 1.0]) * (houses + 1)
    bottoms = rng.choice([[0.0, 0.0], [0.0, front], [front, 0.0]]) * (houses + 1)
    widths = _widths(2, rng) * (houses + 1)
    aspect = houses * rng.uniform(0.7, 1.5)
    return _columns(widths[:count], tops[:count], bottoms[:count], aspect)


def _bowed_block(rng: Random) -> Sketch:
    sweep = rng.uniform(0.15, 0.9)
    return _arc(sweep, sweep / _between(3, 12, rng), rng)


def _kinked_block(rng: Random) -> Sketch:
    return _arms([0, rng.uniform(0.83, 0.98) * pi], (1, 8), rng)


def _l(rng: Random) -> Sketch:
    width, depth = rng.uniform(0.25, 0.8), rng.uniform(0.28, 0.8)
    return _columns([1 - width, width], [1, 1 - depth], aspect=_between(0.3, 2.5, rng))


def _stepped_l(rng: Random) -> Sketch:
    """An L with a step in its inner corner or along one wing."""
    low = rng.uniform(0.3, 0.6)
    step = rng.choice([low + rng.uniform(0.05, 0.18), 1 - rng.uniform(0.05, 0.18)])
    return _columns(
        [1, rng.uniform(0.2, 0.8), _between(0.9, 2, rng)],
        [1, step, low],
        None,
        _between(0.6, 2, rng),
    )


def _bent_l(rng: Random) -> Sketch:
    return _arms([0, rng.uniform(0.35, 0.75) * pi], (2, 9), rng)


def _t(rng: Random) -> Sketch:
    bar = rng.uniform(0.2, 0.68)
    tops = [bar, 1, bar * rng.choice([1, rng.uniform(0.8, 1.15)])]
    widths = [_between(1, 3, rng), _between(1, 3.5, rng), _between(1, 3, rng)]
    return _columns(widths, tops, aspect=_between(0.55, 3, rng))


def _z(rng: Random) -> Sketch:
    top, bottom = rng.uniform(0.25, 0.7), rng.uniform(0.25, 0.7)
    if top + bottom > 1.35:
        return _z(rng)
    widths = [_between(1, 2.5, rng), _between(0.8, 3.5, rng), _between(1, 2.5, rng)]
    return _columns(widths, [1, 1, 1 - top], [bottom, 0, 0], _between(0.6, 3, rng))


def _h(rng: Random) -> Sketch:
    top, bottom = 1 - rng.uniform(0.18, 0.44), rng.uniform(0.18, 0.44)
    tops = [1, top, 1 - (1 - top) * rng.uniform(0, 0.4)]
    bottoms = [0, bottom, bottom * rng.uniform(-0.3, 0.4)]
    return _columns(_widths(3, rng, 3), tops, bottoms, _between(0.7, 2.8, rng))


def _horseshoe(rng: Random) -> Sketch:
    return _arc(rng.uniform(0.95, 1.6) * pi, rng.uniform(0.2, 0.5), rng)


def _y(rng: Random) -> Sketch:
    return _arms(_fanned(3, 0.13, rng), (1.2, 6), rng)


def _round(rng: Random) -> Sketch:
    """An ellipse or a regular polygon."""
    count = rng.choice([5, 6, 7, 8, 10, 12, 16, 24, 40])
    aspect = rng.choice([1, _between(1, 2.5 if count > 8 else 1.2, rng)])
    points = (cmath.rect(1, angle) for angle in _fanned(count, rng.choice([0, 0.1]), rng))
    return [complex(aspect * z.real, z.imag) for z in points]


def _sector(rng: Random) -> Sketch:
    sweep = rng.uniform(0.3, 1.5) * pi
    return [0, *(cmath.rect(1, sweep * n / 12) for n in range(13))]


def _triangle(rng: Random) -> Sketch:
    apex = complex(rng.uniform(-0.15, 0.5), _between(0.25, 2, rng))
    blunt = rng.choice([0.001, rng.uniform(0.001, 0.22)])
    return [0, 1, apex + (1 - apex) * blunt, apex * (1 - blunt)]


def _cross(rng: Random) -> Sketch:
    low, high = rng.uniform(0.2, 0.42), 1 - rng.uniform(0.2, 0.42)
    return _columns(_widths(3, rng), [high, 1, high], [low, 0, low], _between(1, 1.8, rng))


def _hub(rng: Random) -> Sketch:
    count = rng.choice([4, 4, 5, 6])
    return _arms(_fanned(count, rng.choice([0, 0.15]), rng), (1.5, 6), rng)


def _star(rng: Random) -> Sketch:
    inner = rng.uniform(0.3, 0.75)
    angles = _fanned(2 * rng.randint(4, 12), rng.choice([0, 0.3]), rng)
    inner = min(inner, 0.6) if len(angles) == 8 else inner  # or it would be a square
    return [cmath.rect(inner if n % 2 else 1, angle) for n, angle in enumerate(angles)]


def _jagged(rng: Random) -> Sketch:
    least = rng.uniform(0.2, 0.75)
    angles = sorted(_fanned(round(_between(7, 26, rng)), rng.choice([0, 0.45, 1, 2]), rng))
    return [cmath.rect(rng.uniform(least, 1), angle) for angle in angles]


def _blob(rng: Random) -> Sketch:
    angles = np.linspace(0, tau, 36, endpoint=False)
    waves = (
        rng.uniform(0.04, 0.19) * np.cos(n * angles + rng.uniform(0, tau)) for n in range(2, 7)
    )
    return list((1 + sum(waves)) * np.exp(1j * angles))


def _meander(rng: Random) -> Sketch:
    """A strip of five to eight stretches that turns both ways."""
    turns = [1, -1, *rng.choices([1, -1], k=rng.randint(2, 5))]
    rng.shuffle(turns)
    bends = (turn * pi * rng.choice([0.5, rng.uniform(0.3, 0.55)]) for turn in turns)
    steps = (cmath.rect(_between(1, 3, rng), angle) for angle in accumulate(bends, initial=0.0))
    path = shapely.LineString([(z.real, z.imag) for z in accumulate(steps, initial=0j)])
    strip = path.buffer(rng.uniform(0.12, 0.45), cap_style="flat", join_style="mitre")
    return _outer_ring(strip)


def _straggle(rng: Random) -> Sketch:
    """Blocks of unlike depths, each well out of line with the last."""
    count = rng.randint(5, 8)
    middles = np.cumsum([rng.choice([-1, 1]) * rng.uniform(0.4, 0.95) for _ in range(count)])
    halves = np.array([_between(0.5, 1.4, rng) for _ in range(count)])
    aspect = count * rng.uniform(0.5, 1.1)
    return _columns(_widths(count, rng), list(middles + halves), list(middles - halves), aspect)


def _comb(rng: Random) -> Sketch:
    return _wings("|_" * rng.randint(3, 5) + rng.choice(["|", "|_"]), 1.2, 3.5, rng)


def _sprawl(rng: Random) -> Sketch:
    """Wings on both sides, more of them than any letter has."""
    count = rng.randint(5, 9)
    tops, bottoms = (
        [
            sign * (rng.uniform(0.5, 1) if (n + phase) % 2 else rng.uniform(0.05, 0.25))
            for n in range(count)
        ]
        for sign, phase in ((1, rng.randint(0, 1)), (-1, rng.randint(0, 1)))
    )
    return _columns(_widths(count, rng), tops, bottoms, _between(1.5, 4, rng))


def _campus(rng: Random) -> Sketch:
    """Many wings, each built on to an earlier one, and some askew."""
    joints, wings, askew = [0j], [], rng.choice([0, 0.7])
    for _ in range(rng.randint(8, 12)):
        start = rng.choice(joints[-3:])
        heading = rng.randrange(4) * pi / 2 + rng.choice([0, rng.uniform(-askew, askew)])
        joints.append(start + cmath.rect(rng.uniform(1, 2.5), heading))
        wings.append([(z.real, z.imag) for z in (start, joints[-1])])
    plan = shapely.MultiLineString(wings).buffer(rng.uniform(0.2, 0.55), cap_style="square")
    sketch = _outer_ring(plan.simplify(0.1))
    return sketch if len(sketch) >= LEAST_CAMPUS_CORNERS else _campus(rng)


def _outer_ring(buffered: shapely.Polygon) -> Sketch:
    """A buffer runs clockwise."""
    return list(shapely.get_coordinates(buffered.exterior)[:0:-1] @ [1, 1j])


_PLAIN_L = _with_gaps(0.135, _l)
_PLAIN_T = _with_gaps(0.1, _t)
_PLAIN_U = _with_gaps(0.12, partial(_wings, "|_|", 0.6, 3.5))
# Each class's ways to be drawn, and how often each is chosen.
DRAWERS: dict[str, dict[Drawer, float]] = {
    "block": {
        _rectangle: 2.5,
        _trimmed_block: 8,
        _recessed_block: 2,
        _stepped_block: 3,
        _trapezoid: 1.5,
        _wedge: 2,
        _terrace: 2.2,
        _bowed_block: 0.5,
        _kinked_block: 0.7,
    },
    "E": {_with_gaps(0.07, partial(_wings, "|_|_|", 0.8, 4)): 1},
    "F": {_with_gaps(0.08, partial(_wings, "|_|_", 0.9, 3.5)): 1},
    "H": {_with_gaps(0.06, _h): 1},
    "L": {_PLAIN_L: 4, partial(_one_corner_trimmed, _PLAIN_L): 2, _stepped_l: 1, _bent_l: 1},
    "T": {_PLAIN_T: 4, partial(_one_corner_trimmed, _PLAIN_T): 1},
    "U": {_PLAIN_U: 7, partial(_one_corner_trimmed, _PLAIN_U): 3, _horseshoe: 1},
    "Y": {_y: 1},
    "Z": {_with_gaps(0.11, _z): 1},
    "other": {
        _round: 2,
        _sector: 0.7,
        _triangle: 2,
        _cross: 2,
        _hub: 1,
        _star: 1,
        _jagged: 7,
        _blob: 2,
        _meander: 2,
        _straggle: 2,
        _comb: 1,
        _sprawl: 1,
        _campus: 1.3,
    },
}
