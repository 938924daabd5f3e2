"""Corrects a model's answers with the uses that a city has already recorded.

Small boosted trees start from the model's log-odds, and also see the recorded uses of a building's
neighbours. The city's blocks are dealt into folds, and each fold is left out of one set of trees.
A building with a recorded use is answered by the trees that never saw its block, so its answer is
a second opinion and not an echo, and those same answers decide whether the correction is kept.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import lightgbm
import numpy as np
from scipy.special import expit

from buildings.use.blocks import block_folds
from buildings.use.examples import SEED, enough_known, sample_known
from buildings.use.features import Features
from buildings.use.neighbours import NEIGHBOUR_COUNTS, known_mean
from buildings.use.trees import REPEATABLE
from core.arrays import Floats, Integers, Mask
from core.scores import macro_f1

FOLDS = 4
MAX_EXAMPLES_PER_USE = 2500
# This share of the examples sees no recorded use in its own block, like an unsurveyed district.
UNSURVEYED_SHARE = 0.4
# How fast a neighbour's vote fades with its difference in ln(area) plus that in ln(perimeter).
LIKENESS_SCALE = 0.3
ROWS_AT_ONCE = 100_000
SETTINGS = {
    "num_iterations": 60,
    "learning_rate": 0.12,
    "num_leaves": 15,
    "min_data_in_leaf": 10,
    "feature_fraction": 0.3,
    "lambda_l2": 5,
    "max_bin": 31,
    "num_threads": 1,  # the folds run side by side instead
}


@dataclass(frozen=True)
class Adaptation:
    log_odds: Floats
    score_before: float
    score_after: float
    """Macro-F1 on held-out blocks, half with and half without the uses recorded around them."""

    @property
    def helps(self) -> bool:
        return self.score_after > self.score_before


def adapt(features: Features, log_odds: Floats) -> Adaptation | None:
    """None if too few uses are recorded, or if they all lie in one block."""
    use = features.residential
    known = ~np.isnan(use)
    count = min(FOLDS, len(np.unique(features.blocks[known])))
    if count < 2 or not enough_known(use):
        return None
    fold = block_folds(features.blocks, use, count)
    random = np.random.default_rng(SEED)
    sample, weight = sample_known(use, MAX_EXAMPLES_PER_USE, random)
    unsurveyed = random.random(len(sample)) < UNSURVEYED_SHARE
    data = lightgbm.Dataset(
        _inputs(features, log_odds, sample, unsurveyed),
        use[sample],
        weight=np.sqrt(weight),
        init_score=log_odds[sample] + np.log(weight[0] / weight[-1]) / 2,
        params=REPEATABLE | SETTINGS,
    ).construct()
    parts = [
        data.subset(np.flatnonzero(fold[sample] != k).tolist()).construct() for k in range(count)
    ]

    with ThreadPoolExecutor() as pool:
        boosters = list(pool.map(lambda part: lightgbm.train(REPEATABLE | SETTINGS, part), parts))

    def corrected(rows: Integers, unsurveyed: bool) -> Floats:
        values = _inputs(features, log_odds, rows, np.full(len(rows), unsurveyed))
        answers = np.full((count, len(rows)), np.nan)
        for k, booster in enumerate(boosters):
            unseen = ~known[rows] | (fold[rows] == k)
            if unseen.any():
                answers[k, unseen] = booster.predict(values[unseen], raw_score=True)
        return log_odds[rows] + known_mean(answers)

    batches = np.array_split(np.arange(len(use)), len(use) // ROWS_AT_ONCE + 1)
    adapted = np.concatenate([corrected(rows, unsurveyed=False) for rows in batches])
    # The sample stands for every recorded building.
    times = np.diff(np.cumsum(weight).round(), prepend=0).astype(int)

    def score(answers: Floats) -> float:
        return macro_f1(np.repeat(use[sample] == 1, times), np.repeat(answers >= 0, times))

    after = (score(adapted[sample]) + score(corrected(sample, unsurveyed=True))) / 2
    return Adaptation(adapted, score(log_odds[sample]), after)


def _inputs(features: Features, log_odds: Floats, rows: Integers, unsurveyed: Mask) -> Floats:
    """The features of these rows, and what their neighbours record and are predicted to be."""
    near = features.neighbours[rows]
    expected = near.values(expit(log_odds))
    use = near.values(features.residential)
    use[unsurveyed & (near.values(features.blocks) == features.blocks[rows])] = np.nan
    sizes = (np.log(features.column(name)) for name in ("shape.area", "shape.perimeter"))
    likeness = np.exp(
        -sum(np.abs(size[rows] - near.values(size)) for size in sizes) / LIKENESS_SCALE
    )
    closeness = 1 / np.arange(1, len(use) + 1, dtype=np.float32)[:, None]

    columns = [log_odds[rows], known_mean(likeness * expected) / known_mean(likeness + 1e-6)]
    for count in NEIGHBOUR_COUNTS:
        columns += [known_mean(each[:count]) for each in (use, use - expected, expected)]
    for vote in (likeness, closeness, likeness * closeness):
        yes, no, surprise = (
            np.nansum(vote * each, axis=0) for each in (use, 1 - use, use - expected)
        )
        doubt = 0.02
        columns += [np.log((yes + doubt) / (no + doubt)), surprise / (yes + no + 5 * doubt)]
    return np.column_stack([features.values[rows], *columns]).astype(np.float32)
