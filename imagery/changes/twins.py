"""Pairs each footprint with the roof that is plainly its own, and learns from the pairs."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import shapely
from scipy.spatial import KDTree

from core.arrays import Floats, Geometries, Integers, Mask
from core.polygons import centres_of
from imagery.changes.fit import Fit

# How far a building may lean apart from its neighbours: a little, plus so many times the usual.
LEAST_REACH_M, MOST_REACH_M = 2.5, 6.5
REACH_OVER_USUAL = 4.0
ROUNDS = 2
# A metre more of side counts as this many metres of distance, divided by the noise in metres.
SIZE_OVER_NOISE = 0.3
LEAST_NOISE_M = 0.02


@dataclass(frozen=True)
class Pairs:
    """Footprints and roofs that are each other's nearest in place and size, and close."""

    footprints: Integers
    roofs: Integers
    steps: Floats
    """Metres east and north from the one centre to the other."""
    fit: Fit

    def __getitem__(self, keep: Mask) -> Self:
        return type(self)(self.footprints[keep], self.roofs[keep], self.steps[keep], self.fit)

    @classmethod
    def of(cls, footprints: Geometries, roofs: Geometries) -> Self:
        """Place alone gives a first fit. The closer that is, the more size then counts."""
        below, above = centres_of(footprints), centres_of(roofs)
        one, other = _mutually_nearest(below, above, MOST_REACH_M)
        usual_m = np.median(np.hypot(*(above[other] - below[one]).T)) if len(one) else 0
        reach_m = min(LEAST_REACH_M + REACH_OVER_USUAL * usual_m, MOST_REACH_M)
        fit = Fit.of(footprints[one], roofs[other])
        weight = SIZE_OVER_NOISE / (fit.noise_m + LEAST_NOISE_M)
        sides = np.sqrt(np.abs(fit.grown_m2(footprints))), np.sqrt(shapely.area(roofs))
        one, other = _mutually_nearest(
            np.c_[below, weight * sides[0]], np.c_[above, weight * sides[1]], reach_m
        )
        return cls(one, other, above[other] - below[one], fit)


def _mutually_nearest(ones: Floats, others: Floats, reach_m: float) -> tuple[Integers, Integers]:
    """In rounds, since in a row of equal sheds one mistaken pair leaves two over."""
    partner = np.full(len(ones), -1)
    for _ in range(ROUNDS):
        left, spare = np.flatnonzero(partner < 0), np.setdiff1d(np.arange(len(others)), partner)
        distance, other = KDTree(others[spare]).query(ones[left], distance_upper_bound=reach_m)
        near = np.flatnonzero(np.isfinite(distance))
        near = near[KDTree(ones[left]).query(others[spare[other[near]]])[1] == near]
        partner[left[near]] = spare[other[near]]
    return np.flatnonzero(partner >= 0), partner[partner >= 0]
