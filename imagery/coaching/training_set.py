"""Chips of a city's imagery with its buildings marked, some of them held out for testing."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Literal, Self

import numpy as np

from core.arrays import Integers
from core.errors import EavesError
from imagery.detection.examples import GROUND, UNKNOWN, Example, Labels
from imagery.rasters.grid import Grid

type Suspicion = Literal["bare", "unlisted"]
"""A footprint on what looks like bare ground, or what looks like a roof with no footprint."""

MIN_BUILDINGS = 10
HELD_OUT_SHARE = 0.2
MAX_HELD_OUT_SHARE = 0.4
MAX_HELD_OUT_CHIPS = 60


@dataclass(frozen=True)
class Chip:
    example: Example
    """A building has the same label in every chip that shows a part of it."""
    held_out: bool = False
    grid: Grid | None = None
    """Where it lies, if that is known."""

    @property
    def buildings(self) -> Integers:
        labels = self.example.labels
        return np.unique(labels[labels > GROUND])


@dataclass(frozen=True)
class TrainingSet:
    chips: Sequence[Chip]
    bands: tuple[str, ...]
    suspects: Mapping[int, Suspicion] = field(default_factory=dict)
    """By label. Training learns nothing from them until someone decides."""
    offset_m: tuple[float, float] = (0, 0)
    """How far east and north the footprints were moved onto their roofs: the median."""
    from_patches: bool = False
    """If so, the labels are patches of roof and not whole buildings."""
    decided_cases: int = 0
    """How many of the reviewers' decisions are among the labels."""
    unsure_cases: int = 0
    """How many places in doubt are left aside."""

    @property
    def metres_per_pixel(self) -> float:
        return min(chip.example.metres_per_pixel for chip in self.chips)

    def count(self, held_out: bool) -> int:
        """The buildings on that ground, less the suspects."""
        left_out = self.suspects.keys() if held_out else self._unlearnt()
        return len(self._labels(held_out) - left_out)

    def decided(self, is_building: Mapping[int, bool]) -> Self:
        """Make each of these suspects a building or ground."""
        ground = [label for label, verdict in is_building.items() if not verdict]
        return replace(
            self,
            chips=[replace(c, example=_marked(c.example, ground, GROUND)) for c in self.chips],
            suspects={label: s for label, s in self.suspects.items() if label not in is_building},
        )

    def examples(self, bands: Sequence[str], metres_per_pixel: float) -> list[Example]:
        """What there is to learn from."""
        kept, unlearnt = [self.bands.index(band) for band in bands], list(self._unlearnt())
        examples = (
            _marked(chip.example, unlearnt, UNKNOWN).resampled(metres_per_pixel)
            for chip in self.chips
            if not chip.held_out
        )
        return [
            replace(
                each,
                pixels=np.atleast_3d(each.pixels).take(kept, axis=2),
                labels=_numbered(each.labels),
            )
            for each in examples
        ]

    def tests(self) -> list[Example]:
        """The held-out ground. Suspects stay as the register has them, to favour no model."""
        unlisted = [label for label, suspicion in self.suspects.items() if suspicion == "unlisted"]
        return [_marked(chip.example, unlisted, GROUND) for chip in self.chips if chip.held_out]

    def _labels(self, held_out: bool) -> set[int]:
        chips = (chip for chip in self.chips if chip.held_out == held_out)
        return {label for chip in chips for label in chip.buildings.tolist()}

    def _unlearnt(self) -> set[int]:
        """Also a building that reaches into the held-out ground."""
        return self._labels(held_out=True) | self.suspects.keys()


def hold_out(chips: Sequence[Chip], areas: Sequence[int]) -> list[Chip]:
    """Hold out about a fifth of the buildings, in whole areas, the lowest-numbered first."""
    counts = np.array([len(chip.buildings) for chip in chips])
    if counts.sum() < MIN_BUILDINGS:
        raise EavesError(
            f"Training needs at least {MIN_BUILDINGS} buildings on the imagery, and there are "
            f"{counts.sum()}. Choose a larger area, and check that both lie on the same ground."
        )
    shares, held = counts / counts.sum(), np.zeros(len(chips), bool)
    for area in np.unique(areas):
        if shares[held].sum() >= HELD_OUT_SHARE or held.sum() >= MAX_HELD_OUT_CHIPS:
            break
        more = held | np.equal(areas, area)
        held = more if shares[more].sum() <= MAX_HELD_OUT_SHARE else held
    if not shares[held].any():
        raise EavesError(
            "The buildings lie too close together to hold some out for testing. "
            "Choose a larger area."
        )
    return [
        replace(chip, held_out=bool(is_held)) for chip, is_held in zip(chips, held, strict=True)
    ]


def _marked(example: Example, labels: Sequence[int], mark: int) -> Example:
    return replace(example, labels=np.where(np.isin(example.labels, labels), mark, example.labels))


def _numbered(labels: Labels) -> Labels:
    """From 1 up, with none left out."""
    built, numbered = labels > GROUND, labels.copy()
    numbered[built] = np.unique(labels[built], return_inverse=True)[1] + 1
    return numbered
