"""Score a use model by macro-F1, beside the trivial answer and the paper's recipe.

"Unseen city" hides all of a city's recorded uses. "Same city" hides those of a fifth of its 500 m
blocks at a time, and lets the model learn from the rest.

The shipped weights are scored as they are, unless they were trained on one of several inputs: then
models are trained afresh on the inputs, with cities held out.

--experiment repeats one of the paper's experiments on the inputs instead.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from buildings.use import evaluation
from buildings.use.evaluation import City, Scores
from buildings.use.fitting import fit_deepfm, fit_trees, fit_types
from buildings.use.model import SHIPPED, Classifier, UseModel
from buildings.use.training import was_trained_on
from buildings.use.use_types import TypeTrees
from core.errors import EavesError, train_extra
from eaves.terminal import say
from eaves.use_cities import add_city_arguments, print_scores, read_cities, read_cities_in_order

type Trials = Iterable[tuple[City, Classifier]]

SEEN_MARK = " (training data)"


def add_arguments(parser: ArgumentParser) -> None:
    add_city_arguments(parser)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--model", type=Path, metavar="DIR", help="score these weights as they are")
    choice.add_argument(
        "--retrain", action="store_true", help="train on the inputs, with cities held out"
    )
    choice.add_argument(
        "--experiment",
        choices=("baselines", "ablation", "transfer"),
        help="compare methods, add features step by step, or go from the first input to the rest",
    )


def run(args: Namespace) -> None:
    if args.experiment:
        _experiment(args)
        return
    model, paper = UseModel.load(args.model), UseModel.load(SHIPPED / "paper")
    cities = read_cities(args)
    seen = [city.name for city in cities if was_trained_on(model.card, city)]
    if args.retrain and len(cities) < 2:
        raise EavesError("Holding cities out takes at least two. Give more inputs.")
    if args.retrain or (seen and not args.model and len(cities) > 1):
        say("Training afresh with cities held out")
        trials: Trials = list(evaluation.trained_without(cities, fit_trees))
        _report(trials, evaluation.trained_without(cities, fit_deepfm), [])
        _report_types(
            trials, [types for _, types in evaluation.trained_without(cities, fit_types)], []
        )
        return
    if seen:
        say(f"{model.card.version} was trained on {', '.join(seen)}, so those scores flatter it.")
    # The paper's recipe gets no unseen-city score where its shipped weights have seen the city.
    rivals = [(city, paper.classifier) for city in cities if not was_trained_on(paper.card, city)]
    trials = [(city, model.classifier) for city in cities]
    _report(trials, rivals, seen)
    _report_types(trials, [model.types] * len(cities), seen)


def _experiment(args: Namespace) -> None:
    with train_extra():
        from buildings.use import experiments
    rows = {}
    for name, scores in getattr(experiments, args.experiment)(read_cities_in_order(args)):
        say(f"Scored {name}")
        rows[name] = scores
    print_scores(args.experiment, rows)


def _report_types(trials: Trials, type_trees: list[TypeTrees | None], seen: list[str]) -> None:
    rows = {
        city.name + SEEN_MARK * (city.name in seen): evaluation.type_scores(city, classifier, types)
        for (city, classifier), types in zip(trials, type_trees, strict=True)
        if types and (city.features.use_type >= 0).any()
    }
    if rows:
        print()
        print_scores("use type", evaluation.with_mean(rows))


def _report(trials: Trials, paper_trials: Trials, seen: list[str]) -> None:
    paper = {city.name: city.score(rival.log_odds(city.features)) for city, rival in paper_trials}
    unseen: dict[str, Scores] = {}
    same: dict[str, Scores] = {}
    for city, classifier in trials:
        say(f"Scoring {city.name}")
        row = city.name + SEEN_MARK * (city.name in seen)
        trivial = {"trivial": evaluation.trivial_score(city)}
        unseen[row] = trivial | {"paper": paper.get(city.name, np.nan)}
        unseen[row] |= evaluation.unseen_city_scores(city, classifier)
        # With too few uses to train on, the paper's recipe keeps its unseen-city score.
        local = evaluation.trained_without_block(city, fit_deepfm)
        same[row] = trivial | {
            "paper": unseen[row]["paper"] if local is None else city.score(local)
        }
        same[row] |= evaluation.same_city_scores(city, classifier)
    print_scores("unseen city", evaluation.with_mean(unseen))
    print()
    print_scores("same city", evaluation.with_mean(same))
