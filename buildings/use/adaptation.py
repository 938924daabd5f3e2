"""Corrects a model's answers with the uses that a city has already recorded.

Small boosted trees start from the model's log-odds, and also see the recorded uses of a building's
neighbours. The city's blocks are dealt into folds, and each fold is left out of one set of trees.
A building with a recorded use is answered by the trees that never saw its block, so its answer is
a second opinion and not an echo, and those same answers decide whether the correction is kept.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import lightgbm
import numpy as np
from scipy.special import expit

from buildings.use.blocks import block_folds
from buildings.use.examples import SEED, enough_known, sample_known
from buildings.use.features import Features
from buildings.use.neighbours import LIKENESS_SCALE, NEIGHBOUR_COUNTS, known_mean
from buildings.use.paths import Paths
from buildings.use.reasons import FIRST_ANSWER, LOOKS_OF_NEIGHBOURS, THEMES, USES_OF_NEIGHBOURS
from buildings.use.trees import REPEATABLE, ROWS_AT_ONCE
from core.arrays import Floats, Integers, Mask
from core.ranges import batches
from core.scores import macro_f1
from core.threads import CORES

FOLDS = 4
MAX_EXAMPLES_PER_USE = 2500
# This share of the examples sees no recorded use in its own block, like an unsurveyed district.
UNSURVEYED_SHARE = 0.5
ROWS_FOR_BINS = 2000
# So that a few distant or unlike neighbours count for little.
PRIOR_VOTE = 0.02
SETTINGS = REPEATABLE | {
    "num_iterations": 60,
    "learning_rate": 0.18,
    "num_leaves": 15,
    "min_data_in_leaf": 5,
    "feature_fraction": 0.3,
    "lambda_l2": 5,
    "extra_trees": True,
    "max_bin": 31,
    "num_threads": 1,  # The folds run side by side instead.
}


@dataclass(frozen=True)
class Correction:
    features: Features
    log_odds: Floats
    """Before the correction."""
    folds: Integers
    boosters: dict[int, lightgbm.Booster]
    """For each fold, trees that were fitted without it."""

    def corrected(self, rows: Integers, unsurveyed: bool = False) -> Floats:
        def ask(fold: int, values: Floats) -> Floats:
            return np.asarray(self.boosters[fold].predict(values, raw_score=True, num_threads=1))

        return self.log_odds[rows] + sum(
            np.bincount(asked, answers * share, len(rows))
            for asked, share, answers in self._ask_each(rows, unsurveyed, ask)
        )

    def credits(self) -> Floats:
        """How far each theme of `reasons` moved the correction of each building."""
        paths = {fold: Paths(booster) for fold, booster in self.boosters.items()}
        credits = np.zeros((len(self.folds), len(THEMES)), dtype=np.float32)
        for rows in batches(len(credits), ROWS_AT_ONCE):
            each = self._ask_each(rows, False, lambda fold, values: paths[fold].credits(values))
            for asked, share, answers in each:
                credits[rows[asked]] += answers * share[:, None]
        return credits

    def _ask_each(
        self, rows: Integers, unsurveyed: bool, ask: Callable[[int, Floats], Floats]
    ) -> Iterator[tuple[Integers, Floats, Floats]]:
        """For each set of trees: which of the rows it answers, its share of them, its answers."""
        _, values = _inputs(self.features, self.log_odds, rows, np.full(len(rows), unsurveyed))
        folds = self.folds[rows]
        learnt_from = ~np.isnan(self.features.residential[rows]) & np.isin(folds, [*self.boosters])
        share = np.where(learnt_from, 1, 1 / len(self.boosters))
        for fold in self.boosters:
            if len(asked := np.flatnonzero(~learnt_from | (folds == fold))):
                yield asked, share[asked], ask(fold, values[asked])


@dataclass(frozen=True)
class Adaptation:
    correction: Correction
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
    correction = Correction(features, log_odds, folds, boosters)

    def score(answers: Floats) -> float:
        """Each of the sample counts as many times as the buildings that it stands for."""
        times = np.diff(np.cumsum(weight).round(), prepend=0).astype(int)
        return macro_f1(np.repeat(use[sample] == 1, times), np.repeat(answers >= 0, times))

    with ThreadPoolExecutor(CORES) as pool:
        unsurveyed = pool.submit(correction.corrected, sample, unsurveyed=True)
        parts = pool.map(correction.corrected, batches(len(use), ROWS_AT_ONCE))
        adapted = np.concatenate(list(parts))
    after = (score(adapted[sample]) + score(unsurveyed.result())) / 2
    return Adaptation(correction, adapted, score(log_odds[sample]), after)


def _fit(
    features: Features, log_odds: Floats, rows: Integers, weight: Floats, folds: Integers
) -> dict[int, lightgbm.Booster]:
    unsurveyed = np.random.default_rng(SEED).random(len(rows)) < UNSURVEYED_SHARE
    names, values = _inputs(features, log_odds, rows, unsurveyed)
    # Extra trees never split off a feature's last bin, so a row of NaN makes that the missing one.
    some = np.vstack([values[:: len(values) // ROWS_FOR_BINS + 1], np.full(len(names), np.nan)])
    bins = lightgbm.Dataset(some, feature_name=names, params=SETTINGS).construct()
    # Sampling thins out the commoner use. Weights make up for half of that, in log-odds, and an
    # offset for the rest, so that the rarer use is not drowned and probabilities stay true.
    start = log_odds[rows] + np.log(weight[0] / weight[-1]) / 2

    def without(fold: int) -> lightgbm.Booster:
        # Not `bins.subset`, with which LightGBM 4.7 can corrupt memory and crash.
        kept = folds != fold
        use = features.residential[rows[kept]]
        data = bins.create_valid(
            values[kept], use, np.sqrt(weight[kept]), init_score=start[kept], params=SETTINGS
        )
        return lightgbm.train(SETTINGS, data)

    left_out = np.unique(folds).tolist()
    with ThreadPoolExecutor() as pool:
        return dict(zip(left_out, pool.map(without, left_out), strict=True))


def _inputs(
    features: Features, log_odds: Floats, rows: Integers, unsurveyed: Mask
) -> tuple[list[str], Floats]:
    """The features of these rows, and what their neighbours record and are predicted to be."""
    near = features.neighbours[rows]
    expected = expit(near.values(log_odds))
    use = near.values(features.residential)
    use[unsurveyed & (near.values(features.blocks) == features.blocks[rows])] = np.nan
    surprise = use - expected
    likeness = np.exp(near.unlike / -LIKENESS_SCALE)
    closeness = 1 / np.arange(1, len(use) + 1, dtype=np.float32)[:, None]

    looks: list[Floats] = [known_mean(likeness * expected) / known_mean(likeness + 1e-6)]
    looks += [known_mean(expected[:count]) for count in NEIGHBOUR_COUNTS]
    uses = [known_mean(each[:count]) for count in NEIGHBOUR_COUNTS for each in (use, surprise)]
    for vote in (likeness, closeness, likeness * closeness):
        yes, no = (np.nansum(vote * each, axis=0) + PRIOR_VOTE for each in (use, 1 - use))
        uses += [np.log(yes / no), np.nansum(vote * surprise, axis=0) / (yes + no)]
    columns = {FIRST_ANSWER: log_odds[rows]}
    for name, group in ((LOOKS_OF_NEIGHBOURS, looks), (USES_OF_NEIGHBOURS, uses)):
        columns |= {f"{name}_{at}": column for at, column in enumerate(group)}
    values = np.column_stack(list(columns.values()))
    return [*features.names, *columns], np.hstack([features.values[rows], values], dtype=np.float32)
