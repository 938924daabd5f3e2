"""Choosing the buildings whose use, once known, would teach the model the most."""

import numpy as np
from scipy.spatial import KDTree

from core.arrays import Floats, Integers, Mask

# Buildings this far apart, or of which one has twice the area of the other, begin to differ.
ALIKE_WITHIN_M = 100.0
# The model may be sure and wrong about a whole kind, so every building keeps some chance.
LEAST_WEIGHT = 0.004


def most_instructive(
    p_residential: Floats,
    centres_m: Floats,
    area_m2: Floats,
    answered: Mask,
    count: int,
    random: np.random.Generator,
) -> Integers:
    """Draw up to `count` rows that are not answered, one after another.

    A row's chance is (min(p, 1 - p)² + `LEAST_WEIGHT`) * (1 - exp(-d² / 2)), where d is its
    distance in place and size from the nearest that is answered or drawn. As it is a draw and not
    a ranking, common kinds come up more often than oddities.
    """
    points = np.column_stack([centres_m / ALIKE_WITHIN_M, np.log2(1 + area_m2)])
    squared = KDTree(points[answered]).query(points)[0] ** 2
    weight = np.where(answered, 0, np.minimum(p_residential, 1 - p_residential) ** 2 + LEAST_WEIGHT)
    drawn = []
    for _ in range(min(count, int((~answered).sum()))):
        # An exact copy of an answered building comes last, but it does come.
        chance = weight * (np.finfo(float).eps - np.expm1(-squared / 2))
        drawn.append(row := random.choice(len(chance), p=chance / chance.sum()))
        weight[row] = 0
        squared = np.minimum(squared, np.square(points - points[row]).sum(axis=1))
    return np.array(drawn, dtype=int)
