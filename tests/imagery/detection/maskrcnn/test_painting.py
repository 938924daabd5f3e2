import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from imagery.detection.maskrcnn.painting import paint, with_halls
from imagery.detection.roofs import Roofs

SIDE = 300
FULL = np.ones((28, 28), np.float32)


def painted(boxes, scores, masks=None):
    masks = np.array(masks or [FULL] * len(boxes)).reshape(-1, 28, 28)
    return paint(np.array(boxes, np.float32), masks, np.array(scores), (SIDE, SIDE))


def mapped(*boxes):
    labels = np.zeros((SIDE, SIDE), np.int32)
    for label, (left, top, right, bottom) in enumerate(boxes, 1):
        labels[top:bottom, left:right] = label
    return Roofs(labels, np.array([0, *[0.8] * len(boxes)]))


def count(roofs):
    return len(np.unique(roofs.labels[roofs.labels > 0]))


@settings(derandomize=True, max_examples=40, deadline=None)
@given(*[st.integers(0, 150)] * 2, *[st.integers(2, 75)] * 2)
def test_a_mask_lands_on_its_own_pixels(left, top, half_width, half_height):
    mask = FULL.copy()
    mask[14:, 14:] = 0
    box = left, top, left + 2 * half_width, top + 2 * half_height
    wanted = mapped(box).labels
    wanted[top + half_height :, left + half_width :] = 0
    wrong = painted([box], [1], [mask]).labels != wanted
    assert wrong.sum() <= 0.005 * half_width * half_height * 4  # Corners are rounded.


def test_a_building_found_twice_is_kept_once_and_neighbours_stay_apart():
    roofs = painted([(12, 10, 42, 40), (10, 10, 40, 40), (38, 10, 70, 40)], [0.7, 0.9, 0.8])
    assert count(roofs) == 2
    assert roofs.confidences[roofs.labels[25, [39, 40]]] == pytest.approx([0.9, 0.8])


def test_nothing_found_is_bare_ground():
    assert count(with_halls(painted([], []), mapped())) == 0


def test_a_hall_replaces_the_boxes_on_it_and_spares_the_house_beside_it():
    hall, house = (0, 0, 300, 200), (20, 220, 50, 250)
    found = painted([(0, 0, 150, 150), (150, 20, 300, 203), (20, 160, 50, 190), house], [0.9] * 4)
    roofs = with_halls(found, mapped(hall, house))
    assert count(roofs) == 2
    assert (roofs.labels == roofs.labels[0, 0]).sum() == 300 * 200
    assert roofs.confidences[roofs.labels[[0, 230], [0, 30]]] == pytest.approx([0.8, 0.9])


def test_a_long_terrace_keeps_its_houses():
    found = painted([(x, 10, x + 20, 40) for x in range(0, 200, 20)], [0.9] * 10)
    assert count(with_halls(found, mapped((0, 10, 200, 40)))) == 10
