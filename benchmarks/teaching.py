"""How much the review queue teaches, beside picking at random and picking the least sure.

    python -m benchmarks.teaching MODEL_DIR EXTRACT...

The use model must not have been trained on the extracts. All their recorded uses are hidden. A
random half of them may be asked for, in batches, and the other half is scored.
"""

import sys
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np
from scipy.special import expit

from buildings.corrections.teaching import most_instructive
from buildings.formats.read import read_footprints
from buildings.records import Columns, read_records
from buildings.scenes import scenes
from buildings.use.features import Features, measure
from buildings.use.learning import Learning
from buildings.use.model import UseModel
from core.arrays import Floats, Integers
from core.polygons import centres_of
from core.scores import macro_f1
from eaves.terminal import print_table

BATCHES, BATCH_ANSWERS = 3, 50
SEEDS = 8

type Picker = Callable[..., Integers]


def _at_random(
    p: Floats, _: Floats, __: Floats, answered: Floats, count: int, random: np.random.Generator
) -> Integers:
    return random.permutation(np.flatnonzero(answered == 0))[:count]


def _least_sure(
    p: Floats, _: Floats, __: Floats, answered: Floats, count: int, random: np.random.Generator
) -> Integers:
    return np.argsort(abs(p - 0.5) + answered)[:count]


PICKERS: dict[str, Picker] = {
    "Random": _at_random,
    "Least sure": _least_sure,
    "Queue": most_instructive,
}


@dataclass(frozen=True)
class Trial:
    features: Features
    centres: Floats
    log_odds: Floats

    def scores(self, seed: int) -> list[float]:
        """Macro-F1 with no answers, and after those of each picker."""
        random, truth = np.random.default_rng(seed), self.features.residential
        pool, scored = np.array_split(random.permutation(np.flatnonzero(~np.isnan(truth))), 2)
        outcomes = [self.log_odds, *(self._taught(pick, pool, random) for pick in PICKERS.values())]
        return [macro_f1(truth[scored] == 1, log_odds[scored] >= 0) for log_odds in outcomes]

    def _taught(self, pick: Picker, pool: Integers, random: np.random.Generator) -> Floats:
        features, log_odds = self.features, self.log_odds
        known = np.full(len(log_odds), np.nan)
        for _ in range(BATCHES):
            columns = expit(log_odds), self.centres, features.column("shape.area"), ~np.isnan(known)
            asked = pool[pick(*(column[pool] for column in columns), BATCH_ANSWERS, random)]
            known[asked] = features.residential[asked]
            taught = replace(features, residential=known, corrected=~np.isnan(known))
            log_odds = Learning.of(taught, self.log_odds).log_odds
        return log_odds


def row(extract: Path, model: UseModel) -> list[str]:
    footprints = read_footprints(extract)
    records = read_records(footprints, Columns())
    _, scene = next(scenes(footprints.outlines, records, footprints.context))
    features = measure(scene)
    centres = np.empty((len(features.values), 2))
    centres[features.rows] = centres_of(scene.outlines)
    trial = Trial(features, centres, model.classifier.log_odds(features))
    scores = np.array([trial.scores(seed) for seed in range(SEEDS)])
    errors = scores.std(axis=0, ddof=1) / np.sqrt(SEEDS)
    return [extract.name, *map("{:.3f} ± {:.3f}".format, scores.mean(axis=0), errors, strict=True)]


if __name__ == "__main__":
    folder, *extracts = map(Path, sys.argv[1:])
    use_model = UseModel.load(folder)
    print_table(["Macro-F1", "No answers", *PICKERS], [row(each, use_model) for each in extracts])
