"""Trains a use model, and writes on its card how it scores where it has not learnt."""

from collections.abc import Sequence
from typing import Any

from buildings.use.evaluation import (
    City,
    Scores,
    trained_without,
    trained_without_block,
    trivial_score,
    unseen_city_scores,
    with_mean,
)
from buildings.use.examples import enough_known
from buildings.use.fitting import FITS, Fit, fit_types
from buildings.use.model import TASK, TRAINING_FILES, TYPES_SHA256, UseModel, digest
from core.cards import Card
from core.progress import Progress, silent


def train(
    cities: Sequence[City], method: str, command: str, progress: Progress = silent
) -> UseModel:
    progress(0.0, "Training")
    classifier = FITS[method]([city.features for city in cities])
    progress(0.2, "Scoring on held-out places")
    scores = _held_out_scores(cities, FITS[method])
    sha256 = digest(classifier.to_bytes())
    settings = {"sha256": sha256, TRAINING_FILES: {city.name: city.sha256 for city in cities}}
    if types := fit_types([city.features for city in cities]):
        settings[TYPES_SHA256] = digest(types.to_bytes())
    known = sum(city.known.sum() for city in cities)
    card = Card(
        task=TASK,
        method=method,
        version=f"use-{method}-{sha256[:8]}",
        data=f"{known:,} recorded uses in {', '.join(city.name for city in cities)}",
        credits=sorted({city.credit for city in cities} - {""}),
        inputs=classifier.inputs,
        scores=scores,
        command=command,
        settings=settings,
    )
    return UseModel(card, classifier, types)


def was_trained_on(card: Card, city: City) -> bool:
    files = card.settings[TRAINING_FILES]
    return city.name in files or city.sha256 in files.values()


def _held_out_scores(cities: Sequence[City], fit: Fit) -> dict[str, Any]:
    """Hold out whole cities if two can be trained on alone, and otherwise blocks of each."""
    scores: dict[str, Scores] = {}
    usable = [city for city in cities if enough_known(city.features.residential)]
    if len(usable) > 1:
        title = "unseen city"
        for city, classifier in trained_without(usable, fit):
            scores[city.name] = unseen_city_scores(city, classifier) | {
                "trivial": trivial_score(city)
            }
    else:
        title = "same city"
        for city in usable:
            if (log_odds := trained_without_block(city, fit)) is not None:
                scores[city.name] = {
                    "macro-F1": city.score(log_odds),
                    "trivial": trivial_score(city),
                }
    if not scores:
        return {}
    rows = with_mean(scores)
    return {title: {row: {k: round(v, 3) for k, v in each.items()} for row, each in rows.items()}}
