"""Scores a shape model on labelled outlines, as they are and with the faults of real ones."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np
import shapely
from numpy.random import Generator

from buildings.shape import noise
from buildings.shape.model import ShapeModel, likeliest
from buildings.shape.strangers import KINDS, strangers
from core.arrays import Floats, Geometries, Mask, Texts
from core.crs import WGS84, metric_zones, parse_crs, reproject
from core.scores import calibration_error, macro_f1

type Scores = dict[str, dict[str, float]]
"""Each measure's value in each trial."""

SEED = 5010
STRANGERS_PER_KIND = 400
SPACING_SIZES = 0.1
JITTERS_SIZES = (0.001, 0.005, 0.01, 0.02)
NORTHERN_CRS = "+proj=tmerc +lat_0=60 +lon_0=25 +datum=WGS84"


@dataclass(frozen=True)
class Labelled:
    outlines: Geometries
    labels: Texts
    has_twin: Mask
    """Whether the training split holds nearly the same outline."""

    def __getitem__(self, rows: Mask) -> Self:
        return type(self)(self.outlines[rows], self.labels[rows], self.has_twin[rows])


def score(model: ShapeModel, test: Labelled) -> dict[str, Scores]:
    """Score the letters, the answer `other`, the confidence and the embeddings."""
    rng = np.random.default_rng(SEED)
    letters = {
        name: agreement(labels, predict(model, outlines))
        for name, outlines, labels in _trials(test, rng)
    }
    others = {
        kind: predict(model, strangers(kind, STRANGERS_PER_KIND, rng)) == "other" for kind in KINDS
    }
    others["all"] = np.concatenate(list(others.values()))
    return {
        "letters": letters,
        "no letter": {kind: {"called other": float(said.mean())} for kind, said in others.items()},
        "confidence": {"test": {"calibration error": _calibration_error(model, test)}},
        "embeddings": {"test": retrieval_scores(model.embeddings(test.outlines), test.labels)},
    }


def score_commonest(train: Labelled, test: Labelled) -> dict[str, Scores]:
    """The trivial baseline: always the commonest letter of the training split."""
    labels, counts = np.unique(train.labels, return_counts=True)
    letters = {
        name: agreement(truth, np.full(len(truth), labels[counts.argmax()]))
        for name, _, truth in _trials(test, np.random.default_rng(SEED))
    }
    return {"letters": letters}


def predict(model: ShapeModel, outlines: Geometries) -> Texts:
    return likeliest(model.probabilities(outlines))


def retrieval_scores(embeddings: Floats, labels: Texts) -> dict[str, float]:
    """Rank the rest by cosine similarity to each outline, of which t share its label.

    NN is whether the first does. FT and ST are the share of those t among the first t and 2t. NDCG
    is the sum over them of 1 / log2(1 + rank), divided by the best that it could be.
    """
    discount = 1 / np.log2(np.arange(len(labels) - 1) + 2)
    results = []
    for query, label in enumerate(labels):
        order = np.argsort(-embeddings @ embeddings[query])
        alike = labels[order[order != query]] == label
        if t := alike.sum():
            gain = discount[alike].sum() / discount[:t].sum()
            results.append((alike[0], alike[:t].sum() / t, alike[: 2 * t].sum() / t, gain))
    columns = zip(("NN", "FT", "ST", "NDCG"), np.transpose(results), strict=False)
    return {measure: float(values.mean()) for measure, values in columns}


def _trials(test: Labelled, rng: Generator) -> Iterator[tuple[str, Geometries, Texts]]:
    yield "test", test.outlines, test.labels
    if not test.has_twin.all():
        yield "without twins", test.outlines[~test.has_twin], test.labels[~test.has_twin]
    dense = noise.densified(test.outlines, SPACING_SIZES)
    faults = {
        "turned, scaled, mirrored, redrawn": noise.moved(test.outlines, rng),
        "in degrees at 60° north": _through_degrees(test.outlines),
        "repeated points": noise.with_repeated_points(test.outlines, rng),
        "extra vertices": dense,
    }
    for sigma in JITTERS_SIZES[2:]:
        faults[f"{sigma:.1%} noise"] = noise.jittered(test.outlines, sigma, rng)
    for sigma in JITTERS_SIZES:
        noisy = noise.moved(noise.jittered(dense, sigma, rng), rng)
        faults[f"extra vertices, {sigma:.1%} noise, turned"] = noisy
    for name, outlines in faults.items():
        yield name, outlines, test.labels


def _through_degrees(outlines: Geometries) -> Geometries:
    """Place the outlines on the globe, then measure them as any layer in degrees is measured."""
    origin = shapely.total_bounds(outlines)[:2]
    placed = shapely.transform(outlines, lambda points: points - origin)
    degrees = reproject(placed, parse_crs(NORTHERN_CRS), WGS84)
    for rows, crs in metric_zones(degrees):
        placed[rows] = reproject(degrees[rows], WGS84, crs)
    return placed


def agreement(truth: Texts, predicted: Texts) -> dict[str, float]:
    return {"accuracy": float(np.mean(truth == predicted)), "macro-F1": macro_f1(truth, predicted)}


def _calibration_error(model: ShapeModel, test: Labelled) -> float:
    chances = model.probabilities(test.outlines)
    return calibration_error(chances.max(axis=1), likeliest(chances) == test.labels)
