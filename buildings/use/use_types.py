"""The finer type of a building's use. It never decides the use, only which kind of it."""

from dataclasses import dataclass
from typing import ClassVar, Self

import lightgbm
import numpy as np

from buildings.labels import RESIDENTIAL, TYPES_OF_USE
from buildings.use.features import Features
from buildings.use.trees import raw_scores
from core.arrays import Integers

HOME_TYPES = len(TYPES_OF_USE[RESIDENTIAL])
"""They come first in `USE_TYPES`."""


@dataclass(frozen=True)
class TypeTrees:
    """Boosted trees with a score for each of `USE_TYPES`."""

    FILE_NAME: ClassVar[str] = "types.txt"

    booster: lightgbm.Booster

    @classmethod
    def from_bytes(cls, weights: bytes) -> Self:
        return cls(lightgbm.Booster(model_str=weights.decode()))

    def to_bytes(self) -> bytes:
        return self.booster.model_to_string().encode()

    def likeliest(self, features: Features) -> Integers:
        """Two rows of places in `USE_TYPES`: if each building is residential, and if it is not."""
        homes, others = np.hsplit(raw_scores(self.booster, features), [HOME_TYPES])
        return np.stack([homes.argmax(axis=1), others.argmax(axis=1) + HOME_TYPES])
