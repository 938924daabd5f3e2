"""Score a use model by macro-F1, beside the trivial answer and the paper's recipe.

"Unseen city" hides all of a city's recorded uses. "Same city" hides those of a fifth of its 500 m
blocks at a time, and lets the model learn from the rest.

The shipped weights are scored as they are, unless they were trained on one of several inputs: then
models are trained afresh on the inputs, with cities held out.
"""

from argparse import ArgumentParser, Namespace
from collections.abc import Iterable
from pathlib import Path

import numpy as np

from buildings.use import evaluation
from buildings.use.evaluation import City, Scores
from buildings.use.fitting import fit_deepfm, fit_trees
from buildings.use.model import SHIPPED, Classifier, UseModel
from buildings.use.training import was_trained_on
from core.errors import EavesError
from eaves.terminal import say
from eaves.use_cities import add_city_arguments, print_scores, read_cities

type Trials = Iterable[tuple[City, Classifier]]

SEEN_MARK = " (training data)"


def add_arguments(parser: ArgumentParser) -> None:
    add_city_arguments(parser)
    choice = parser.add_mutually_exclusive_group()
    choice.add_argument("--model", type=Path, metavar="DIR", help="score these weights as they are")
    choice.add_argument(
        "--retrain", action="store_true", help="train on the inputs, with cities held out"
    )


def run(args: Namespace) -> None:
    model, paper = UseModel.load(args.model), UseModel.load(SHIPPED / "paper")
    cities = read_cities(args)
    seen = [city.name for city in cities if was_trained_on(model.card, city)]
    if args.retrain and len(cities) < 2:
        raise EavesError("Holding cities out takes at least two. Give more inputs.")
    if args.retrain or (seen and not args.model and len(cities) > 1):
        say("Training afresh with cities held out")
        _report(
            evaluation.trained_without(cities, fit_trees),
            evaluation.trained_without(cities, fit_deepfm),
            [],
        )
        return
    if seen:
        say(f"{model.card.version} was trained on {', '.join(seen)}, so those scores flatter it.")
    # The paper's recipe gets no unseen-city score where its shipped weights have seen the city.
    rivals = [(city, paper.classifier) for city in cities if not was_trained_on(paper.card, city)]
    _report([(city, model.classifier) for city in cities], rivals, seen)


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
