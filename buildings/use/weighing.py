"""Weighs the clues in a register's own columns, on top of the model's answers.

A ridge logistic regression takes the log-odds and each clue's class. As in `adaptation`, a building
with a recorded use is answered by weights that were fitted without its block.
"""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array, hstack
from scipy.special import expit

from buildings.clues import Clues
from buildings.use.adaptation import FOLDS
from buildings.use.blocks import block_folds
from buildings.use.examples import SEED, enough_known
from buildings.use.features import Features
from core.arrays import Floats, Integers, Mask, Texts
from core.scores import macro_f1

# A clue counts only if it is spread alike where the use is known and where it is not: at most this
# share of the buildings would have to change class. A second spelling of the use fails this, and so
# does a column that was left blank or zero along with it.
MAX_DRIFT_SHARE = 0.2
# A column that is seldom filled passes that anyway. So its rarer classes together must also be at
# least this share as common where the use is not known as where it is.
MIN_CARRY_OVER_SHARE = 1 / 3
MAX_EXAMPLES = 10_000
RIDGE = 1.0
NEWTON_STEPS, HALVINGS = 8, 5
SETTLED_WITHIN = 0.1
"""Twice what the next step would take off the loss."""
# Clues that lower the held-out log loss by less than this are noise.
MIN_GAIN_SHARE = 0.03


@dataclass(frozen=True)
class Weighing:
    log_odds: Floats
    kept_share: float
    """How much the model's own log-odds still count."""
    credits: Floats
    """How far each clue moved each building's log-odds, from where it leaves the usual one's."""
    clues: Clues

    def weightiest(self) -> tuple[Floats, Texts]:
        """For each building, the clue that most favours its answer: how much, and in words."""
        push = self.credits * np.where(self.log_odds >= 0, 1, -1)[:, None]
        rows, best = np.arange(len(push)), push.argmax(axis=1)
        words = np.concatenate(self.clues.words, dtype=object)
        return push[rows, best], words[_places(self.clues)[rows, best]]


def weigh(features: Features, log_odds: Floats) -> Weighing | None:
    """None unless the clues improve the answers on held-out blocks."""
    use, known = features.residential, ~np.isnan(features.residential)
    folds = block_folds(features.blocks, use, FOLDS)
    if not enough_known(use) or known.all() or len(np.unique(folds[known])) < 2:
        return None
    clues = _steady(features.clues, known)
    if not clues.words:
        return None
    sample = np.random.default_rng(SEED).permutation(np.flatnonzero(known))[:MAX_EXAMPLES]
    inputs = _inputs(clues[sample], log_odds[sample])
    others = (folds[sample] != fold for fold in range(FOLDS))
    fits = [_fit(inputs[rest], log_odds[sample[rest]], use[sample[rest]]) for rest in others]
    weights = np.array([*fits, np.mean(fits, axis=0)], dtype=np.float32)
    answers_by = np.where(known, folds, FOLDS)

    credits = weights[answers_by[:, None], 2 + _places(clues)]
    slope, constant = weights[answers_by, :2].T
    weighed = (1 + slope) * log_odds + constant + credits.sum(axis=1)
    if not _is_better(use[known] == 1, log_odds[known], weighed[known]):
        return None
    return Weighing(weighed, 1 + weights[-1, 0].item(), credits - credits.mean(axis=0), clues)


def _steady(clues: Clues, known: Mask) -> Clues:
    def is_steady(classes: Integers) -> bool:
        learnt, asked = (np.bincount(classes, rows) / rows.sum() for rows in (known, ~known))
        usual = learnt.argmax()
        carries_over = 1 - asked[usual] >= MIN_CARRY_OVER_SHARE * (1 - learnt[usual])
        return carries_over and np.abs(learnt - asked).sum() / 2 <= MAX_DRIFT_SHARE

    kept = [at for at, classes in enumerate(clues.classes.T) if is_steady(classes)]
    return Clues(clues.classes[:, kept], [clues.words[at] for at in kept])


def _places(clues: Clues) -> Integers:
    """The classes, numbered on from one clue to the next."""
    sizes = [len(words) for words in clues.words]
    return clues.classes + (np.cumsum(sizes) - sizes).astype(np.int16)


def _inputs(clues: Clues, log_odds: Floats) -> csr_array:
    """The log-odds, a constant, and a 1 for each class that the building is in."""
    places = _places(clues)
    rows = np.repeat(np.arange(len(places)), places.shape[1])
    shape = len(places), sum(map(len, clues.words))
    classes = csr_array((np.ones(places.size), (rows, places.ravel())), shape=shape)
    return hstack([np.column_stack([log_odds, np.ones(len(places))]), classes], format="csr")


def _fit(inputs: csr_array, start: Floats, use: Floats) -> Floats:
    """Newton's method, with the step halved until the loss falls."""

    def loss(weights: Floats) -> float:
        return _log_loss(use == 1, start + inputs @ weights) + RIDGE * float(weights @ weights) / 2

    weights = np.zeros(inputs.shape[1])
    for _ in range(NEWTON_STEPS):
        p = expit(start + inputs @ weights)
        curvature = (inputs.T @ (inputs * (p * (1 - p))[:, None])).toarray()
        slope = inputs.T @ (p - use) + RIDGE * weights
        step = np.linalg.solve(curvature + RIDGE * np.eye(len(weights)), slope)
        if slope @ step < SETTLED_WITHIN:
            break
        before = loss(weights)
        tries = (weights - step / 2**halved for halved in range(HALVINGS))
        weights = next((each for each in tries if loss(each) < before), weights)
    return weights


def _log_loss(residential: Mask, log_odds: Floats) -> float:
    return np.logaddexp(0, np.where(residential, -log_odds, log_odds)).sum()


def _is_better(residential: Mask, before: Floats, after: Floats) -> bool:
    gain = 1 - _log_loss(residential, after) / _log_loss(residential, before)
    score_before, score_after = (macro_f1(residential, each >= 0) for each in (before, after))
    return gain >= MIN_GAIN_SHARE and score_after > score_before
