import numpy as np
from numpy.testing import assert_allclose

from buildings.shape.features import side_features


def test_a_rectangle_has_the_papers_features():
    long, short = side_features(np.array([[0, 4, 4 + 2j, 2j]]) + (50 + 70j))[0, :2]
    assert_allclose(long, [4 / 12, 0.25, 1 / 6, 0.25, 0.25, 0.25, 0.25], atol=1e-6)
    assert_allclose(short, [2 / 12, 0.25, 2 / 6, 0.25, 0.25, 0.25, 0.25], atol=1e-6)


def test_an_inner_corner_turns_the_other_way():
    turns = side_features(np.array([[0, 3, 3 + 1j, 1 + 1j, 1 + 2j, 2j]]))[0, :, 1]
    assert_allclose(np.sort(turns), [-0.25, *[0.25] * 5])


def test_mirror_images_have_the_same_features():
    corners = np.array([[0, 3, 3 + 1j, 1 + 1j, 1 + 2j, 2j]])
    mirrored = np.roll(corners[:, ::-1].conj(), 1)
    assert_allclose(side_features(mirrored), side_features(corners), atol=1e-6)
