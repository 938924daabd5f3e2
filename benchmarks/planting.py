"""A register with changes planted in it, and the score of a comparison with that register."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
import shapely

from core.arrays import Floats, Geometries, Integers, Mask, Texts
from core.polygons import centres_of, shared_areas
from imagery.changes.cases import DEMOLISHED, MODIFIED, NEW, NOT_OBSERVED, UNCHANGED, Cases
from imagery.detection.offsets import moved

type Shift = Callable[[Floats], Floats]

CHANGED_SHARE = 0.04
"""For each of new, demolished and extended."""
LEAST_BUILDING_M2, LEAST_EXTENSION_M2 = 20, 15
CLEARANCE_M = 2.0
SITES_TRIED_PER_CHANGE = 20
SITE_SPREAD_M = 30.0
FOUND_FROM_SHARE = 0.5
KINDS = (NEW, DEMOLISHED, MODIFIED)


class Score(NamedTuple):
    found: Integers
    planted: Integers
    """For each of `KINDS`."""
    false_alarms: int
    unchanged: int
    """Those that were observed."""

    @property
    def f1(self) -> float:
        found = self.found.sum()
        return 2 * found / (found + self.false_alarms + self.planted.sum())


@dataclass(frozen=True)
class Planted:
    register: Geometries
    truth: Texts
    """Each footprint's case."""
    new: Geometries
    standing: Geometries

    @classmethod
    def among(cls, outlines: Geometries, shift: Shift) -> Self:
        """With no imagery, any building can be called demolished."""
        random, count = np.random.default_rng(0), round(CHANGED_SHARE * len(outlines))
        large = random.permutation(np.flatnonzero(shapely.area(outlines) >= LEAST_BUILDING_M2))
        new, gone, grown = large[: 3 * count].reshape(3, count)
        return cls._of(outlines, new, gone, grown, shift, random)

    @classmethod
    def on(cls, outlines: Geometries, ground: shapely.Geometry, shift: Shift, seed: int) -> Self:
        """A demolished building is a copy of a real one, on whatever has none nearby."""
        random, inner = np.random.default_rng(seed), ground.buffer(-CLEARANCE_M)
        whole = shapely.contains(inner, outlines)
        count = round(CHANGED_SHARE * whole.sum())
        large = np.flatnonzero(whole & (shapely.area(outlines) >= LEAST_BUILDING_M2))
        sites = outlines[random.choice(large, SITES_TRIED_PER_CHANGE * count)]
        sites = moved(sites, random.normal(0, SITE_SPREAD_M, (len(sites), 2)))
        sites = sites[shapely.contains(inner, sites)]
        taken = list(outlines)
        for site in sites:
            if (
                len(taken) < len(outlines) + count
                and not shapely.dwithin(site, taken, CLEARANCE_M).any()
            ):
                taken.append(site)
        new, grown = random.permutation(large)[: 2 * count].reshape(2, count)
        gone = np.arange(len(outlines), len(taken))
        return cls._of(np.array(taken), new, gone, grown, shift, random)

    @classmethod
    def _of(
        cls,
        outlines: Geometries,
        new: Integers,
        gone: Integers,
        grown: Integers,
        shift: Shift,
        random: np.random.Generator,
    ) -> Self:
        west, south, east, north = shapely.bounds(outlines[grown]).T
        cut = west + (east - west) * random.uniform(0.5, 0.7, len(grown))
        earlier = shapely.intersection(outlines[grown], shapely.box(west, south, cut, north))
        fits = shapely.area(outlines[grown]) - shapely.area(earlier) >= LEAST_EXTENSION_M2
        fits &= shapely.get_type_id(earlier) == shapely.GeometryType.POLYGON
        register, truth = outlines.copy(), np.full(len(outlines), UNCHANGED, dtype=object)
        register[grown[fits]], truth[grown[fits]], truth[gone] = earlier[fits], MODIFIED, DEMOLISHED
        register = np.delete(register, new)
        register = moved(register, shift(centres_of(register)))
        return cls(register, np.delete(truth, new), outlines[new], np.delete(outlines, gone))

    def are_new(self, roofs: Geometries) -> Mask:
        """Which lie mostly on a new building. Each building counts once."""
        roof, building, shared = shared_areas(roofs, self.new)
        fits = shared >= FOUND_FROM_SHARE * shapely.area(roofs[roof])
        firsts = np.unique(building[fits], return_index=True)[1]
        return np.isin(np.arange(len(roofs)), roof[fits][firsts])

    def score(self, cases: Cases, roofs: Geometries) -> Score:
        """Any other flagged case is a false alarm. A change that is not observed is missed."""
        said = cases.change[: len(self.truth)]
        found = [((said == kind) & (self.truth == kind)).sum() for kind in KINDS[1:]]
        found.insert(0, self.are_new(roofs[cases.new_roofs]).sum())
        planted = [len(self.new), *((self.truth == kind).sum() for kind in KINDS[1:])]
        flagged = np.isin(cases.change, (UNCHANGED, NOT_OBSERVED), invert=True).sum()
        unchanged = ((self.truth == UNCHANGED) & (said != NOT_OBSERVED)).sum()
        return Score(np.array(found), np.array(planted), int(flagged - sum(found)), unchanged)
