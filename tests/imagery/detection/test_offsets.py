import numpy as np
import shapely
from hypothesis import given
from hypothesis import strategies as st

from imagery.detection.offsets import moved, offsets

X, Y = np.mgrid[0:600:20, 0:200:20].reshape(2, -1) + np.random.default_rng(0).normal(0, 2, (2, 300))
HOUSES = shapely.box(X, Y, X + 9, Y + 8)
NOISE = np.random.default_rng(1).normal(0, 0.3, (300, 2))


@given(st.floats(1, 6), st.floats(0, 7))
def test_an_offset_is_found_although_roofs_are_missing_and_noisy(metres, angle):
    step = metres * np.array([np.cos(angle), np.sin(angle)])
    found = offsets(HOUSES, moved(HOUSES, step + NOISE)[np.arange(300) % 4 > 0])
    assert np.abs(found - step).max() < 0.4


def test_each_district_has_its_own_offset():
    steps = np.where(X[:, None] < 290, [3.0, 0.0], [-2.0, 2.0])
    far_from_border = np.abs(X - 290) > 60
    assert np.abs(offsets(HOUSES, moved(HOUSES, steps)) - steps)[far_from_border].max() < 0.01


def test_noise_and_too_few_roofs_move_nothing():
    assert not offsets(HOUSES, moved(HOUSES, NOISE)).any()
    assert not offsets(HOUSES, moved(HOUSES, NOISE + 2)[:3]).any()
    assert not offsets(HOUSES, HOUSES[:0]).any()
