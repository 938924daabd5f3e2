"""Fits each method to cities. Apart from the classifiers, so that serving never reaches torch."""

from collections.abc import Callable, Sequence

import lightgbm

from buildings.use.deepfm import DeepFM
from buildings.use.examples import draw_examples
from buildings.use.features import Features
from buildings.use.model import Classifier
from buildings.use.trees import REPEATABLE, Trees
from core.errors import EavesError

TREE_SETTINGS = {
    "num_iterations": 250,
    "learning_rate": 0.07,
    "num_leaves": 31,
    "min_data_in_leaf": 40,
    "feature_fraction": 0.3,
    "lambda_l2": 20,
    "max_bin": 63,
}

type Fit = Callable[[Sequence[Features]], Classifier]


def fit_trees(cities: Sequence[Features]) -> Trees:
    examples = draw_examples(cities, cities[0].names)
    data = lightgbm.Dataset(
        examples.values, examples.residential, weight=examples.weight, feature_name=examples.names
    )
    return Trees(lightgbm.train(REPEATABLE | TREE_SETTINGS, data))


def fit_deepfm(cities: Sequence[Features]) -> DeepFM:
    examples = draw_examples(cities, DeepFM.inputs)
    try:
        from buildings.use.deepfm_training import train_graph
    except ModuleNotFoundError as error:
        raise EavesError(
            f"The paper's method needs {error.name}. Install Eaves with its `train` extra."
        ) from error
    return DeepFM(train_graph(examples))


FITS: dict[str, Fit] = {"trees": fit_trees, "paper": fit_deepfm}
