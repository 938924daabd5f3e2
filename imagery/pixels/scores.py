"""The paper's scores of a mask: four by pixel, and two by building."""

import numpy as np

from core.arrays import Integers
from imagery.detection.examples import GROUND, UNKNOWN, Labels

# A building is detected, and a detection is right, if they share this much of it.
COVERED_FROM_SHARE = 0.5


def counts(truth: Labels, found: Labels) -> Integers:
    """Pixels as TN, FP, FN and TP; then buildings missed and detected; then false detections."""
    known = truth != UNKNOWN
    truth, found = truth[known], found[known]
    pixels = np.bincount(2 * (truth > GROUND) + (found > GROUND), minlength=4)
    return np.array([*pixels, *_covered(truth, found), _covered(found, truth)[0]])


def figures(counted: Integers) -> dict[str, float]:
    tn, fp, fn, tp, missed, detected, false = counted.tolist()
    pixels = max(tn + fp + fn + tp, 1)
    accuracy = (tp + tn) / pixels
    by_chance = ((tp + fp) * (tp + fn) + (tn + fn) * (tn + fp)) / pixels**2
    scores = {
        "accuracy": accuracy,
        "kappa": (accuracy - by_chance) / ((1 - by_chance) or 1),
        "sensitivity": tp / max(tp + fn, 1),
        "specificity": tn / max(tn + fp, 1),
        "detection percentage": 100 * detected / max(detected + missed, 1),
        "branch factor": 100 * false / max(detected + false, 1),
    }
    return {name: round(score, 3) for name, score in scores.items()}


def _covered(objects: Labels, others: Labels) -> Integers:
    """How many of the objects the others leave bare, and how many they cover."""
    built = objects > GROUND
    _, which, sizes = np.unique(objects[built], return_inverse=True, return_counts=True)
    shares = np.bincount(which, others[built] > GROUND, len(sizes)) / sizes
    return np.bincount(shares >= COVERED_FROM_SHARE, minlength=2)
