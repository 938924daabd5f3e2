import numpy as np
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays

from imagery.detection.examples import GROUND, UNKNOWN
from imagery.detection.maskrcnn.network import MaskRCNN
from imagery.detection.maskrcnn.presets import Design
from imagery.detection.maskrcnn.truths import Truth
from imagery.rasters.bands import RGB


@settings(derandomize=True, max_examples=30, deadline=None)
@given(arrays(np.int32, (5, 5), elements=st.sampled_from([UNKNOWN, GROUND, 3, 60_000])))
def test_each_building_has_one_tight_box(cells):
    labels = np.kron(cells, np.ones((4, 4), np.int32))
    truth = Truth.of(labels)
    assert (truth.labels.numpy().clip(max=1) == labels.clip(max=1)).all()
    assert len(truth.buildings) == truth.labels.max().clip(0)
    for box, label in zip(truth.buildings.gt_boxes, truth.buildings.gt_labels, strict=True):
        rows, columns = np.nonzero(truth.labels.numpy() == label.item())
        assert box.tolist() == [columns.min(), rows.min(), columns.max() + 1, rows.max() + 1]


def test_a_mirrored_building_is_two_and_a_sliver_is_unknown():
    labels = np.zeros((32, 32), np.int32)
    labels[2:10, 2:10] = labels[20:28, 2:10] = labels[31, 20:25] = 7
    truth = Truth.of(labels)
    assert truth.buildings.gt_boxes.tensor.tolist() == [[2, 2, 10, 10], [2, 20, 10, 28]]
    assert truth.labels[31, 22] == UNKNOWN


def test_unknown_ground_costs_nothing_and_empty_ground_does():
    torch.manual_seed(0)
    network = MaskRCNN(Design("slim", None), RGB)
    pixels = np.random.default_rng(0).integers(0, 256, (2, 64, 64, 3), np.uint8)
    unknown, empty = (
        network.loss(pixels, np.full((2, 64, 64), label, np.int32)) for label in (UNKNOWN, GROUND)
    )
    assert unknown.item() == 0
    assert empty.item() > 0.5
