"""Fine-tunes a `fast` detector on a city's own imagery."""

from dataclasses import replace
from pathlib import Path

import numpy as np
from torch import Tensor

from core.cards import Card
from imagery.detection import segmenter
from imagery.detection.calibration import best_cut
from imagery.detection.detector import SHIPPED, TASK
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
CALIBRATION_SHARE = 0.02
SAVING_SECONDS = 3


def train(lesson: Lesson, folder: Path) -> Card:
    seconds = lesson.minutes * 60
    for_fitting = max(seconds * (1 - CALIBRATION_SHARE) - SAVING_SECONDS, seconds / 2)
    budget = Budget(for_fitting, lesson.report, lesson.checkpoints)
    start = Path(lesson.weights or SHIPPED)
    earlier, network = Card.read(start), weights.load(start, lesson.bands)
    chips = LocalChips(lesson.examples)

    def loss_at(step: int) -> Tensor:
        pixels, labels = chips.batch(np.random.default_rng(step), BATCH, CHIP_PIXELS)
        return loss_on(network, pixels, np.stack([targets(chip) for chip in labels]))

    steps = fit(network, loss_at, [STAGE], budget)
    card = Card(
        task=TASK,
        method=weights.METHOD,
        version=weights.save(network, folder),
        data=f"{steps:,} steps, starting from {earlier.version}.",
        credits=earlier.credits,
        inputs=list(lesson.bands),
        settings={"metres_per_pixel": lesson.examples[0].metres_per_pixel, "maps": list(MAP_NAMES)},
    )
    cut = best_cut(segmenter.load(folder, card), lesson.examples, seconds * CALIBRATION_SHARE)
    return replace(card, settings=card.settings | {"cut": cut})
