"""Cuts chips from one city's imagery. They keep its look, which is what there is to learn."""

from collections.abc import Sequence

import numpy as np
from numpy.random import Generator
from scipy.ndimage import find_objects

from imagery.detection.examples import Example, Labels
from imagery.detection.fast.chips import cut
from imagery.detection.fast.looks import reexpose
from imagery.rasters.grid import Pixels

AT_BUILDING_SHARE = 0.7
"""The other chips lie anywhere, so that fields and car parks are learned too."""
UPRIGHT_SHARE = 0.75
"""Shadows fall and walls lean one way in a flight, which tells much about where a roof ends."""
SCALE_SPREAD = 0.12


class LocalChips:
    def __init__(self, examples: Sequence[Example]) -> None:
        self.examples = examples
        areas = np.array([example.square_metres for example in examples])
        self.odds = areas / areas.sum()
        self.buildings = [
            (example, np.array([span.start + span.stop for span in reversed(box)]) / 2)
            for example in examples
            for box in filter(None, find_objects(example.labels))
        ]

    def batch(self, rng: Generator, count: int, side: int) -> tuple[Pixels, list[Labels]]:
        chips = [self._chip(rng, side) for _ in range(count)]
        pixels = np.stack([reexpose(rng, chip.pixels) for chip in chips])
        return pixels, [chip.labels for chip in chips]

    def _chip(self, rng: Generator, side: int) -> Example:
        if self.buildings and rng.random() < AT_BUILDING_SHARE:
            example, centre = self.buildings[rng.integers(len(self.buildings))]
            near = centre + side * rng.uniform(-0.4, 0.4, 2)
        else:
            example, near = self.examples[rng.choice(len(self.odds), p=self.odds)], None
        scale = float(np.exp(rng.normal(0, SCALE_SPREAD)))
        upright = rng.random() < UPRIGHT_SHARE
        return cut(rng, example, side, example.metres_per_pixel * scale, near, upright=upright)
