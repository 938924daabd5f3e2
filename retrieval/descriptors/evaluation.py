"""Scores retrieval on labelled models. Each query is a turned or damaged copy of one of them."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import fast_simplification
import numpy as np
from numpy.random import Generator
from scipy.spatial.distance import cdist

from core.arrays import Floats, Integers, Mask
from core.errors import EavesError
from retrieval.descriptors import baselines
from retrieval.descriptors.description import RANKINGS, describe
from retrieval.descriptors.silhouettes import five_views, projections
from retrieval.meshes.alignment import aligned, normalised, turned
from retrieval.meshes.mesh import Mesh

type Answer = tuple[tuple[str, str], Floats]
"""A model's top and side class, and its vector."""

RECALLS = np.arange(1, 11) / 10
DECIMATED_SHARE = 0.5
HOLED_SHARE = 0.2
CUT_SHARE = 0.1
"""Each is the share of the triangles that a copy loses."""
MIN_OVERLAP = 0.9
"""The intersection over union, in each of five views, of a copy that is still the same building."""


@dataclass(frozen=True)
class Trial:
    answers: dict[str, dict[str, Answer]]
    """For the original and each copy, what each method says."""
    survives_decimation: bool


@dataclass(frozen=True)
class Scores:
    nearest_neighbour: float
    mean_average_precision: float
    class_accuracy: float
    precisions: list[float]
    """At each of RECALLS."""
    finds_original: dict[str, float]
    """For each kind of copy, and for the decimated ones that keep their silhouettes."""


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


def try_model(mesh: Mesh, seed: int) -> Trial:
    rng = np.random.default_rng([seed, zlib.crc32(mesh.vertices.tobytes())])
    copies = {name: copy(mesh, rng) for name, copy in COPIES.items()}
    answers = {
        name: _answers(turned(each, rng.uniform(0, 2 * np.pi))) for name, each in copies.items()
    }
    before, after = (np.array(projections(normalised(m))) for m in (mesh, copies["decimated"]))
    overlaps = (before & after).sum(axis=(1, 2)) / (before | after).sum(axis=(1, 2))
    return Trial({"original": _answers(mesh)} | answers, bool(overlaps.min() >= MIN_OVERLAP))


def _answers(mesh: Mesh) -> dict[str, Answer]:
    ours, views = describe(mesh), five_views(aligned(mesh))
    return {
        **{f"Eaves, by {by}": ((ours.top, ours.side), ours.vectors[by]) for by in RANKINGS},
        "QDAH, as published": baselines.match("QDAH", projections(normalised(mesh))),
        **{f"{name}, aligned": baselines.match(name, views) for name in baselines.DESCRIPTORS},
    }


def score(
    trials: Sequence[Trial], labels: Sequence[tuple[str, str]], queries: Mask
) -> dict[str, Scores]:
    """Score each method, and chance. `queries` marks the models that ask; all can be found."""
    classes = np.unique(labels, axis=0, return_inverse=True)[1]
    # Leave one out. A query whose class has no other member has nothing to find.
    asking = np.flatnonzero(queries & (np.bincount(classes)[classes] > 1)).tolist()
    if not asking:
        raise EavesError("No query has another model of its classes to find. Label more models.")
    intact = queries & [trial.survives_decimation for trial in trials]

    def scores(distances: dict[str, Floats], right: Mask) -> Scores:
        precisions = [precision_at_hits(distances["turned"][n], classes, n) for n in asking]
        hits = {copy: each.argmin(axis=1) == range(len(each)) for copy, each in distances.items()}
        groups = {copy: each[queries] for copy, each in hits.items()}
        groups[f"decimated, the {intact.sum():,} intact"] = hits["decimated"][intact]
        return Scores(
            nearest_neighbour=float(np.mean([each[0] == 1 for each in precisions])),
            mean_average_precision=float(np.mean([each.mean() for each in precisions])),
            class_accuracy=float(right[queries].mean()),
            precisions=np.mean([_at_recalls(each) for each in precisions], axis=0).tolist(),
            finds_original={name: float(each.mean()) for name, each in groups.items() if len(each)},
        )

    def method(name: str) -> Scores:
        def vectors(copy: str) -> list[Floats]:
            return [trial.answers[copy][name][1] for trial in trials]

        said = [trial.answers["turned"][name][0] for trial in trials]
        distances = {copy: cdist(vectors(copy), vectors("original")) for copy in COPIES}
        return scores(distances, np.equal(said, labels).all(axis=1))

    shuffled = np.random.default_rng(0).random((len(trials), len(trials)))
    chance = scores(dict.fromkeys(COPIES, shuffled), classes == np.bincount(classes).argmax())
    return {name: method(name) for name in trials[0].answers["original"]} | {"Chance": chance}


def precision_at_hits(distances: Floats, classes: Integers, query: int) -> Floats:
    """The precision on reaching each other member of the query's class."""
    order = distances.argsort(kind="stable")
    ranks = np.flatnonzero(classes[order[order != query]] == classes[query]) + 1
    return np.arange(1, len(ranks) + 1) / ranks


def _at_recalls(precisions: Floats) -> list[float]:
    """Interpolated precision: the best at that recall or above."""
    reached = np.arange(1, len(precisions) + 1) / len(precisions)
    return [precisions[reached >= recall].max() for recall in RECALLS]
