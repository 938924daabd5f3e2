"""Gradient-boosted trees on all the features: the default method."""

from dataclasses import dataclass
from typing import ClassVar, Self

import lightgbm
import numpy as np

from buildings.use.examples import SEED
from buildings.use.features import Features
from core.arrays import Floats

# The same trees on every run, whatever the number of cores.
REPEATABLE = {
    "objective": "binary",
    "seed": SEED,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}


@dataclass(frozen=True)
class Trees:
    FILE_NAME: ClassVar[str] = "trees.txt"

    booster: lightgbm.Booster

    @classmethod
    def from_bytes(cls, weights: bytes) -> Self:
        return cls(lightgbm.Booster(model_str=weights.decode()))

    def to_bytes(self) -> bytes:
        return self.booster.model_to_string().encode()

    @property
    def inputs(self) -> list[str]:
        return self.booster.feature_name()

    def log_odds(self, features: Features) -> Floats:
        return np.asarray(self.booster.predict(features.select(self.inputs), raw_score=True))
