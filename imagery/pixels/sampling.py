"""Draws the pixels to learn from, and deals them into folds by area or by patch."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from core.arrays import Floats, Integers, Mask
from core.errors import EavesError
from imagery.detection.examples import GROUND, UNKNOWN, Example, Labels
from imagery.rasters.grid import Pixels

FOLDS = 3
ROOF_SHARE = 0.35
# Yards and drives beside a roof are what it is most taken for, so they are drawn more often.
BESIDE_M = 4.0
BESIDE_WEIGHT = 3.0
HOUSE_M2 = 80.0
MIN_PIXELS_PER_KIND = 20
TOO_FEW = (
    f"The pixel classifiers need roofs and other ground in at least {FOLDS} separate places each. "
    "Draw more patches, or choose a larger area."
)


def deal(examples: Sequence[Example]) -> list[Labels]:
    """Each pixel's fold, or -1 if unknown. Known ground that is joined up stays in one fold."""
    dealt, turns = [], {False: 0, True: 0}
    for example in examples:
        count, parts = cv2.connectedComponents((example.labels != UNKNOWN).view(np.uint8))
        has_roof = np.bincount(parts.ravel(), example.labels.ravel() > GROUND, count) > 0
        folds = np.full(count, -1, np.int32)
        for part in range(1, count):
            folds[part] = turns[has_roof[part]] % FOLDS
            turns[has_roof[part]] += 1
        dealt.append(folds[parts])
    return dealt


@dataclass(frozen=True)
class Sample:
    """In random order."""

    values: Floats
    is_roof: Mask
    folds: Integers

    @classmethod
    def drawn(
        cls,
        examples: Sequence[Example],
        folds: Sequence[Labels],
        measure: Callable[[Pixels], Floats],
        count: int,
    ) -> Self:
        random, weights = np.random.default_rng(0), [*map(_weights, examples)]
        totals = np.sum([each.sum(axis=(1, 2)) for each in weights], axis=0)
        if not totals.all():
            raise EavesError(TOO_FEW)
        rates = count * np.array([1 - ROOF_SHARE, ROOF_SHARE]) / totals
        parts = []
        for example, dealt, weight in zip(examples, folds, weights, strict=True):
            # Few patches are drawn more than once, which keeps both kinds at their share.
            times = random.poisson(np.tensordot(rates, weight, 1))
            if len(at := np.repeat(np.arange(times.size), times.ravel())):
                rows = np.unravel_index(at, times.shape)
                parts.append((measure(example.pixels)[rows], example.labels[rows] > 0, dealt[rows]))
        columns = [np.concatenate(column) for column in zip(*parts, strict=True)]
        order = random.permutation(len(columns[0]))
        sample = cls(*(column[order] for column in columns))
        for fold in range(FOLDS):
            if (
                np.bincount(sample.is_roof[sample.folds != fold], minlength=2).min()
                < MIN_PIXELS_PER_KIND
            ):
                raise EavesError(TOO_FEW)
        return sample


def _weights(example: Example) -> Floats:
    """Two planes: for being drawn as ground, and as roof."""
    roof = example.labels > GROUND
    metres = (
        cv2.distanceTransform((~roof).view(np.uint8), cv2.DIST_L2, 3) * example.metres_per_pixel
    )
    ground = (example.labels == GROUND) * np.where(metres < BESIDE_M, BESIDE_WEIGHT, 1)
    # Or one hall would outweigh a street of houses.
    numbers = example.labels.clip(GROUND)
    m2 = np.bincount(numbers.ravel()) * example.metres_per_pixel**2
    return np.array([ground, roof / m2.clip(HOUSE_M2)[numbers] ** 0.7], np.float32)
