"""Gradient-boosted trees: the default method.

The trees judge each building alone. Its answer is then pooled with those of its look-alike
neighbours, and the whole city's answers are drawn towards those of a usual city.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import ClassVar, Self

import lightgbm
import numpy as np

from buildings.use.examples import SEED
from buildings.use.features import MIN_CITY_BUILDINGS, Features
from buildings.use.paths import Paths
from buildings.use.reasons import LOOKS_OF_NEIGHBOURS, theme_of
from core.arrays import Floats
from core.ranges import batches

# The same trees on every run, whatever the number of cores.
REPEATABLE = {
    "objective": "binary",
    "seed": SEED,
    "deterministic": True,
    "force_col_wise": True,
    "verbosity": -1,
}
ROWS_AT_ONCE = 4000  # Few enough to stay in the processor's cache.
# Trees cannot tell that a row of 6 m2 sheds is too small to live in if they saw none like it.
SMALLEST_HOME_M2 = 30.0
LOG_ODDS_PER_HALVING = 2.0
OWN_VOTES = 3.0
# A city whose buildings all look unlike homes more likely has unfamiliar homes than none.
PULL_TO_USUAL = 0.25
MAX_PULL_LOG_ODDS = 0.75
USUAL_MARK = "\nusual_log_odds="


@dataclass(frozen=True)
class Trees:
    FILE_NAME: ClassVar[str] = "trees.txt"

    booster: lightgbm.Booster
    usual_log_odds: float = np.nan
    """The mean answer in the training cities. NaN pulls no city towards it."""

    @classmethod
    def from_bytes(cls, weights: bytes) -> Self:
        model, _, usual = weights.decode().partition(USUAL_MARK)
        return cls(lightgbm.Booster(model_str=model), float(usual or "nan"))

    def to_bytes(self) -> bytes:
        return f"{self.booster.model_to_string()}{USUAL_MARK}{self.usual_log_odds}\n".encode()

    @property
    def inputs(self) -> list[str]:
        return self.booster.feature_name()

    def log_odds(self, features: Features) -> Floats:
        own = raw_scores(self.booster, features) + too_small(features.column("shape.area"))
        pooled = features.neighbours.pooled(own, OWN_VOTES)
        if len(pooled) < MIN_CITY_BUILDINGS or np.isnan(self.usual_log_odds):
            return pooled
        pull = PULL_TO_USUAL * (self.usual_log_odds - pooled.mean())
        return pooled + np.clip(pull, -MAX_PULL_LOG_ODDS, MAX_PULL_LOG_ODDS)

    def credits(self, features: Features) -> Floats:
        """How far each theme of `reasons` moved each building's log-odds from a common start."""
        credits = np.vstack([*map(Paths(self.booster).credits, _inputs(self.booster, features))])
        credits[:, theme_of("shape.area")] += too_small(features.column("shape.area"))
        own = credits.sum(axis=1)
        credits[:, theme_of(LOOKS_OF_NEIGHBOURS)] = features.neighbours.pooled(own, OWN_VOTES) - own
        return credits


def raw_scores(booster: lightgbm.Booster, features: Features, threads: int = 0) -> Floats:
    """By default on every core."""
    parts = _inputs(booster, features)
    return np.concatenate([booster.predict(p, raw_score=True, num_threads=threads) for p in parts])


def _inputs(booster: lightgbm.Booster, features: Features) -> Iterator[Floats]:
    names = booster.feature_name()
    return (features.select(names, rows) for rows in batches(len(features.values), ROWS_AT_ONCE))


def too_small(area_m2: Floats) -> Floats:
    """The log-odds that the trees start from."""
    return LOG_ODDS_PER_HALVING * np.minimum(np.log2(area_m2 / SMALLEST_HOME_M2), 0)
