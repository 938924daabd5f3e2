import tracemalloc
from itertools import combinations, product
from math import dist

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from buildings.use import colocation as module
from buildings.use.colocation import colocation

HOUSE = np.array([shapely.box(0, 0, 10, 10)])


def brute_force(outline, points, categories):
    """The paper's three definitions, word for word."""
    unit = np.flatnonzero(shapely.distance(outline, shapely.points(points)) <= 200)
    sums = []
    for triple in combinations(range(6), 3):
        members = [unit[categories[unit] == category] for category in triple]
        patterns = [
            three
            for three in product(*members)
            if all(dist(points[a], points[b]) <= 70 for a, b in combinations(three, 2))
        ]
        rates = [len({p[at] for p in patterns}) / max(len(members[at]), 1) for at in range(3)]
        sums.append(sum(rates))
    return sums


def random_place(seed, buildings, pois):
    random = np.random.default_rng(seed)
    corners = random.uniform(-300, 300, (buildings, 1, 2))
    sizes = random.choice([10, 150], (buildings, 1, 1))
    outlines = shapely.polygons(corners + sizes * random.uniform(-1, 1, (buildings, 3, 2)))
    clusters = random.uniform(-200, 200, (3, 2))
    points = random.choice(clusters, pois) + random.normal(0, 45, (pois, 2))
    return outlines, points.round(-1), random.integers(6, size=pois)


@given(st.integers(0, 10**6), st.integers(1, 12), st.integers(0, 50))
def test_equals_brute_force(seed, buildings, pois):
    outlines, points, categories = random_place(seed, buildings, pois)
    expected = [brute_force(outline, points, categories) for outline in outlines]
    np.testing.assert_allclose(colocation(outlines, points, categories), expected, atol=1e-5)


def test_groups_and_batches_change_nothing(monkeypatch):
    monkeypatch.setattr(module, "GROUP_WIDTH_M", 5000)
    monkeypatch.setattr(module, "GROUP_BUILDINGS", 70)
    monkeypatch.setattr(module, "TRIANGLES_AT_ONCE", 7)
    outlines, points, categories = random_place(1, 320, 40)
    expected = [brute_force(outline, points, categories) for outline in outlines]
    assert np.any(expected)
    np.testing.assert_allclose(colocation(outlines, points, categories), expected, atol=1e-5)


@pytest.mark.parametrize(
    ("xs", "expected"),
    [
        ([140, 175, 210], 3),  # exactly 70 m apart, and exactly 200 m from the wall
        ([140, 175, 210, 0], 2.5),  # a second POI of the first category takes no part
        ([141, 175, 211], 0),  # one corner is outside the unit
        ([100, 140, 180], 0),  # a chain is not a triangle
    ],
)
def test_limits(xs, expected):
    points = np.column_stack([xs, np.full(len(xs), 5.0)])
    sums = colocation(HOUSE, points, np.arange(len(xs)) % 3)
    assert sums.tolist() == [[expected] + [0] * 19]


def test_memory_does_not_grow_with_the_triangles():
    # 4.4 million triangles, whose corners alone would take 106 MB.
    points = np.random.default_rng(0).uniform(0, 40, (360, 2))
    tracemalloc.start()
    sums = colocation(HOUSE, points, np.arange(360) % 6)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    np.testing.assert_allclose(sums, 3, rtol=1e-5)
    assert peak < 50e6
