"""Fits the trees that retraining adds to the shipped ones."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor

import lightgbm
import numpy as np

from buildings.use.blocks import GROUND_FOLDS
from buildings.use.examples import MAX_EXAMPLES_PER_USE, SEED, sample_known
from buildings.use.features import OPTIONAL_LAYERS, Features
from buildings.use.learning import anchored
from buildings.use.retrained import Retrained, count_uses
from buildings.use.trees import REPEATABLE, Trees
from core.arrays import Floats, Integers
from core.progress import Progress, silent
from core.threads import CORES

SETTINGS = REPEATABLE | {
    "learning_rate": 0.1,
    "num_leaves": 15,
    "min_data_in_leaf": 10,
    "feature_fraction": 0.25,
    "lambda_l2": 20,
    "max_bin": 63,
    "extra_trees": True,
    "num_threads": 1,  # The folds run side by side instead.
}
# Few known uses earn few trees, and so cannot move the answers far.
USES_PER_TREE = 3
MAX_TREES = 300
# Other layers may have no attributes, no context, or too few buildings to compare each with.
MISSING_LAYERS = (("record", "city"), OPTIONAL_LAYERS, ("neighbours", "city"))
MISSING_SHARE = 0.2


def fit(base: Trees, cities: Sequence[Features], progress: Progress = silent) -> Retrained:
    parts = [part for city in cities for part in _examples(base, city)]
    values, use, weight, start, folds = map(np.concatenate, zip(*parts, strict=True))
    known = np.sum([*map(count_uses, cities)], axis=0)
    trees = min(int(known.sum()) // USES_PER_TREE, MAX_TREES)

    def without(fold: int) -> lightgbm.Booster:
        kept = folds != fold
        data = lightgbm.Dataset(
            values[kept],
            use[kept],
            weight=weight[kept],
            init_score=start[kept],
            feature_name=cities[0].names,
        )
        return lightgbm.train(SETTINGS, data, trees)

    added: list[lightgbm.Booster] = []
    with ThreadPoolExecutor(CORES) as pool:
        for booster in pool.map(without, range(GROUND_FOLDS)):
            added.append(booster)
            progress(len(added) / GROUND_FOLDS, f"Learning from {known.sum():,} known uses")
    return Retrained(base, added, known)


def _examples(base: Trees, city: Features) -> Iterator[tuple[Floats | Integers, ...]]:
    """Values, uses, weights, the base's log-odds and folds: as they are, then with some hidden."""
    city = anchored(city, base.log_odds(city))
    rows, weight = sample_known(city.residential, MAX_EXAMPLES_PER_USE, np.random.default_rng(SEED))
    # In the order of the ground, so that one fold's uses do not shuffle the examples of another.
    rows, weight = np.sort(rows), weight[np.argsort(rows)]
    random = np.random.default_rng(SEED)
    for layers in ((), *MISSING_LAYERS):
        seen = city.without(layers) if layers else city
        drawn = random.random(len(city.values))[rows] < (MISSING_SHARE if layers else 1)
        at, start = rows[drawn], base.log_odds(seen)
        yield seen.values[at], city.residential[at], weight[drawn], start[at], city.ground_folds[at]
