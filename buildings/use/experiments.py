"""The experiments of the DeepFM paper, on its own features, with 500 m blocks held out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial

import numpy as np
from scipy.special import logit
from sklearn.base import ClassifierMixin, clone
from sklearn.ensemble import RandomForestClassifier
from sklearn.impute import SimpleImputer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import precision_recall_fscore_support
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import Pipeline, make_pipeline
from sklearn.preprocessing import QuantileTransformer
from sklearn.utils.validation import has_fit_parameter

from buildings.use.deepfm import ALL_PARTS, DeepFM
from buildings.use.deepfm_training import export, fine_tuned, train_network
from buildings.use.evaluation import (
    City,
    Learn,
    Scores,
    adapted_without_block,
    trained_without_block,
)
from buildings.use.examples import SEED, draw_examples
from buildings.use.features import PAPER_FEATURES, Features, fits
from buildings.use.fitting import fit_deepfm, fit_trees
from core.arrays import Floats
from core.errors import EavesError

CLASSIC = {
    "logistic regression": LogisticRegression(max_iter=1000),
    "random forest": RandomForestClassifier(min_samples_leaf=3, random_state=SEED),
    "nearest neighbours": KNeighborsClassifier(),
}
NETWORKS = {"FM": "wide fm", "DNN": "deep", "wide and deep": "wide deep", "DeepFM": ALL_PARTS}
# Each step adds to those before it.
ABLATION_STEPS = {
    "shape": "shape.*",
    "+ road": "roads.*",
    "+ areas of interest": "land.distance*",
    "+ POI co-location": "pois.*",
    "+ land use": "land.inside*",
    "+ night light": "light.*",
}
QUANTILES = 32

type Rows = Iterator[tuple[str, Scores]]


def baselines(cities: Sequence[City]) -> Rows:
    methods: dict[str, Learn] = {
        name: partial(_Classic.fit, each) for name, each in CLASSIC.items()
    }
    methods |= {name: partial(fit_deepfm, parts=parts) for name, parts in NETWORKS.items()}
    methods["Eaves' trees and features"] = fit_trees
    for city in cities:
        yield _trivial(city)
        for name, fit in methods.items():
            yield _row(city, name, _held_out(city, fit))


def ablation(cities: Sequence[City]) -> Rows:
    """A step is passed over if the city has nothing of what it adds."""
    for city in cities:
        yield _trivial(city)
        names, values = city.features.names, city.features.values
        shown = np.zeros(len(names), dtype=bool)
        for step, patterns in ABLATION_STEPS.items():
            added = np.array([fits(name, patterns) for name in names])
            if not np.isnan(values[:, added]).all():
                shown |= added
                features = replace(city.features, values=np.where(shown, values, np.nan))
                yield _row(city, step, _held_out(replace(city, features=features), fit_deepfm))


def transfer(cities: Sequence[City]) -> Rows:
    """From the first city to each of the others."""
    source, *targets = cities
    if not targets:
        raise EavesError("Transfer takes a city to learn from, then at least one to score.")
    network = train_network(draw_examples([source.features], PAPER_FEATURES))
    trees = fit_trees([source.features])

    def tune(known: Sequence[Features]) -> DeepFM:
        return DeepFM(export(fine_tuned(network, draw_examples(known, PAPER_FEATURES))))

    for city in targets:
        yield _trivial(city)
        yield _row(city, "DeepFM", DeepFM(export(network)).log_odds(city.features))
        yield _row(city, "DeepFM, fine-tuned", _held_out(city, tune))
        yield _row(city, "Eaves", trees.log_odds(city.features))
        yield _row(city, "Eaves, adapted", adapted_without_block(city.features, trees))


@dataclass(frozen=True)
class _Classic:
    pipeline: Pipeline

    @classmethod
    def fit(cls, method: ClassifierMixin, cities: Sequence[Features]) -> _Classic:
        examples = draw_examples(cities, PAPER_FEATURES)
        fill = SimpleImputer(add_indicator=True, keep_empty_features=True)
        scale = QuantileTransformer(n_quantiles=QUANTILES, random_state=SEED)
        pipeline = make_pipeline(fill, scale, clone(method))
        weights = {f"{pipeline.steps[-1][0]}__sample_weight": examples.weight}
        weighed = has_fit_parameter(method, "sample_weight")
        return cls(
            pipeline.fit(examples.values, examples.residential, **weights if weighed else {})
        )

    def log_odds(self, features: Features) -> Floats:
        return logit(self.pipeline.predict_proba(features.select(PAPER_FEATURES))[:, 1])


def _held_out(city: City, fit: Learn) -> Floats:
    log_odds = trained_without_block(city, fit)
    if log_odds is None:
        raise EavesError(
            f"{city.name} records too few uses to hold blocks out. Give a larger city."
        )
    return log_odds


def _trivial(city: City) -> tuple[str, Scores]:
    return _row(city, "always residential", np.ones(len(city.known)))


def _row(city: City, method: str, log_odds: Floats) -> tuple[str, Scores]:
    """The paper's scores, which are those of the residential class, and ours."""
    truth, said = city.features.residential[city.known] == 1, log_odds[city.known] >= 0
    scores = precision_recall_fscore_support(truth, said, average="binary", zero_division=0)
    return f"{city.name}: {method}", {
        "accuracy": float(np.mean(truth == said)),
        **dict(zip(("precision", "recall", "F1"), map(float, scores[:3]), strict=True)),
        "macro-F1": city.score(log_odds),
    }
