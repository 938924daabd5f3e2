"""Finds which roofs belong to which footprints, many to many. Both are in one CRS, in metres."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from core.arrays import Floats, Geometries, Integers, Mask
from core.polygons import centres_of, shared_areas
from imagery.changes.cases import Tolerances
from imagery.changes.fit import Fit
from imagery.changes.twins import Pairs
from imagery.detection.offsets import OffsetField, moved, offset_field

# Two outlines belong together if they share this much of the smaller one.
RELATED_FROM_SHARE = 0.3
# The rougher the roofs, the more it takes to be a change. Each is for a metre of their noise.
LEAST_M2_PER_NOISE = 150.0
LEAST_WIDTH_PER_NOISE = 8.0
LEAST_STRIP_PER_NOISE = 10.0
"""In metres, along one side of a square building of the same area."""
DOUBT_FROM_SHARE = 0.6


@dataclass(frozen=True)
class Limits:
    """The user's tolerances, raised to what outlines as rough as these can show."""

    tolerances: Tolerances
    fit: Fit

    @property
    def building_m2(self) -> float:
        return max(self.tolerances.area_m2, LEAST_M2_PER_NOISE * self.fit.noise_m)

    @property
    def width_m(self) -> float:
        return max(self.tolerances.width_m, LEAST_WIDTH_PER_NOISE * self.fit.noise_m)

    def change_m2(self, area_m2: Floats) -> Floats:
        strip_m2 = LEAST_STRIP_PER_NOISE * self.fit.noise_m * np.sqrt(np.abs(area_m2))
        return np.maximum(self.building_m2, strip_m2)

    def doubt_m2(self, area_m2: Floats) -> Floats:
        """From here on, other evidence may make it a change."""
        return np.maximum(self.tolerances.area_m2, DOUBT_FROM_SHARE * self.change_m2(area_m2))


@dataclass(frozen=True)
class Matching:
    register: Geometries
    placed: Geometries
    """Each footprint, moved to where its roof is, or should be."""
    offset_m: Floats
    offset_at: OffsetField
    roofs: Geometries
    twins: Pairs
    """Those that are plainly the same building."""
    footprint_groups: Integers
    roof_groups: Integers
    """For each outline, the number of the set that it hangs together with."""
    bare: Integers
    """The footprints that lie under no roof."""
    strays: Integers
    """The roofs that lie over no footprint."""
    limits: Limits

    @classmethod
    def of(
        cls, footprints: Geometries, roofs: Geometries, tolerances: Tolerances, compared: Mask
    ) -> Self:
        """A footprint that is not `compared`, such as an underground one, hides no roof."""
        rows = np.flatnonzero(compared)
        offset_at = offset_field(footprints[rows], roofs)
        offset_m = offset_at(centres_of(footprints))
        placed = moved(footprints, offset_m)
        pairs = Pairs.of(placed[rows], roofs)
        pairs = replace(pairs, footprints=rows[pairs.footprints])
        limits = Limits(tolerances, pairs.fit)

        expected_m2 = pairs.fit.grown_m2(placed[pairs.footprints])
        excess_m2 = shapely.area(roofs[pairs.roofs]) - expected_m2
        twins = pairs[np.abs(excess_m2) < limits.doubt_m2(expected_m2)]
        placed[twins.footprints] = moved(placed[twins.footprints], twins.steps)
        left = np.setdiff1d(rows, twins.footprints)
        spare = np.setdiff1d(np.arange(len(roofs)), twins.roofs)

        one, other = _links(placed[left], roofs[spare])
        below, above = np.r_[twins.footprints, left[one]], np.r_[twins.roofs, spare[other]]
        size = len(placed) + len(roofs)
        graph = coo_array((np.ones(len(below)), (below, above + len(placed))), shape=(size, size))
        groups = connected_components(graph, directed=False)[1]

        # A twin's roof may also cover the shed beside it, and its footprint lie under an annex.
        bare, strays = np.delete(left, one), np.delete(spare, other)
        bare = np.delete(bare, _links(placed[bare], roofs)[0])
        strays = np.delete(strays, _links(roofs[strays], placed[rows])[0])
        footprint_groups, roof_groups = np.split(groups, [len(placed)])
        return cls(
            footprints,
            placed,
            offset_m,
            offset_at,
            roofs,
            twins,
            footprint_groups,
            roof_groups,
            bare,
            strays,
            limits,
        )


def _links(ones: Geometries, others: Geometries) -> tuple[Integers, Integers]:
    one, other, shared = shared_areas(ones, others)
    smaller = np.minimum(shapely.area(ones[one]), shapely.area(others[other]))
    related = shared >= RELATED_FROM_SHARE * smaller
    return one[related], other[related]
