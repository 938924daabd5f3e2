"""Trains Mask R-CNN on a city's own imagery: first its heads, and then all its layers."""

from dataclasses import asdict, replace
from pathlib import Path

import numpy as np
import torch
from torch import Tensor

from core.cards import CARD_NAME, Card
from core.errors import EavesError
from imagery.detection.calibration import best_cut
from imagery.detection.detector import DEFAULT_MIN_CONFIDENCE, SHIPPED, TASK
from imagery.detection.fast import weights as fast_weights
from imagery.detection.fast.local_chips import LocalChips
from imagery.detection.lesson import Lesson
from imagery.detection.maskrcnn import weights
from imagery.detection.maskrcnn.detector import MaskDetector
from imagery.detection.maskrcnn.network import BOTTOM_UP, MaskRCNN
from imagery.detection.maskrcnn.presets import PRESETS, Design
from imagery.detection.maskrcnn.resnets import from_resnet
from imagery.detection.schedule import Budget, Stage, fit

CHIPS_PER_STEP = 6
HEADS_SHARE = 0.25
"""Of the time, before the other layers join in."""
CALIBRATION_SHARE = 0.03
MIN_CUT = 0.5
"""Ground that is learned well shows few false alarms, and would ask for too low a cut."""
SAVING_SHARE = 0.01


def train(lesson: Lesson, folder: Path) -> Card:
    seconds = lesson.minutes * 60
    share = 1 - CALIBRATION_SHARE - SAVING_SHARE
    budget = Budget(seconds * share, lesson.report, lesson.checkpoints)
    torch.manual_seed(0)
    network, origin, credits = _start(lesson)
    chips = LocalChips(lesson.examples)

    def loss_at(step: int) -> Tensor:
        rng = np.random.default_rng(step)
        return network.loss(*chips.batch(rng, CHIPS_PER_STEP, network.preset.chip_pixels))

    stages = _stages(network, lesson)
    steps = fit(network, loss_at, stages, budget)
    card = Card(
        task=TASK,
        method=weights.METHOD,
        version=weights.save(network, folder),
        data=f"{steps:,} steps, ending with {stages[-1].name.lower()}, starting from {origin}.",
        credits=credits,
        inputs=list(lesson.bands),
        settings={
            "metres_per_pixel": lesson.examples[0].metres_per_pixel,
            "design": asdict(network.design),
            "cut": DEFAULT_MIN_CONFIDENCE,
        },
    )
    cut = best_cut(MaskDetector(card, network), lesson.examples, seconds * CALIBRATION_SHARE)
    return replace(card, settings=card.settings | {"cut": max(cut, MIN_CUT)})


def _start(lesson: Lesson) -> tuple[MaskRCNN, str, list[str]]:
    """The network before training, what it came from, and the credits that go with that."""
    preset, source = lesson.options["preset"], lesson.weights
    if not source and (depth := PRESETS[preset].depth):
        return MaskRCNN(Design(preset, depth, norm="BN"), lesson.bands), "random weights", []
    folder = Path(source or SHIPPED)
    if folder.name in (weights.WEIGHTS_NAME, fast_weights.STATE_NAME):
        folder = folder.parent
    if not (folder / CARD_NAME).exists():
        origin = Path(source).name if Path(source).exists() else source
        return from_resnet(source, preset, lesson.bands), origin, [f"Starting weights: {origin}"]
    card = Card.read(folder)
    if card.method != weights.METHOD:
        network = MaskRCNN(Design(preset, depth=None), lesson.bands)
        network.backbone.bottom_up = fast_weights.load(folder, lesson.bands)
        return network, card.version, card.credits
    network = weights.load(folder, card)
    if (network.design.preset, tuple(card.inputs)) != (preset, lesson.bands):
        raise EavesError(
            f"{card.version} has the preset {network.design.preset} and the bands "
            f"{', '.join(card.inputs)}. To go on from it, choose the same."
        )
    return network, card.version, card.credits


def _stages(network: MaskRCNN, lesson: Lesson) -> list[Stage]:
    first, then = network.preset.rates
    heads = Stage({"": first, BOTTOM_UP: 0, f"{BOTTOM_UP}head": first}, name="The heads")
    rates = {BOTTOM_UP + layer: rate for layer, rate in network.backbone.rates.items()}
    everything = Stage({"": then} | rates, name="All layers")
    is_random = network.design.depth and not lesson.weights
    if lesson.options["layers"] == "all":
        return [everything] if is_random else [replace(heads, until=HEADS_SHARE), everything]
    if is_random:
        raise EavesError(
            "The heads cannot learn alone on an untrained ResNet. Train all layers, or start from "
            "weights such as timm/resnet101.a1_in1k."
        )
    return [heads]
