"""The scores that classifiers are judged by."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def macro_f1(truth: NDArray[Any], predicted: NDArray[Any]) -> float:
    """Mean over the true classes of F1 = 2 TP / (2 TP + FP + FN)."""
    pairs = ((truth == label, predicted == label) for label in np.unique(truth))
    return float(
        np.mean([2 * (real & said).sum() / (real.sum() + said.sum()) for real, said in pairs])
    )
