import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from imagery.detection.examples import UNKNOWN, Example
from imagery.detection.fast.chips import Chips, cut, targets
from imagery.detection.rendering.town import SHARES, SUBURB, render
from imagery.detection.roofs import split_roofs

SEEDS = st.integers(0, 2**32)


def two_houses():
    labels = np.zeros((96, 96), np.int32)
    labels[30:66, 20:48], labels[30:66, 48:76], labels[:4] = 1, 2, UNKNOWN
    return Example(np.dstack([(labels > 0) * 200] * 3).astype(np.uint8), labels, 0.4, "test")


def test_a_network_that_learned_its_targets_would_part_touching_houses():
    labels = two_houses().labels
    roof, core, weights = targets(labels)
    assert np.array_equal(split_roofs(roof, core).labels, labels.clip(0))
    assert weights[0, 0] == 0 < weights[10, 10] < weights[40, 20] < weights[40, 48]


@given(SEEDS, st.floats(0.3, 0.5))
def test_a_chip_keeps_its_labels_on_their_roofs(seed, metres_per_pixel):
    chip = cut(np.random.default_rng(seed), two_houses(), 64, metres_per_pixel)
    assert ((chip.pixels[..., 0] > 100) == (chip.labels > 0)).mean() > 0.99


@settings(max_examples=14)
@given(SEEDS, st.sampled_from(list(SHARES)))
def test_a_seed_always_renders_the_same_town(seed, district):
    one, other = (render(np.random.default_rng(seed), 200, district) for _ in range(2))
    assert np.array_equal(one.pixels, other.pixels)
    assert np.array_equal(one.labels, other.labels)
    assert one.pixels.std() > 0


def test_rendering_into_a_picture_keeps_its_buildings():
    ground = two_houses()
    town = render(np.random.default_rng(1), 96, SUBURB, ground)
    assert np.array_equal(town.labels[ground.labels > 0], ground.labels[ground.labels > 0])


@pytest.mark.parametrize("rendered_share", [0, 1])
def test_a_batch_has_roofs_with_cores_inside_them(rendered_share):
    chips = Chips(np.random.default_rng(0), [two_houses()], 0.4, rendered_share)
    pixels, planes = chips.batch(20, 96)
    assert (pixels.shape, pixels.dtype) == ((20, 96, 96, 3), np.uint8)
    assert np.isfinite(planes).all()
    assert planes[:, 1].any()
    assert (planes[:, 0] >= planes[:, 1]).all()


def test_a_faint_ridge_does_not_part_one_roof():
    roof, core, _ = targets(two_houses().labels)
    core[32:64, 46:50] = 0.3
    roofs = split_roofs(0.87 * roof, core)
    assert np.array_equal(roofs.labels, roof)
    assert roofs.confidences[1] == pytest.approx(0.8)


def test_a_patch_without_core_is_no_courtyard():
    roof = np.pad(np.ones((60, 60), np.float32), 20)
    core = roof.copy()
    core[35:65, 35:65] = 0
    assert np.array_equal(split_roofs(roof, core).labels, roof)
