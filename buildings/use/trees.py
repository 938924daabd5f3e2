"""Gradient-boosted trees on all the features: the default method."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import ClassVar, Self

import lightgbm
import numpy as np

from buildings.use.examples import SEED, draw_examples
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
SETTINGS = {
    "num_iterations": 250,
    "learning_rate": 0.07,
    "num_leaves": 31,
    "min_data_in_leaf": 40,
    "feature_fraction": 0.3,
    "lambda_l2": 20,
    "max_bin": 63,
}


@dataclass(frozen=True)
class Trees:
    FILE_NAME: ClassVar[str] = "trees.txt"

    booster: lightgbm.Booster

    @classmethod
    def fit(cls, cities: Sequence[Features]) -> Self:
        examples = draw_examples(cities, cities[0].names)
        data = lightgbm.Dataset(
            examples.values,
            examples.residential,
            weight=examples.weight,
            feature_name=examples.names,
        )
        return cls(lightgbm.train(REPEATABLE | SETTINGS, data))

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
