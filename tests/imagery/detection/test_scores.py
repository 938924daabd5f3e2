import numpy as np
import pytest
from shapely import box

from imagery.detection.scores import tally


def test_outlines_match_one_to_one_and_small_ones_do_not_count():
    truth = np.array([box(0, 0, 10, 10), box(20, 0, 30, 10), box(40, 0, 50, 10), box(60, 0, 63, 3)])
    found = np.array(
        [
            box(1, 0, 11, 10),
            box(20, 0, 25, 10),  # Each half has an IoU of just 0.5, and only one may match.
            box(25, 0, 30, 10),
            box(44, 0, 54, 10),  # 0.43
            box(70, 0, 73, 3),
        ]
    )
    counts = tally(truth, found)
    assert (counts.true, counts.found, counts.matched) == (3, 4, 2)
    assert counts.f1 == pytest.approx(4 / 7)
    assert counts.pixel_iou == pytest.approx(250 / 368)
    assert (counts + counts).f1 == counts.f1


def test_finding_nothing_scores_nothing():
    counts = tally(np.array([box(0, 0, 10, 10)]), np.empty(0, object))
    assert (counts.f1, counts.precision, counts.recall, counts.pixel_iou) == (0, 0, 0, 0)
