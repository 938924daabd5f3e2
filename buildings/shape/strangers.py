"""Outlines that are no letter, for scoring only. Training draws its own, by other means."""

from collections.abc import Callable

import numpy as np
import shapely
from numpy.random import Generator
from shapely import Polygon, affinity

from core.arrays import Geometries


def strangers(kind: str, count: int, rng: Generator) -> Geometries:
    return np.array([KINDS[kind](rng) for _ in range(count)])


def _round(rng: Generator) -> Polygon:
    """An egg: the hull of two overlapping discs."""
    centres = shapely.points([(0, 0), (rng.uniform(0, 0.9), 0)])
    discs = shapely.buffer(centres, [1, rng.uniform(0.4, 1)], quad_segs=int(rng.integers(3, 17)))
    return shapely.union_all(discs).convex_hull


def _triangular(rng: Generator) -> Polygon:
    """Three points on a circle, at least 30° apart, with the corners sharp or rounded."""
    angles = np.radians(np.cumsum(30 + 270 * rng.dirichlet([2, 2, 2])))
    return Polygon(np.c_[np.cos(angles), np.sin(angles)]).buffer(rng.choice([0, 0.06]))


def _cross(rng: Generator) -> Polygon:
    """Two bars across each other, square or askew."""
    ends, half_widths = rng.uniform(0.7, 1.4, (2, 2)), rng.uniform(0.12, 0.35, 2)
    first, second = shapely.box(-ends[0], -half_widths, ends[1], half_widths)
    return first | affinity.rotate(second, rng.choice([90, rng.uniform(60, 90)]), origin=(0, 0))


def _star(rng: Generator) -> Polygon:
    """Five to nine spikes on a disc."""
    spike = Polygon([(0, -rng.uniform(0.2, 0.5)), (1, 0), (0, rng.uniform(0.2, 0.5))])
    angles = np.linspace(0, 360, rng.integers(5, 10), endpoint=False)
    spikes = [affinity.rotate(spike, angle, origin=(0, 0)) for angle in angles]
    return shapely.union_all([shapely.Point(0, 0).buffer(rng.uniform(0.3, 0.6)), *spikes])


def _irregular(rng: Generator) -> Polygon:
    """The concave hull of scattered points. By chance, a few do resemble a letter."""
    points = shapely.multipoints(rng.normal(size=(rng.integers(20, 50), 2)))
    return shapely.concave_hull(points, ratio=rng.uniform(0.1, 0.3))


KINDS: dict[str, Callable[[Generator], Polygon]] = {
    "round": _round,
    "triangular": _triangular,
    "cross": _cross,
    "star": _star,
    "irregular": _irregular,
}
