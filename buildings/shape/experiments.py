"""The experiments of the DGFN paper: its recipe, with one thing changed at a time."""

from dataclasses import replace
from functools import partial

import numpy as np
import torch
from numpy.random import Generator
from shapely import affinity
from torch_geometric.nn import GCNConv

from buildings.shape.evaluation import SEED, Labelled, agreement, retrieval_scores
from buildings.shape.model import likeliest
from buildings.shape.network import Network, tagcn
from buildings.shape.recipes import RECIPES, Variant
from buildings.shape.training import fit, side_lists


def score_variant(train: Labelled, test: Labelled, variant: Variant) -> dict[str, float]:
    """Train one network, and score its letters and its embeddings."""
    if variant.rotated:
        rng = np.random.default_rng(SEED)
        train, test = _rotated(train, rng), _rotated(test, rng)
    recipe = replace(RECIPES["paper"], layers=variant.layers, width=variant.width)
    graph_filter = GCNConv if variant.gcn else partial(tagcn, hops=variant.hops)
    build = partial(Network, graph_filter=graph_filter, features=variant.features)
    network = fit(train.outlines, train.labels, recipe, build=build)
    with torch.no_grad():
        logits, embeddings = network(side_lists(test.outlines, recipe.cleans))
    letters = agreement(test.labels, likeliest(logits.numpy()))
    return letters | retrieval_scores(embeddings.numpy(), test.labels)


def _rotated(labelled: Labelled, rng: Generator) -> Labelled:
    outlines = [affinity.rotate(each, rng.uniform(-180, 180)) for each in labelled.outlines]
    return replace(labelled, outlines=np.array(outlines))
