"""The finer type of a building's use. It never decides the use, only which kind of it."""

from dataclasses import dataclass
from typing import ClassVar, Self

import lightgbm
import numpy as np

from buildings.labels import RESIDENTIAL, TYPES_OF_USE, USE_TYPES
from buildings.use.examples import BALANCE, SEED
from buildings.use.features import Features
from buildings.use.trees import REPEATABLE, ROWS_AT_ONCE, raw_scores
from core.arrays import Floats, Integers
from core.ranges import batches

HOME_TYPES = len(TYPES_OF_USE[RESIDENTIAL])
"""They come first in `USE_TYPES`."""

MIN_KNOWN_TYPES = 20
MAX_EXAMPLES_PER_USE = 1500
# The score that keeps the types of the other use out of an example's choice.
RULED_OUT = -20.0
# As in adaptation, which runs beside this. LightGBM has one count for the whole process, and
# crashes if another thread changes it in the middle of a call.
THREADS = 1
LOCAL_SETTINGS = REPEATABLE | {
    "objective": "multiclass",
    "num_class": len(USE_TYPES),
    "num_iterations": 12,
    "learning_rate": 0.3,
    "num_leaves": 8,
    "min_data_in_leaf": 5,
    "feature_fraction": 0.3,
    "lambda_l2": 5,
    "extra_trees": True,
    "max_bin": 31,
    "num_threads": THREADS,
}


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
        """Two rows of places in `USE_TYPES`: if each building is residential, and if it is not.

        Where the city records enough types, a few more trees learn from those.
        """
        scores = raw_scores(self.booster, features, THREADS)
        if np.count_nonzero(features.use_type >= 0) >= MIN_KNOWN_TYPES:
            local = _fit_locally(features, scores)
            for rows in batches(len(scores), ROWS_AT_ONCE):
                values = _inputs(features, scores, rows)
                scores[rows] += local.predict(values, raw_score=True, num_threads=THREADS)
        return _best_of_each_use(scores)


def _best_of_each_use(scores: Floats) -> Integers:
    homes, others = np.hsplit(scores, [HOME_TYPES])
    return np.stack([homes.argmax(axis=1), others.argmax(axis=1) + HOME_TYPES])


def _fit_locally(features: Features, scores: Floats) -> lightgbm.Booster:
    """Buildings with a use but no type stand for the first answer, up to as many as have a type.

    A register that names its flats and calls all else residential would otherwise have no houses.
    """
    order = np.random.default_rng(SEED).permutation(len(scores))
    drawn = []
    for use in (0, 1):
        known = order[features.residential[order] == use]
        has_type = features.use_type[known] >= 0
        typed = known[has_type][:MAX_EXAMPLES_PER_USE]
        untyped = known[~has_type]
        drawn += [
            typed,
            untyped[: len(typed) * len(untyped) // max(has_type.sum(), len(untyped), 1)],
        ]
    rows = np.concatenate(drawn)
    is_home, recorded = features.residential[rows] == 1, features.use_type[rows]
    use_type = np.where(
        recorded >= 0, recorded, np.where(is_home, *_best_of_each_use(scores[rows]))
    )
    weight = np.bincount(use_type)[use_type] ** -BALANCE
    possible = is_home[:, None] == (np.arange(len(USE_TYPES)) < HOME_TYPES)
    data = lightgbm.Dataset(
        _inputs(features, scores, rows),
        use_type,
        weight=weight / weight.mean(),
        init_score=np.where(possible, scores[rows], RULED_OUT),
    )
    return lightgbm.train(LOCAL_SETTINGS, data)


def _inputs(features: Features, scores: Floats, rows: Integers) -> Floats:
    return np.hstack([features.values[rows], scores[rows]], dtype=np.float32)
