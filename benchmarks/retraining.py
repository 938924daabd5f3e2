"""What retraining gives a city, by a stricter test than the Models page can afford.

    python -m benchmarks.retraining CITY... [--model DIR] [--use-column C --residential V]

A fifth of the blocks at a time is hidden from retraining and from adaptation alike. For a city
that the shipped trees have seen, `--model` must name trees that have not.
"""

import time
from argparse import ArgumentParser
from collections import defaultdict
from dataclasses import replace
from pathlib import Path

import numpy as np

from buildings.clues import Clues
from buildings.retraining.lessons import Lesson
from buildings.retraining.scoring import compare
from buildings.retraining.training import retrain
from buildings.use.blocks import block_folds
from buildings.use.evaluation import FOLDS, City, Scores
from buildings.use.features import OPTIONAL_LAYERS, Features
from buildings.use.learning import Learning
from buildings.use.model import UseModel, before_adapting
from core.arrays import Floats
from eaves.use_cities import add_city_arguments, print_scores, read_cities

FEW_USES = 50
PLANTED_SHARE = 0.02


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    add_city_arguments(parser)
    parser.add_argument("--model", type=Path, help="the trees to start from")
    args = parser.parse_args()
    base = UseModel.load(args.model)
    for city in read_cities(args):
        features = replace(city.features, clues=Clues.none(len(city.known)))
        print_scores(city.name, _held_out(replace(city, features=features), base))
        print_scores("", {"planted errors found": _planted(features, base)})
        lessons, start = [Lesson(city.name, features)], time.process_time()
        for trial in compare(retrain(base, lessons), base, lessons).trials:
            print(f"The page: {trial.title}", trial.current.score, trial.candidate.score)
        print(f"{time.process_time() - start:.1f} s of CPU to retrain and test\n")


def _held_out(city: City, base: UseModel) -> dict[str, Scores]:
    use, random = city.features.residential, np.random.default_rng(0)
    folds = block_folds(city.features.blocks, use, FOLDS)
    answers: dict[tuple[str, str], Floats] = defaultdict(lambda: np.empty(len(use)))
    for fold in np.unique(folds):
        hidden = folds == fold
        rest = replace(city.features, residential=np.where(hidden, np.nan, use))
        few = np.full(len(use), np.nan)
        for known in (0, 1):  # Half of each, since fewer than ten of either would be refused.
            few[random.permutation(np.flatnonzero(rest.residential == known))[: FEW_USES // 2]] = (
                known
            )
        models = {
            "before": base,
            "retrained": retrain(base, [Lesson("", rest)]),
            f"on {FEW_USES} uses": retrain(base, [Lesson("", replace(rest, residential=few))]),
        }
        for name, model in models.items():
            ways = {
                "alone": model.classifier.log_odds(rest),
                "outlines only": model.classifier.log_odds(rest.without(OPTIONAL_LAYERS)),
                "adapted": _adapted(model, rest),
            }
            for way, log_odds in ways.items():
                answers[name, way][hidden] = log_odds[hidden]
    rows: dict[str, Scores] = defaultdict(dict)
    for (name, way), log_odds in answers.items():
        rows[name] |= {way: city.score(log_odds), f"ECE {way}": city.calibration_error(log_odds)}
    return rows


def _adapted(model: UseModel, features: Features) -> Floats:
    log_odds = before_adapting(model.classifier, features).log_odds(features)
    return Learning.of(features, log_odds).log_odds


def _planted(features: Features, base: UseModel) -> Scores:
    """Turn some uses round. What share of them is among twice as many most doubted uses?"""
    known = np.flatnonzero(~np.isnan(features.residential))
    planted = np.random.default_rng(0).permutation(known)[: round(PLANTED_SHARE * len(known))]
    use = features.residential.copy()
    use[planted] = 1 - use[planted]
    spoilt, found = replace(features, residential=use), {}
    for name, model in {"before": base, "retrained": retrain(base, [Lesson("", spoilt)])}.items():
        log_odds = _adapted(model, spoilt)
        doubted = known[np.argsort((log_odds * (2 * use - 1))[known])[: 2 * len(planted)]]
        found[name] = float(np.isin(planted, doubted).mean())
    return found


if __name__ == "__main__":
    main()
