import numpy as np
import shapely
from hypothesis import given
from hypothesis import strategies as st

from buildings.use.surroundings import SEARCH_STEP_M, distance_to


@given(st.integers(0, 10**6))
def test_distances_are_within_half_a_step_of_the_truth_and_mostly_exact(seed):
    random = np.random.default_rng(seed)
    lines = shapely.linestrings(random.uniform(0, 600, (4, 3, 2)))
    geometries = np.array([*lines, shapely.Point(5, 5), shapely.box(-90, -90, -20, -20)])
    points = random.uniform(0, 600, (100, 2))
    exact = shapely.distance(shapely.points(points)[:, None], geometries).min(axis=1)
    excess = distance_to(geometries, points) - exact
    assert excess.min() > -1e-6
    assert excess.max() <= SEARCH_STEP_M / 2
    assert np.median(excess) < 1e-6
