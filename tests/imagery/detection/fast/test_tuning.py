from dataclasses import replace
from itertools import count

import numpy as np
import pytest
import torch

from core.errors import EavesError
from imagery.detection import schedule
from imagery.detection.detector import SHIPPED, load_detector
from imagery.detection.examples import UNKNOWN, Example
from imagery.detection.fast import tuning, weights
from imagery.detection.fast.chips import targets
from imagery.detection.fast.local_chips import LocalChips
from imagery.detection.fast.loss import map_loss
from imagery.detection.lesson import Lesson
from imagery.detection.rendering.town import SUBURB, render
from imagery.rasters.bands import RGB, compose

RGBN, NRG = (*RGB, "nir"), ("nir", "red", "green")


def suburb(seed, bands):
    town = render(np.random.default_rng(seed), 448, SUBURB).resampled(0.35)
    planes = [*town.pixels.transpose(2, 0, 1).copy(), 255 - town.pixels[..., 0]]
    return replace(town, pixels=compose("", planes, RGBN, bands))


def roof_iou(detector, example):
    roofs = detector.find(example.pixels)
    found, true = (roofs.labels > 0) & (roofs.confidences[roofs.labels] >= 0.6), example.labels > 0
    return (found & true).sum() / (found | true).sum()


@pytest.mark.parametrize("bands", [RGB, NRG, RGBN, ("pan",)])
def test_whatever_the_bands_it_starts_as_the_shipped_detector(bands):
    pixels = suburb(0, bands).pixels[:128, :128]
    shown = compose("", list(pixels.transpose(2, 0, 1).copy()), bands, RGB)
    with torch.no_grad():
        image = torch.from_numpy(pixels).permute(2, 0, 1)[None] / 255
        maps = weights.load(SHIPPED, bands).eval()(image).sigmoid()[0].numpy()
    assert maps.max() > 0.9
    assert np.abs(maps - load_detector().probabilities(shown)).mean() < 0.005


def test_a_few_steps_give_a_detector_that_is_no_worse_and_can_be_tuned_again(tmp_path, monkeypatch):
    monkeypatch.setattr(schedule, "monotonic", count().__next__)  # a second a step
    curve, folder = [], tmp_path / "model"
    folder.mkdir()
    lesson = Lesson([suburb(1, NRG)], NRG, 0.2, tmp_path / "state", report=curve.append)
    card = tuning.train(lesson, folder)
    card.write(folder)

    tuned, shipped = load_detector(folder), load_detector()
    assert (tuned.bands, tuned.metres_per_pixel) == (NRG, 0.35)
    assert card.credits == shipped.card.credits
    assert shipped.card.version in card.data
    assert 0 < curve[-1].seconds <= 12
    unseen = suburb(2, NRG)
    shown = compose("", list(unseen.pixels.transpose(2, 0, 1).copy()), NRG, RGB)
    assert roof_iou(tuned, unseen) > roof_iou(shipped, replace(unseen, pixels=shown)) - 0.02
    assert weights.load(folder, RGBN).infrared.weight.any()
    assert not hasattr(weights.load(folder, RGB), "infrared")


def test_a_blend_lies_between_the_weights_and_their_start():
    network = weights.load(SHIPPED)
    start = network.head.bias.detach().clone()
    network.head.bias.data += 1
    weights.blend(network, SHIPPED, 0.25)
    assert torch.allclose(network.head.bias, start + 0.75)


def test_weights_that_are_no_fast_detector_are_refused(tmp_path):
    load_detector().card.write(tmp_path)
    with pytest.raises(EavesError, match="no usable"):
        tuning.train(Lesson([], RGB, 1, tmp_path, weights=str(tmp_path)), tmp_path)


@pytest.mark.parametrize("shape", [(10, 600, 1), (300, 1, 3), (40, 40, 4)])
@pytest.mark.parametrize("label", [0, 7])
def test_chips_come_from_examples_of_any_size_with_or_without_buildings(shape, label):
    example = Example(np.full(shape, 99, np.uint8), np.full(shape[:2], label, np.int32), 0.3, "")
    pixels, labels = LocalChips([example]).batch(np.random.default_rng(0), 5, 64)
    assert pixels.shape == (5, 64, 64, shape[2])
    assert np.array_equal(labels, np.full((5, 64, 64), label))


def test_most_chips_show_the_only_building_of_a_wide_field():
    labels = np.zeros((300, 900), np.int32)
    labels[40:60, 700:720] = 1
    field = Example(np.zeros((300, 900, 3), np.uint8), labels, 0.3, "")
    _, chips = LocalChips([field]).batch(np.random.default_rng(0), 50, 64)
    assert 25 < sum(chip.any() for chip in chips) < 50


def test_unknown_ground_teaches_nothing():
    labels = np.zeros((32, 32), np.int32)
    labels[4:16, 4:16], labels[16:] = 1, UNKNOWN
    logits = torch.zeros(1, 2, 32, 32, device=schedule.DEVICE, requires_grad=True)
    map_loss(logits, targets(labels)[None]).backward()
    assert logits.grad[..., :16, :].all()
    assert not logits.grad[..., 16:, :].any()
