"""Fine-tunes a `fast` detector on a city's own imagery."""

from pathlib import Path

import cv2
import numpy as np
from torch import Tensor, nn

from core.arrays import Floats
from core.cards import Card
from imagery.detection.detector import DEFAULT_MIN_CONFIDENCE, SHIPPED, TASK
from imagery.detection.examples import GROUND, Labels
from imagery.detection.fast import weights
from imagery.detection.fast.chips import targets
from imagery.detection.fast.local_chips import LocalChips
from imagery.detection.fast.loss import loss_on
from imagery.detection.fast.network import FIRST_LAYERS, MAP_NAMES
from imagery.detection.lesson import Lesson
from imagery.detection.schedule import Budget, Stage, fit

BATCH = 6
CHIP_PIXELS = 160
STAGE = Stage({"": 1e-3, "backbone": 5e-4} | dict.fromkeys(FIRST_LAYERS, 0))
STATISTICS_MOMENTUM = 0.03
"""Low, so that neither a run of a few steps nor the last few batches sway the batch norms."""
HOUSE_M2 = 200
MAX_EMPHASIS = 3
FEW_BUILDINGS = 50
"""With no more, the result lies halfway back to the start. With four times as many, a quarter."""
CUTS_BY_STEPS = {1000: DEFAULT_MIN_CONFIDENCE, 6000: 0.7}
"""It grows surer of its mistakes too. The training ground has too few of them to set a cut by."""
SAVING_SECONDS = 3


def train(lesson: Lesson, folder: Path) -> Card:
    seconds = lesson.minutes * 60
    for_fitting = max(seconds - SAVING_SECONDS, seconds / 2)
    budget = Budget(for_fitting, lesson.report, lesson.checkpoints)
    start = Path(lesson.weights or SHIPPED)
    earlier, network = Card.read(start), weights.load(start, lesson.bands)
    for layer in network.modules():
        if isinstance(layer, nn.BatchNorm2d):
            layer.momentum = STATISTICS_MOMENTUM
    chips, metres_per_pixel = LocalChips(lesson.examples), lesson.examples[0].metres_per_pixel

    def loss_at(step: int) -> Tensor:
        pixels, labels = chips.batch(np.random.default_rng(step), BATCH, CHIP_PIXELS)
        return loss_on(network, pixels, np.stack([_targets(c, metres_per_pixel) for c in labels]))

    steps = fit(network, loss_at, [STAGE], budget)
    # What it knew of other towns makes up for the kinds of roof that a few examples lack.
    weights.blend(network, start, 0.5 / max(len(chips.buildings) / FEW_BUILDINGS, 1) ** 0.5)
    cut = np.interp(np.log(steps), np.log([*CUTS_BY_STEPS]), [*CUTS_BY_STEPS.values()])
    return Card(
        task=TASK,
        method=weights.METHOD,
        version=weights.save(network, folder),
        data=f"{steps:,} steps, starting from {earlier.version}.",
        credits=earlier.credits,
        inputs=list(lesson.bands),
        settings={
            "metres_per_pixel": metres_per_pixel,
            "maps": list(MAP_NAMES),
            "cut": round(float(cut), 2),
        },
    )


def _targets(labels: Labels, metres_per_pixel: float) -> Floats:
    """A shed is as much a building as a house is, so its few pixels and its rim count for more."""
    planes, roofs = targets(labels), labels.clip(GROUND)
    square_metres = np.bincount(roofs.ravel()).clip(1) * metres_per_pixel**2
    emphasis = np.sqrt(HOUSE_M2 / square_metres).clip(1, MAX_EMPHASIS).astype(np.float32)
    emphasis[GROUND] = 1
    planes[-1] *= cv2.dilate(emphasis[roofs], np.ones((7, 7), np.uint8))
    return planes
