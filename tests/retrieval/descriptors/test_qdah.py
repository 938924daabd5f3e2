import numpy as np
import pytest
from scipy.spatial.distance import pdist, squareform

from benchmarks.plain_describe import all_inner_distances, all_pairs_qdah
from retrieval.descriptors import baselines
from retrieval.descriptors.inner_distances import GRID_BOUND, TOLERANCE_PX, inner_distances, sample
from retrieval.descriptors.qdah import qdah
from retrieval.descriptors.silhouettes import five_views, resized
from retrieval.descriptors.specimens import specimens
from retrieval.descriptors.topology import CLASSES
from tests.retrieval.descriptors.solids import BUILDINGS

UNSEEN = specimens(10, seed=1)


def test_the_bound_is_the_largest_quotient_on_open_ground():
    mask = np.ones((6, 40), bool)
    quotients = squareform(all_inner_distances(mask), checks=False) / pdist(np.argwhere(mask))
    assert GRID_BOUND - 1e-5 < quotients.max() <= GRID_BOUND


@pytest.mark.parametrize("label", CLASSES)
def test_fast_inner_distances_agree_with_all_pairs(label):
    for silhouette in UNSEEN[label][:4]:
        mask = resized(silhouette, 40, 40)
        pixels = sample(mask)
        x, y = pixels.real.astype(int), pixels.imag.astype(int)
        order = mask.cumsum().reshape(mask.shape)[y, x] - 1
        exact, fast = all_inner_distances(mask)[np.ix_(order, order)], inner_distances(mask, pixels)
        joined = np.isfinite(exact)
        assert (np.isfinite(fast) == joined).all()
        errors = np.abs(fast[joined] - exact[joined])
        assert errors.mean() < 0.2
        assert errors.max() < TOLERANCE_PX


@pytest.mark.parametrize("name", ["castle", "church", "twins"])
def test_the_sampled_histogram_is_near_that_of_all_pairs(name):
    top = five_views(BUILDINGS[name][0])[0]
    assert np.linalg.norm(qdah(top) - all_pairs_qdah(top)) < 0.05


def test_the_bins_tell_convex_from_separated_and_the_angles_a_ring_from_a_u():
    shed, twins, court, u = (
        qdah(five_views(BUILDINGS[name][0])[0]) for name in ("shed", "twins", "court", "u block")
    )
    assert shed[0] == 1
    assert twins[-2] > 0.8
    assert court[-1] == 0 < u[-1]


def test_the_shipped_means_are_those_that_the_generator_gives():
    for descriptor, means in baselines.class_means().items():
        for label, mean in means.items():
            assert baselines.shipped_means()[descriptor][label] == pytest.approx(mean, abs=0.01)


def test_the_means_classify_silhouettes_that_they_were_not_made_from():
    right = [
        baselines.match("QDAH", [mask, mask])[0][0] == label
        for label, masks in UNSEEN.items()
        for mask in masks
    ]
    assert np.mean(right) >= 0.75


def test_the_paper_chooses_a_side_that_is_not_convex_if_there_is_one():
    flat, broken = UNSEEN["convex"][0], UNSEEN["separated"][0]
    classes, vector = baselines.match("QDAH", [flat, flat, flat, broken, flat])
    assert classes == ("convex", "separated")
    assert vector.tolist() == [*qdah(flat), *qdah(broken)]


@pytest.mark.parametrize("describe", [baselines.hu_moments, baselines.fourier])
def test_the_other_descriptors_ignore_a_turn_but_not_the_shape(describe):
    first, second = UNSEEN["concave"][:2]
    turned = np.linalg.norm(describe(first) - describe(np.rot90(first).copy()))
    assert turned < 0.05 * np.linalg.norm(describe(first) - describe(second))
