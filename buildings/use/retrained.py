"""The shipped trees, and more trees that correct them from one installation's known uses.

There is a set of the added trees for each fold of the ground, fitted without that fold, and it
answers for the buildings there. So no answer echoes a use that is known in the same block: it stays
a second opinion, adaptation can build on it, and it can be scored fairly at any later time.
"""

import json
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import ClassVar, Self

import lightgbm
import numpy as np

from buildings.use.adaptation import MAX_EXAMPLES_PER_USE
from buildings.use.features import Features
from buildings.use.paths import Paths
from buildings.use.trees import ROWS_AT_ONCE, Trees
from core.arrays import Floats, Integers
from core.ranges import batches

FOLD_MARK = b"\nnext_fold\n"


@dataclass(frozen=True)
class Retrained:
    FILE_NAME: ClassVar[str] = "retrained.txt"

    base: Trees
    added: list[lightgbm.Booster]
    """For each of `Features.ground_folds`."""
    known: Integers
    """How many other buildings, and how many homes, they were fitted to."""
    weight: float = 1.0
    """Of the added trees."""

    @classmethod
    def from_bytes(cls, weights: bytes) -> Self:
        base, known, *added = weights.split(FOLD_MARK)
        boosters = [lightgbm.Booster(model_str=each.decode()) for each in added]
        return cls(Trees.from_bytes(base), boosters, np.array(json.loads(known)))

    def to_bytes(self) -> bytes:
        added = (booster.model_to_string().encode() for booster in self.added)
        known = json.dumps(self.known.tolist()).encode()
        return FOLD_MARK.join([self.base.to_bytes(), known, *added])

    @property
    def inputs(self) -> list[str]:
        return self.added[0].feature_name()

    def before_adapting(self, features: Features) -> Self:
        """Weigh the added trees by how much of what they learnt adaptation cannot learn here.

        Uses that both learnt from would count twice, and the answers would overshoot.
        """
        here = np.minimum(count_uses(features), MAX_EXAMPLES_PER_USE)
        return replace(self, weight=1 - float(np.minimum(here / self.known, 1).mean()))

    def log_odds(self, features: Features) -> Floats:
        log_odds = self.base.log_odds(features)
        for fold, rows, values in self._batches(features):
            added = np.asarray(self.added[fold].predict(values, raw_score=True))
            log_odds[rows] += self.weight * added
        return log_odds

    def credits(self, features: Features) -> Floats:
        """How far each theme of `reasons` moved each building's log-odds from a common start."""
        credits, paths = self.base.credits(features), [*map(Paths, self.added)]
        for fold, rows, values in self._batches(features):
            credits[rows] += self.weight * paths[fold].credits(values)
        return credits

    def _batches(self, features: Features) -> Iterator[tuple[int, Integers, Floats]]:
        for fold in np.unique(features.ground_folds):
            members = np.flatnonzero(features.ground_folds == fold)
            for batch in batches(len(members), ROWS_AT_ONCE):
                yield fold, members[batch], features.select(self.inputs, members[batch])


def count_uses(features: Features) -> Integers:
    """How many buildings are known not to be homes, and how many are known to be."""
    return np.array([np.count_nonzero(features.residential == use) for use in (0, 1)])
