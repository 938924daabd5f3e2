"""Makes the default cut on confidence the right one for a newly trained detector."""

from collections.abc import Sequence
from time import monotonic

import numpy as np

from core.arrays import Floats, Mask
from imagery.detection.detector import DEFAULT_MIN_CONFIDENCE, Detector
from imagery.detection.examples import GROUND, UNKNOWN, Example
from imagery.detection.scores import MATCH_IOU, MIN_AREA_M2

CUTS = np.linspace(0.1, 0.95, 86)
F1_TOLERANCE = 0.01
"""Cuts that come this near the best F1 are as good, for all that a few hundred buildings tell."""


def best_cut(detector: Detector, examples: Sequence[Example], seconds: float) -> float:
    """The confidence that gives the best object F1, on as many examples as time allows."""
    deadline, judged = monotonic() + seconds, []
    for index in np.random.default_rng(0).permutation(len(examples)):
        judged.append(_judged(detector, examples[index]))
        if monotonic() > deadline:
            break
    confidences, hits, true = zip(*judged, strict=True)
    kept = np.concatenate(confidences) >= CUTS[:, None]
    f1 = 2 * (kept & np.concatenate(hits)).sum(axis=1) / (kept.sum(axis=1) + max(sum(true), 1))
    return round(float(np.median(CUTS[f1 >= f1.max() - F1_TOLERANCE])), 2)


def stretched(confidences: Floats, cut: float) -> Floats:
    """In the same order, from 0 to 1, with `cut` moved to the default."""
    return np.interp(confidences, (0, cut, 1), (0, DEFAULT_MIN_CONFIDENCE, 1))


def _judged(detector: Detector, example: Example) -> tuple[Floats, Mask, int]:
    """Each found building's confidence, whether it is a hit, and the count of true ones."""
    roofs, known = detector.find(example.pixels), example.labels != UNKNOWN
    numbers, truth = np.unique(example.labels[known], return_inverse=True)
    shared = np.zeros((len(roofs.confidences), len(numbers)))
    np.add.at(shared, (roofs.labels[known], truth), example.metres_per_pixel**2)
    found_m2, true_m2 = shared.sum(axis=1), shared.sum(axis=0)
    iou = shared / (found_m2[:, None] + true_m2 - shared)
    is_found = (found_m2 >= MIN_AREA_M2) & (np.arange(len(found_m2)) > GROUND)
    is_true = (true_m2 >= MIN_AREA_M2) & (numbers > GROUND)
    hits = (iou[is_found][:, is_true] >= MATCH_IOU).any(axis=1)
    return roofs.confidences[is_found], hits, int(is_true.sum())
