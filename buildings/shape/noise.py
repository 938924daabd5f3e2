"""The faults of real outlines, to train on and to score against.

Amounts are in sizes: one size is the square root of an outline's area.
"""

import numpy as np
import shapely
from numpy.random import Generator

from core.arrays import Floats, Geometries, Integers


def densified(outlines: Geometries, spacing_sizes: float | Floats) -> Geometries:
    """Add vertices along the walls."""
    rings = shapely.get_exterior_ring(outlines)
    return shapely.polygons(shapely.segmentize(rings, spacing_sizes * _sizes(outlines)))


def jittered(outlines: Geometries, sigma_sizes: float | Floats, rng: Generator) -> Geometries:
    """Move every vertex by Gaussian noise in x and in y. The result may cross itself."""
    points, owner = _vertices(outlines)
    sigma = (sigma_sizes * _sizes(outlines))[owner, None]
    return _polygons(points + sigma * rng.normal(size=points.shape), owner)


def with_repeated_points(outlines: Geometries, rng: Generator) -> Geometries:
    points, owner = _vertices(outlines)
    copies = rng.integers(1, 4, len(points))
    return _polygons(points.repeat(copies, axis=0), owner.repeat(copies))


def moved(outlines: Geometries, rng: Generator) -> Geometries:
    """Turn, scale (0.01 to 100 times) and perhaps mirror each, and redraw it from any vertex."""
    polygons = []
    for outline in outlines:
        points = shapely.get_coordinates(outline.exterior)[:-1] @ [1, 1j]
        points = np.roll(points, rng.integers(len(points)))[:: rng.choice([1, -1])]
        points *= 10 ** rng.uniform(-2, 2) * np.exp(2j * np.pi * rng.random())
        polygons.append(shapely.Polygon(np.c_[points.real * rng.choice([1, -1]), points.imag]))
    return np.array(polygons)


def stretched(outlines: Geometries, sigma: float, rng: Generator) -> Geometries:
    """Stretch and shear each by the identity matrix plus Gaussian noise."""
    points, owner = _vertices(outlines)
    matrices = np.eye(2) + rng.normal(0, sigma, (len(outlines), 2, 2))
    return _polygons(np.einsum("nij,nj->ni", matrices[owner], points), owner)


def _sizes(outlines: Geometries) -> Floats:
    return np.sqrt(shapely.area(outlines))


def _vertices(outlines: Geometries) -> tuple[Floats, Integers]:
    points, owner = shapely.get_coordinates(shapely.get_exterior_ring(outlines), return_index=True)
    not_closing = np.diff(owner, append=-1) == 0
    return points[not_closing], owner[not_closing]


def _polygons(points: Floats, owner: Integers) -> Geometries:
    return shapely.polygons(shapely.linearrings(points, indices=owner))
