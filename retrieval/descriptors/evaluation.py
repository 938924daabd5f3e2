"""Scores retrieval on labelled models. Each query is a turned or damaged copy of one of them."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import fast_simplification
import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist

from core.arrays import Floats, Integers, Mask
from retrieval.descriptors import baselines
from retrieval.descriptors.description import RANKINGS, describe
from retrieval.descriptors.silhouettes import five_views, projections
from retrieval.meshes.alignment import aligned, normalised, turned
from retrieval.meshes.mesh import Mesh

type Answer = tuple[tuple[str, str], Floats]
"""A model's top and side class, and its vector."""
type Trials = dict[str, dict[str, Answer]]
"""What each method says of the original and of each copy."""

RECALLS = np.arange(1, 11) / 10
DECIMATED_SHARE = 0.5
HOLED_SHARE = 0.2
CUT_SHARE = 0.1
"""Each is the share of the triangles that a copy loses."""


@dataclass(frozen=True)
class Scores:
    nearest_neighbour: float
    mean_average_precision: float
    class_accuracy: float
    precisions: list[float]
    """At each of RECALLS."""
    finds_original: dict[str, float]
    """For each kind of copy."""


def _decimated(mesh: Mesh, _: Generator) -> Mesh:
    mesh = mesh.welded()
    return Mesh(*fast_simplification.simplify(mesh.vertices, mesh.triangles, DECIMATED_SHARE))


def _holed(mesh: Mesh, rng: Generator) -> Mesh:
    return _without(mesh, rng.permutation(len(mesh.triangles)), HOLED_SHARE)


def _cut(mesh: Mesh, rng: Generator) -> Mesh:
    along = mesh.vertices[mesh.triangles, :2].mean(axis=1) @ rng.normal(size=2)
    return _without(mesh, along.argsort(), CUT_SHARE)


def _without(mesh: Mesh, order: Integers, share: float) -> Mesh:
    return mesh.keeping(order[int(share * len(order)) :])


COPIES: dict[str, Callable[[Mesh, Generator], Mesh]] = {
    "turned": lambda mesh, _: mesh,
    "decimated": _decimated,
    "holed": _holed,
    "cut": _cut,
}


def try_model(mesh: Mesh, seed: int) -> Trials:
    rng = np.random.default_rng([seed, zlib.crc32(mesh.vertices.tobytes())])
    copies = {
        name: turned(copy(mesh, rng), rng.uniform(0, 2 * np.pi)) for name, copy in COPIES.items()
    }
    return {name: _answers(each) for name, each in ({"original": mesh} | copies).items()}


def _answers(mesh: Mesh) -> dict[str, Answer]:
    ours, views = describe(mesh), five_views(aligned(mesh))
    return {
        **{f"Eaves, by {by}": ((ours.top, ours.side), ours.vectors[by]) for by in RANKINGS},
        "QDAH, as published": baselines.match("QDAH", projections(normalised(mesh))),
        **{f"{name}, aligned": baselines.match(name, views) for name in baselines.DESCRIPTORS},
    }


def score(
    models: Sequence[Trials], labels: Sequence[tuple[str, str]], queries: Mask
) -> dict[str, Scores]:
    """Score each method, and chance. `queries` marks the models that ask; all can be found."""
    classes = np.unique(labels, axis=0, return_inverse=True)[1]
    scores = {}
    for method in models[0]["original"]:
        vectors = {copy: [each[copy][method][1] for each in models] for copy in models[0]}
        distances = {copy: cdist(vectors[copy], vectors["original"]) for copy in COPIES}
        said = [each["turned"][method][0] for each in models]
        scores[method] = _scores(distances, classes, np.equal(said, labels).all(axis=1), queries)
    shuffled = np.random.default_rng(0).random((len(models), len(models)))
    commonest = classes == np.bincount(classes).argmax()
    return scores | {
        "Chance": _scores(dict.fromkeys(COPIES, shuffled), classes, commonest, queries)
    }


def _scores(distances: dict[str, Floats], classes: Integers, right: Mask, queries: Mask) -> Scores:
    """Leave one out. A query whose class has no other member has nothing to find."""
    asking = np.flatnonzero(queries & (np.bincount(classes)[classes] > 1))
    precisions = [precision_at_hits(distances["turned"][n], classes, n) for n in asking]
    return Scores(
        nearest_neighbour=float(np.mean([each[0] == 1 for each in precisions])),
        mean_average_precision=float(np.mean([each.mean() for each in precisions])),
        class_accuracy=float(right[queries].mean()),
        precisions=np.mean([_at_recalls(each) for each in precisions], axis=0).tolist(),
        finds_original={
            copy: float((each.argmin(axis=1) == np.arange(len(each)))[queries].mean())
            for copy, each in distances.items()
        },
    )


def precision_at_hits(distances: Floats, classes: Integers, query: int) -> Floats:
    """The precision on reaching each other member of the query's class."""
    order = distances.argsort(kind="stable")
    ranks = np.flatnonzero(classes[order[order != query]] == classes[query]) + 1
    return np.arange(1, len(ranks) + 1) / ranks


def _at_recalls(precisions: Floats) -> list[float]:
    """Interpolated precision: the best at that recall or above."""
    reached = np.arange(1, len(precisions) + 1) / len(precisions)
    return [precisions[reached >= recall].max() for recall in RECALLS]
