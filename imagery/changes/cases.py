"""What a comparison is told, and what it finds. Models may import this: it loads little."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Floats, Geometries, Integers, Texts
from core.errors import EavesError
from imagery.changes.fit import Fit

UNCHANGED, NEW, DEMOLISHED, MODIFIED = "unchanged", "new", "demolished", "modified"
AMBIGUOUS, NOT_OBSERVED = "ambiguous", "not_observed"
CHANGES = (UNCHANGED, NEW, DEMOLISHED, MODIFIED, AMBIGUOUS, NOT_OBSERVED)


@dataclass(frozen=True)
class Tolerances:
    area_m2: float = 8.0
    """The least that counts as a building, or as gained or lost by one."""
    width_m: float = 1.0
    """A narrower strip along a wall is no change."""

    def __post_init__(self) -> None:
        if not (0 < self.area_m2 < np.inf and 0 < self.width_m < np.inf):
            raise EavesError("Give the least area and the least width as numbers above 0.")


@dataclass(frozen=True)
class Groups:
    """For each outline, the number of the set of footprints and roofs that it belongs to."""

    numbers: Integers

    def members(self, group: int) -> Integers:
        first, last = np.searchsorted(self.numbers, (group, group + 1), sorter=self.order)
        return self.order[first:last]

    @cached_property
    def order(self) -> Integers:
        return np.argsort(self.numbers, kind="stable")


@dataclass(frozen=True)
class Cases:
    """One for each footprint in order, and then one for each new roof."""

    change: Texts
    confidence: Floats
    """From 0 to 1, that there is a change. It is 0 where none is claimed."""
    reason: Texts
    gained_m2: Floats
    lost_m2: Floats
    offset_m: Floats
    """East and north from a footprint to where its roof was sought."""
    height_m: Floats
    """Above the ground. NaN where no height model tells."""
    proposed: Geometries
    """In WGS 84, the outline that accepting would put in the register, or None."""
    new_roofs: Integers
    footprint_groups: Groups
    roof_groups: Groups
    fit: Fit
    least_m2: float
    """The smallest change that the outlines alone could show."""

    def __len__(self) -> int:
        return len(self.change)

    @property
    def usual_offset_m(self) -> tuple[float, float]:
        compared = self.offset_m[self.change != NOT_OBSERVED]
        east, north = np.median(compared, axis=0).tolist() if len(compared) else (0, 0)
        return east, north

    def footprints_of(self, case: int) -> Integers:
        """Its own, and any that share a roof with it."""
        return self.footprint_groups.members(self._group_of(case))

    def roofs_of(self, case: int) -> Integers:
        return self.roof_groups.members(self._group_of(case))

    def _group_of(self, case: int) -> int:
        footprints = self.footprint_groups.numbers
        if case < len(footprints):
            return footprints[case]
        return self.roof_groups.numbers[self.new_roofs[case - len(footprints)]]
