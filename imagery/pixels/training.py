"""Trains the stack. Its combiner and its scores rest on ground that the learners never saw."""

import hashlib
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import monotonic

import numpy as np
from sklearn.metrics import log_loss

from core.arrays import Floats, Integers
from core.cards import Card
from imagery.detection.calibration import best_cut
from imagery.detection.detector import DEFAULT_MIN_CONFIDENCE, TASK
from imagery.detection.examples import GROUND, UNKNOWN, Example
from imagery.detection.lesson import Lesson, Step
from imagery.pixels.cleaning import clean
from imagery.pixels.detector import GRAPH_NAME, LEARNERS, METHOD, STACK, PixelDetector, Stack
from imagery.pixels.features import Enhancement, features
from imagery.pixels.graph import as_onnx
from imagery.pixels.learners import Learners, fit_combiner
from imagery.pixels.sampling import FOLDS, Sample, deal
from imagery.pixels.scores import counts, figures
from imagery.rasters.grid import Pixels

PIXELS_A_MINUTE = 60_000
LEAST_PIXELS, MOST_PIXELS = 3000, 400_000
COMBINER_SHARE = 0.2
SCORED_PIXELS_PER_FOLD = 200_000
CALIBRATING_SHARE = 0.1
# Patches, unlike a register, leave most of each picture unknown, and show no whole buildings.
REGISTER_FROM_KNOWN_SHARE = 0.4


def train(lesson: Lesson, folder: Path) -> Card:
    start, examples = monotonic(), lesson.examples
    metres_per_pixel = examples[0].metres_per_pixel
    enhancement = Enhancement.fitted([example.pixels for example in examples], lesson.bands)
    measure = partial(
        features, bands=lesson.bands, enhancement=enhancement, metres_per_pixel=metres_per_pixel
    )
    dealt = deal(examples)
    count = int(np.clip(PIXELS_A_MINUTE * lesson.minutes, LEAST_PIXELS, MOST_PIXELS))
    sample = Sample.drawn(examples, dealt, measure, count)

    asked = slice(max(round(COMBINER_SHARE * count), LEAST_PIXELS))
    values, is_roof, folds = sample.values[asked], sample.is_roof[asked], sample.folds[asked]
    votes, without = np.full((len(values), len(LEARNERS)), 0.5), {}
    for fold in np.unique(folds).tolist():
        rest = sample.folds != fold
        without[fold] = Learners.fitted(sample.values[rest], sample.is_roof[rest])
        votes[folds == fold] = without[fold].votes(values[folds == fold])
        loss = log_loss(is_roof[folds <= fold], votes[folds <= fold].mean(axis=1), labels=(0, 1))
        lesson.report(Step(monotonic() - start, loss, "The three learners"))
    combiner = fit_combiner(votes, is_roof)
    graph = as_onnx(Learners.fitted(sample.values, sample.is_roof), combiner)
    lesson.report(Step(monotonic() - start, combiner.train_score_[-1] / 2, "The stack"))

    counted = []
    for fold, learners in without.items():
        stack = Stack(as_onnx(learners, fit_combiner(votes[folds != fold], is_roof[folds != fold])))
        left_out = [
            replace(example, labels=np.where(each == fold, example.labels, UNKNOWN))
            for example, each in zip(examples, dealt, strict=True)
            if fold in each
        ]
        left_out.sort(key=lambda example: -len(np.unique(example.labels)))
        counted.append(_counted(stack, left_out, measure))

    (folder / GRAPH_NAME).write_bytes(graph)
    scores = dict(zip((*LEARNERS, STACK), map(figures, np.sum(counted, axis=0)), strict=True))
    card = Card(
        task=TASK,
        method=METHOD,
        version=f"{METHOD}-{hashlib.sha256(graph).hexdigest()[:8]}",
        data=f"The classifiers learnt from {len(sample.values):,} pixels.",
        inputs=list(lesson.bands),
        scores={"tables": {f"each learner, in {FOLDS} folds": scores}},
        settings={
            "metres_per_pixel": metres_per_pixel,
            "cut": DEFAULT_MIN_CONFIDENCE,
            **{name: array.tolist() for name, array in vars(enhancement).items()},
        },
    )
    if np.mean([(each >= 0).mean() for each in dealt]) >= REGISTER_FROM_KNOWN_SHARE:
        seconds = CALIBRATING_SHARE * 60 * lesson.minutes
        card.settings["cut"] = best_cut(PixelDetector(card, graph), examples, seconds)
    return card


def _counted(
    stack: Stack, examples: Sequence[Example], measure: Callable[[Pixels], Floats]
) -> Integers:
    """The `counts` of each learner's cleaned mask, and of the stack's, on the first examples."""
    counted, pixels = [], 0
    for example in examples:
        known = example.labels != UNKNOWN
        maps = np.full((len(LEARNERS) + 1, *known.shape), GROUND, np.float32)
        maps[:, known] = stack.answers((*LEARNERS, STACK), measure(example.pixels)[known])
        masks = (clean(each, example.metres_per_pixel).labels for each in maps)
        counted.append([counts(example.labels, mask) for mask in masks])
        if (pixels := pixels + known.sum()) >= SCORED_PIXELS_PER_FOLD:
            break
    return np.sum(counted, axis=0)
