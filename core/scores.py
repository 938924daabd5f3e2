"""The scores that classifiers are judged by."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Mask

CALIBRATION_BINS = 10


def macro_f1(truth: NDArray[Any], predicted: NDArray[Any]) -> float:
    """Mean over the true classes of F1 = 2 TP / (2 TP + FP + FN)."""
    pairs = ((truth == label, predicted == label) for label in np.unique(truth))
    return float(
        np.mean([2 * (real & said).sum() / (real.sum() + said.sum()) for real, said in pairs])
    )


def calibration_error(probability: Floats, came_true: Floats | Mask) -> float:
    """The gap between probability and true share in equal bins, weighted by their counts."""
    bins = np.minimum(probability * CALIBRATION_BINS, CALIBRATION_BINS - 1).astype(int)
    return float(np.abs(np.bincount(bins, probability - came_true)).sum() / len(probability))


def confusion(
    truth: NDArray[Any], predicted: NDArray[Any], classes: Sequence[Any]
) -> list[list[int]]:
    """Counts, with a row for each true class and a column for each predicted one."""
    return [[int(np.sum(predicted[truth == real] == said)) for said in classes] for real in classes]
