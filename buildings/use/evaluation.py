"""Scores a use model on cities, and on blocks of a city, that it has not learnt from."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
from scipy.special import expit

from buildings.clues import Clues
from buildings.use.blocks import block_folds
from buildings.use.examples import SEED, enough_known
from buildings.use.features import OPTIONAL_LAYERS, Features
from buildings.use.learning import Learning
from buildings.use.model import Classifier, before_adapting
from buildings.use.use_types import TypeTrees
from core.arrays import Floats, Integers, Mask
from core.scores import calibration_error, macro_f1

FOLDS = 5


class Judge(Protocol):
    def log_odds(self, features: Features) -> Floats: ...


type Learn = Callable[[Sequence[Features]], Judge]
type Scores = dict[str, float]


@dataclass(frozen=True)
class City:
    name: str
    features: Features
    auxiliary: Mask
    """Which rows of the features are garages, sheds and the like."""
    sha256: str
    """Of the file, so that a model's card can tell it under another name."""
    credit: str

    @property
    def known(self) -> Mask:
        return ~np.isnan(self.features.residential)

    def score(self, log_odds: Floats, among: Mask | bool = True) -> float:
        """Macro-F1 over the buildings with a recorded use."""
        rows = self.known & among
        if not rows.any():
            return np.nan
        return macro_f1(self.features.residential[rows] == 1, log_odds[rows] >= 0)

    def calibration_error(self, log_odds: Floats) -> float:
        return calibration_error(expit(log_odds[self.known]), self.features.residential[self.known])


def trained_without[Model](
    cities: Sequence[City], fit: Callable[[Sequence[Features]], Model]
) -> Iterator[tuple[City, Model]]:
    """Yield each city with a classifier that was trained on the other folds of cities."""
    for fold in range(min(FOLDS, len(cities))):
        classifier = fit([city.features for at, city in enumerate(cities) if at % FOLDS != fold])
        for city in cities[fold::FOLDS]:
            yield city, classifier


def trained_without_block(city: City, fit: Learn) -> Floats | None:
    """Each building's log-odds from training on this city's other blocks, if they are enough."""
    folds = _block_folds(city.features)
    use = city.features.residential
    if not all(enough_known(use[folds != fold]) for fold in range(FOLDS)):
        return None
    return _held_out(city.features, folds, lambda rest: fit([rest]).log_odds(rest))


def unseen_city_scores(city: City, classifier: Classifier) -> Scores:
    """With every recorded use hidden."""
    bare = city.features.without(OPTIONAL_LAYERS)
    return _scores(city, classifier.log_odds(city.features), classifier.log_odds(bare))


def same_city_scores(city: City, classifier: Classifier) -> Scores:
    """After adapting to the uses that are recorded in the other blocks.

    The file's other columns are scored apart: here they stay filled in where the use is hidden.
    """
    full = _without_clues(city.features)
    bare = full.without(OPTIONAL_LAYERS)
    scattered = np.random.default_rng(SEED).integers(FOLDS, size=len(full.values))
    scores = _scores(city, *(adapted_without_block(each, classifier) for each in (full, bare)))
    return scores | {
        "scattered gaps": city.score(_adapted(full, classifier, scattered)),
        "other columns": city.score(_adapted(city.features, classifier, _block_folds(full))),
    }


def adapted_without_block(features: Features, classifier: Classifier) -> Floats:
    return adapted_without_fold(features, classifier, _block_folds(features))


def adapted_without_fold(features: Features, classifier: Classifier, folds: Integers) -> Floats:
    return _adapted(_without_clues(features), classifier, folds)


def type_scores(city: City, classifier: Classifier, types: TypeTrees) -> Scores:
    """Macro-F1 over the types that the city records. Only "same city" learns from any."""
    full, typed = _without_clues(city.features), city.features.use_type >= 0
    truth, unseen = full.use_type[typed], _hiding(full, np.ones(len(typed), bool))
    bare, adapted = unseen.without(OPTIONAL_LAYERS), adapted_without_block(full, classifier) >= 0

    def said(features: Features, residential: Mask) -> Integers:
        if_residential, if_not = types.likeliest(features)
        return np.where(residential, if_residential, if_not)

    def score(features: Features, residential: Mask) -> float:
        return macro_f1(truth, said(features, residential)[typed])

    local = _held_out(full, _block_folds(full), lambda rest: said(rest, adapted))
    return {
        "trivial": macro_f1(truth, np.full(len(truth), np.bincount(truth).argmax())),
        "macro-F1": score(unseen, classifier.log_odds(unseen) >= 0),
        "outlines only": score(bare, classifier.log_odds(bare) >= 0),
        "use known": score(unseen, full.residential == 1),
        "same city": macro_f1(truth, local[typed]),
    }


def trivial_score(city: City) -> float:
    """Of always answering the city's commoner use."""
    use = city.features.residential
    return city.score(np.full(len(use), np.nanmean(use) - 0.5))


def with_mean(rows: dict[str, Scores]) -> dict[str, Scores]:
    """Sort the cities' scores, and add their mean. Each city counts the same."""
    columns = next(iter(rows.values()))
    mean = {name: float(np.mean([row[name] for row in rows.values()])) for name in columns}
    return dict(sorted(rows.items())) | {"mean": mean}


def _scores(city: City, log_odds: Floats, bare_log_odds: Floats) -> Scores:
    return {
        "macro-F1": city.score(log_odds),
        "no auxiliary": city.score(log_odds, among=~city.auxiliary),
        "outlines only": city.score(bare_log_odds),
        "ECE": city.calibration_error(log_odds),
        "ECE, outlines only": city.calibration_error(bare_log_odds),
    }


def _without_clues(features: Features) -> Features:
    return replace(features, clues=Clues.none(len(features.values)))


def _block_folds(features: Features) -> Integers:
    return block_folds(features.blocks, features.residential, FOLDS)


def _held_out(
    features: Features, folds: Integers, answer: Callable[[Features], Floats | Integers]
) -> Floats:
    """Answer each fold with its own recorded uses hidden."""
    answers = np.empty(len(folds))
    for fold in np.unique(folds):
        hidden = folds == fold
        answers[hidden] = answer(_hiding(features, hidden))[hidden]
    return answers


def _hiding(features: Features, hidden: Mask) -> Features:
    return replace(
        features,
        residential=np.where(hidden, np.nan, features.residential),
        use_type=np.where(hidden, -1, features.use_type),
    )


def _adapted(features: Features, classifier: Classifier, folds: Integers) -> Floats:
    log_odds = before_adapting(classifier, features).log_odds(features)
    return _held_out(features, folds, lambda rest: Learning.of(rest, log_odds).log_odds)
