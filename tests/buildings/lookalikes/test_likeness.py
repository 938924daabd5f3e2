import numpy as np
import pytest
from hypothesis import given
from shapely import affinity, box

from buildings.lookalikes.harmonics import standardised
from buildings.lookalikes.likeness import overlay, rank
from tests.buildings.lookalikes.outlines import BLOCK, COURT, ELL, FOOTPRINTS, pairs


@given(pairs)
def test_a_redrawn_outline_is_laid_back_on_its_original(pair):
    original, copy = pair
    (laid,), (overlap,) = overlay(original, np.array([copy]))
    assert overlap > 0.995
    assert laid.hausdorff_distance(standardised(np.array([original]))[0]) < 0.01


def test_the_overlap_is_the_best_that_trying_every_turn_finds():
    query, *others = standardised(np.array([ELL, *FOOTPRINTS]))

    def best(outline):
        sides = outline, affinity.scale(outline, -1, 1, origin=(0, 0))
        turned = (
            affinity.rotate(side, turn, (0, 0)) for side in sides for turn in range(0, 360, 2)
        )
        return max((each & query).area / (each | query).area for each in turned)

    assert overlay(query, np.array(others))[1] == pytest.approx(list(map(best, others)), abs=0.01)


def test_equal_shapes_come_in_the_order_of_their_nearness_in_size():
    outlines = np.array([box(0, 0, 30, 25), *(affinity.scale(BLOCK, n, n) for n in (3, 0.5, 1.1))])
    order, likeness, _ = rank(BLOCK, 0, outlines, np.zeros(4, int))
    assert order.tolist() == [3, 2, 1, 0]
    assert likeness.tolist() == [0.81, 1, 1, 1]


def test_a_courtyard_counts_for_more_than_its_area():
    outlines = np.array([BLOCK, box(0, 0, 30, 24) - box(12, 9, 18, 15)])
    assert np.diff(overlay(COURT, outlines)[1]) < 0
    assert rank(COURT, 1, outlines, np.array([0, 1]))[0].tolist() == [1, 0]


def test_a_notch_that_is_a_little_off_beats_a_plain_block_that_overlaps_more():
    query = BLOCK - box(7, 14, 13, 20)
    outlines = np.array([BLOCK, BLOCK - box(12, 14, 18, 20)])
    assert np.diff(overlay(query, outlines)[1]) < 0
    assert rank(query, 0, outlines, np.zeros(2, int))[0].tolist() == [1, 0]
