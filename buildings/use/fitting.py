"""Fits each method to cities. Apart from the classifiers, so that serving never reaches torch."""

from collections.abc import Callable, Sequence
from dataclasses import replace

import lightgbm
import numpy as np

from buildings.labels import USE_TYPES
from buildings.use.deepfm import ALL_PARTS, DeepFM
from buildings.use.examples import BALANCE, Examples, draw_examples
from buildings.use.features import Features, fits
from buildings.use.model import Classifier
from buildings.use.trees import REPEATABLE, Trees, too_small
from buildings.use.use_types import TypeTrees
from core.errors import train_extra

TREE_SETTINGS = REPEATABLE | {
    "num_iterations": 280,
    "learning_rate": 0.1,
    "num_leaves": 14,
    "min_data_in_leaf": 15,
    "feature_fraction": 0.2,
    "lambda_l2": 10,
    "max_bin": 63,
    "extra_trees": True,
}
TYPE_SETTINGS = TREE_SETTINGS | {
    "objective": "multiclass",
    "num_class": len(USE_TYPES),
    "num_iterations": 25,
    "learning_rate": 0.3,
    "num_leaves": 12,
    "feature_fraction": 0.4,
}
MIN_EXAMPLES_PER_TYPE = 40
CROWDING = 0.3
# These tell one district from another, which is of use within a city and misleads in the next.
LOCAL_FEATURES = """
    shape.orientation neighbours.size_of_32 neighbours.spacing_of_32 neighbours.corners_of_8
    neighbours.elongation_of_8 neighbours.pooled* neighbours.district* neighbours.cover*
    roads.*track roads.*main roads.*footway land.distance* land.area_of_residential_zone
    pois.*fifth* pois.colocation*"""
# More of these can only make a home more likely, and more of the others only less.
FOR_HOMES = """
    *twins* *votes *address* land.inside_residential land.residential* pois.distance* *to_service"""
AGAINST_HOMES = """
    *_inside *name* *occupied* *unlikeness* *size_spread_of* land.inside* land.area_of_institution
    roads.*residential*"""

type Fit = Callable[[Sequence[Features]], Classifier]


def fit_trees(cities: Sequence[Features]) -> Trees:
    examples = _tree_examples(cities)
    data = lightgbm.Dataset(
        examples.values,
        examples.residential,
        weight=examples.weight,
        init_score=too_small(examples.values[:, examples.names.index("shape.area")]),
        feature_name=examples.names,
    )
    directions = [
        1 if fits(name, FOR_HOMES) else -1 if fits(name, AGAINST_HOMES) else 0
        for name in examples.names
    ]
    trees = Trees(lightgbm.train(TREE_SETTINGS | {"monotone_constraints": directions}, data))
    usual = np.mean([trees.log_odds(city).mean() for city in cities])
    return replace(trees, usual_log_odds=round(float(usual), 3))


def fit_types(cities: Sequence[Features]) -> TypeTrees | None:
    """None unless the cities record enough of every type."""
    examples = _tree_examples(cities)
    typed = examples.use_type >= 0
    use_type, weight = examples.use_type[typed], examples.weight[typed]
    if np.bincount(use_type, minlength=len(USE_TYPES)).min() < MIN_EXAMPLES_PER_TYPE:
        return None
    weight = weight * np.bincount(use_type, weight)[use_type] ** -BALANCE
    data = lightgbm.Dataset(
        examples.values[typed], use_type, weight=weight / weight.mean(), feature_name=examples.names
    )
    return TypeTrees(lightgbm.train(TYPE_SETTINGS, data))


def _tree_examples(cities: Sequence[Features]) -> Examples:
    names = [name for name in cities[0].names if not fits(name, LOCAL_FEATURES)]
    return draw_examples(cities, names, CROWDING)


def fit_deepfm(cities: Sequence[Features], parts: str = ALL_PARTS) -> DeepFM:
    examples = draw_examples(cities, DeepFM.inputs)
    with train_extra():
        from buildings.use.deepfm_training import export, train_network
    return DeepFM(export(train_network(examples, parts)))


FITS: dict[str, Fit] = {"trees": fit_trees, "paper": fit_deepfm}
