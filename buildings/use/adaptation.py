"""Corrects a model's answers with the uses that a city has already recorded.

Small boosted trees start from the model's log-odds, and also see the recorded uses of a building's
neighbours. The city's blocks are dealt into folds, and each fold is left out of one set of trees.
A building with a recorded use is answered by the trees that never saw its block, so its answer is
a second opinion and not an echo, and those same answers decide whether the correction is kept.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import partial

import lightgbm
import numpy as np
from scipy.special import expit

from buildings.use.blocks import block_folds
from buildings.use.examples import SEED, enough_known, sample_known
from buildings.use.features import Features
from buildings.use.neighbours import NEIGHBOUR_COUNTS, known_mean
from buildings.use.trees import REPEATABLE
from core.arrays import Floats, Integers, Mask
from core.ranges import batches
from core.scores import macro_f1
from core.threads import CORES

FOLDS = 4
MAX_EXAMPLES_PER_USE = 2500
# This share of the examples sees no recorded use in its own block, like an unsurveyed district.
UNSURVEYED_SHARE = 0.4
# How fast a neighbour's vote fades with its difference in ln(area) plus that in ln(perimeter).
LIKENESS_SCALE = 0.3
ROWS_AT_ONCE = 4000  # Few enough to stay in the processor's cache.
# So that a few distant or unlike neighbours count for little.
PRIOR_VOTE = 0.02
SETTINGS = REPEATABLE | {
    "num_iterations": 60,
    "learning_rate": 0.12,
    "num_leaves": 15,
    "min_data_in_leaf": 10,
    "feature_fraction": 0.3,
    "lambda_l2": 5,
    "max_bin": 31,
    "num_threads": 1,  # The folds run side by side instead.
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
    sample, weight = sample_known(use, MAX_EXAMPLES_PER_USE, np.random.default_rng(SEED))
    folds = block_folds(features.blocks, use, FOLDS)
    if not enough_known(use) or len(set(folds[sample])) < 2:
        return None
    boosters = _fit(features, log_odds, sample, weight, folds[sample])
    learnt_from = ~np.isnan(use) & np.isin(folds, list(boosters))

    def corrected(rows: Integers, unsurveyed: bool = False) -> Floats:
        values = _inputs(features, log_odds, rows, np.full(len(rows), unsurveyed))
        answers = np.full((len(boosters), len(rows)), np.nan)
        for answer, (fold, booster) in zip(answers, boosters.items(), strict=True):
            if (unseen := ~learnt_from[rows] | (folds[rows] == fold)).any():
                answer[unseen] = booster.predict(values[unseen], raw_score=True, num_threads=1)
        return log_odds[rows] + known_mean(answers)

    def score(answers: Floats) -> float:
        """Each of the sample counts as many times as the buildings that it stands for."""
        times = np.diff(np.cumsum(weight).round(), prepend=0).astype(int)
        return macro_f1(np.repeat(use[sample] == 1, times), np.repeat(answers >= 0, times))

    with ThreadPoolExecutor(CORES) as pool:
        unsurveyed = pool.submit(corrected, sample, unsurveyed=True)
        adapted = np.concatenate(list(pool.map(corrected, batches(len(use), ROWS_AT_ONCE))))
    after = (score(adapted[sample]) + score(unsurveyed.result())) / 2
    return Adaptation(adapted, score(log_odds[sample]), after)


def _fit(
    features: Features, log_odds: Floats, rows: Integers, weight: Floats, folds: Integers
) -> dict[int, lightgbm.Booster]:
    """For each fold, trees that were fitted without it."""
    unsurveyed = np.random.default_rng(SEED).random(len(rows)) < UNSURVEYED_SHARE
    # Sampling thins out the commoner use. Weights make up for half of that, in log-odds, and an
    # offset for the rest, so that the rarer use is not drowned and probabilities stay true.
    data = lightgbm.Dataset(
        _inputs(features, log_odds, rows, unsurveyed),
        features.residential[rows],
        weight=np.sqrt(weight),
        init_score=log_odds[rows] + np.log(weight[0] / weight[-1]) / 2,
        params=SETTINGS,
    )
    parts = {k: data.subset(np.flatnonzero(folds != k).tolist()).construct() for k in set(folds)}
    with ThreadPoolExecutor() as pool:
        return dict(
            zip(parts, pool.map(partial(lightgbm.train, SETTINGS), parts.values()), strict=True)
        )


def _inputs(features: Features, log_odds: Floats, rows: Integers, unsurveyed: Mask) -> Floats:
    """The features of these rows, and what their neighbours record and are predicted to be."""
    near = features.neighbours[rows]
    expected = expit(near.values(log_odds))
    use = near.values(features.residential)
    use[unsurveyed & (near.values(features.blocks) == features.blocks[rows])] = np.nan
    surprise = use - expected
    sizes = (features.column(name) for name in ("shape.area", "shape.perimeter"))
    unlike = sum(np.abs(np.log(size[rows]) - np.log(near.values(size))) for size in sizes)
    likeness = np.exp(-unlike / LIKENESS_SCALE)
    closeness = 1 / np.arange(1, len(use) + 1, dtype=np.float32)[:, None]

    columns = [log_odds[rows], known_mean(likeness * expected) / known_mean(likeness + 1e-6)]
    for count in NEIGHBOUR_COUNTS:
        columns += [known_mean(each[:count]) for each in (use, surprise, expected)]
    for vote in (likeness, closeness, likeness * closeness):
        yes, no = (np.nansum(vote * each, axis=0) + PRIOR_VOTE for each in (use, 1 - use))
        columns += [np.log(yes / no), np.nansum(vote * surprise, axis=0) / (yes + no)]
    return np.hstack([features.values[rows], np.column_stack(columns)], dtype=np.float32)
