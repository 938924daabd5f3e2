"""From labelled tiles to a folder that holds a detector."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import torch

from core.cards import Card
from core.errors import EavesError
from core.progress import Progress
from imagery.detection.detector import TASK
from imagery.detection.examples import Example
from imagery.detection.fast import weights
from imagery.detection.fast.chips import Chips
from imagery.detection.fast.loss import loss_on
from imagery.detection.fast.network import BACKBONE, FIRST_LAYERS, MAP_NAMES, Network
from imagery.detection.lesson import Step
from imagery.detection.schedule import Budget, Stage, fit

CHIP_METRES_PER_PIXEL = 0.4
METRES_PER_PIXEL = 0.35
"""It finds more when it is shown roofs a little larger than most of those it learned from."""
RENDERED_SHARE = 0.55
BATCH = 8
CHIP_PIXELS = 224
STAGE = Stage({"": 2e-3, "backbone": 6e-4} | dict.fromkeys(FIRST_LAYERS, 0))
"""The backbone learns slowly, so that what it knows from ImageNet lasts."""


def train(
    examples: Sequence[Example],
    folder: Path,
    *,
    minutes: float,
    start: Path | None,
    average: bool,
    credits: Sequence[str],
    command: str,
    progress: Progress,
) -> Card:
    """Train from the detector in `start`, or else from the backbone's ImageNet weights."""
    torch.manual_seed(0)
    network = weights.load(start) if start else _pretrained()
    # Going on from a detector must not show it the same chips again.
    rng = np.random.default_rng(list(Card.read(start).version.encode()) if start else 0)
    chips = Chips(rng, examples, CHIP_METRES_PER_PIXEL, RENDERED_SHARE)

    def report(step: Step) -> None:
        progress(min(step.seconds / budget.seconds, 1), f"Loss {step.loss:.3f}")

    budget = Budget(minutes * 60, report)
    steps = fit(
        network, lambda _: loss_on(network, *chips.batch(BATCH, CHIP_PIXELS)), [STAGE], budget
    )
    if start and average:
        # Halfway between two stages of one training, a network does better in new places.
        weights.blend(network, start, 0.5)

    earlier = Card.read(start) if start else None
    places = ", ".join(sorted({example.place for example in examples}))
    card = Card(
        task=TASK,
        method=weights.METHOD,
        version=weights.save(network, folder),
        data=(
            f"{steps:,} steps on {len(examples)} tiles of {places}, and on rendered towns, "
            f"starting from {earlier.version if earlier else f'timm/{BACKBONE}'}."
        ),
        credits=list(dict.fromkeys([*(earlier.credits if earlier else ()), *credits])),
        inputs=["red", "green", "blue"],
        scores={},
        command=command,
        settings={"metres_per_pixel": METRES_PER_PIXEL, "maps": list(MAP_NAMES)},
    )
    card.write(folder)
    return card


def _pretrained() -> Network:
    try:
        return Network(pretrained=True)
    except OSError as error:
        raise EavesError(
            f"Cannot download the backbone timm/{BACKBONE}. "
            "Go online, or start from a detector's folder with --weights."
        ) from error
