"""Compares roofs with footprints, many to many. Both are in one CRS, in metres."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np
import shapely
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components

from core.arrays import Floats, Geometries, Integers, Mask, Texts
from core.polygons import shared_areas
from imagery.changes.twins import Fit, Pairs
from imagery.detection.offsets import moved, offsets

UNCHANGED, NEW, DEMOLISHED, MODIFIED = "unchanged", "new", "demolished", "modified"
AMBIGUOUS, NOT_OBSERVED = "ambiguous", "not_observed"

# Two outlines belong together if they share this much of the smaller one.
RELATED_FROM_SHARE = 0.3
# With less than this in common, as intersection over union, a person must say what happened.
AMBIGUOUS_BELOW_IOU = 0.25
# The rougher the roofs, the more it takes to be a change. Each is for a metre of their noise.
LEAST_M2_PER_NOISE = 150.0
LEAST_WIDTH_PER_NOISE = 8.0
LEAST_STRIP_PER_NOISE = 10.0
"""In metres, along one side of a square building of the same area."""
LEAST_GAIN_PER_NOISE, LEAST_LOSS_PER_NOISE = 1.2, 2.0
"""As shares of the building. A detector more often misses part of a roof than adds one."""
# A roof can show a change only if it is as sure as this share of those that match a footprint.
SURER_THAN_SHARE = 0.5

type Evidence = Callable[[Geometries], Floats]
"""The share of each outline that a detector takes for roof, however weakly. NaN if unseen."""


@dataclass(frozen=True)
class Tolerances:
    area_m2: float = 8.0
    """The least that counts as a building, or as gained or lost by one."""
    width_m: float = 1.0
    """A narrower strip along a wall is no change."""


@dataclass(frozen=True)
class Cases:
    """One for each footprint in order, and then one for each new roof."""

    change: Texts
    gained_m2: Floats
    lost_m2: Floats
    offset_m: Floats
    """East and north from each footprint to where its roof was sought."""
    new_roofs: Integers
    fit: Fit
    least_m2: float
    """The smallest building or change that counted."""

    def with_unobserved(self, left_out: Mask) -> Self:
        """Put back the footprints that were not compared."""
        places = np.flatnonzero(left_out) - np.arange(left_out.sum())
        blanks: dict[str, Any] = {"change": NOT_OBSERVED, "offset_m": np.nan}
        blanks |= {"gained_m2": 0, "lost_m2": 0}
        return replace(
            self,
            **{
                name: np.insert(vars(self)[name], places, blank, axis=0)
                for name, blank in blanks.items()
            },
        )


def compare(
    footprints: Geometries,
    roofs: Geometries,
    confidences: Floats,
    observed: shapely.Geometry | None,
    tolerances: Tolerances,
    evidence: Evidence | None = None,
    left_out: Mask | None = None,
) -> Cases:
    """`observed` is the ground that was searched for roofs, if not all of it was.

    A footprint that is `left_out`, such as an underground one, is not observed, and hides no roof.
    """
    if left_out is not None and left_out.any():
        rest = compare(footprints[~left_out], roofs, confidences, observed, tolerances, evidence)
        return rest.with_unobserved(left_out)
    shifts = offsets(footprints, roofs)
    placed = moved(footprints, shifts)
    shapely.prepare(observed)
    seen = shapely.contains(observed, placed) if observed else np.ones(len(placed), bool)
    pairs = Pairs.of(placed, roofs)
    fit = pairs.fit
    limits = _Limits(tolerances, fit)

    expected_m2 = fit.grown_m2(placed)
    excess_m2 = shapely.area(roofs[pairs.roofs]) - expected_m2[pairs.footprints]
    same = np.abs(excess_m2) < limits.change_m2(expected_m2[pairs.footprints])
    twins = pairs.footprints[same]
    placed[twins] = moved(placed[twins], pairs.steps[same])
    left = np.setdiff1d(np.arange(len(placed)), twins)
    spare = np.setdiff1d(np.arange(len(roofs)), pairs.roofs[same])

    usual = confidences[pairs.roofs[same]]
    is_sure = confidences >= (np.quantile(usual, SURER_THAN_SHARE) if len(usual) else 0)
    change = np.full(len(placed), UNCHANGED, dtype=object)
    gained, lost = np.zeros((2, len(placed)))
    for members, parts in _groups(placed[left], roofs[spare]):
        if is_sure[spare[parts]].all():
            rows, roof = left[members], shapely.union_all(roofs[spare[parts]])
            change[rows], gained[rows], lost[rows] = _judge(placed[rows], roof, limits)

    bare = left[seen[left] & _unrelated(placed[left], roofs)]
    bare = bare[shapely.area(placed[bare]) >= limits.building_m2]
    if evidence and len(bare):
        shares = evidence(placed[bare])
        seen[bare[np.isnan(shares)]] = False
        bare = bare[shares < RELATED_FROM_SHARE]
    change[bare], lost[bare] = DEMOLISHED, shapely.area(placed[bare])
    change[~seen], gained[~seen], lost[~seen] = NOT_OBSERVED, 0, 0

    new = spare[_unrelated(roofs[spare], placed) & is_sure[spare]]
    new = new[shapely.area(roofs[new]) >= limits.building_m2]
    if observed:
        new = new[shapely.intersects(observed, shapely.point_on_surface(roofs[new]))]
    return Cases(
        change=np.concatenate([change, np.full(len(new), NEW, dtype=object)]),
        gained_m2=np.concatenate([gained, shapely.area(roofs[new])]),
        lost_m2=np.concatenate([lost, np.zeros(len(new))]),
        offset_m=np.vstack([shifts, np.full((len(new), 2), np.nan)]),
        new_roofs=new,
        fit=fit,
        least_m2=limits.building_m2,
    )


@dataclass(frozen=True)
class _Limits:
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


def _links(ones: Geometries, others: Geometries) -> tuple[Integers, Integers]:
    one, other, shared = shared_areas(ones, others)
    smaller = np.minimum(shapely.area(ones[one]), shapely.area(others[other]))
    related = shared >= RELATED_FROM_SHARE * smaller
    return one[related], other[related]


def _unrelated(ones: Geometries, others: Geometries) -> Mask:
    return np.bincount(_links(ones, others)[0], minlength=len(ones)) == 0


def _groups(footprints: Geometries, roofs: Geometries) -> list[tuple[Integers, Integers]]:
    """The footprints and the roofs of each set that hangs together."""
    below, above = _links(footprints, roofs)
    size = len(footprints) + len(roofs)
    graph = coo_array((np.ones(len(below)), (below, above + len(footprints))), shape=(size, size))
    group = connected_components(graph, directed=False)[1][below]
    order = np.argsort(group, kind="stable")
    links = np.split(order, np.flatnonzero(np.diff(group[order])) + 1) if len(order) else []
    return [(np.unique(below[each]), np.unique(above[each])) for each in links]


def _judge(
    footprints: Geometries, roof: shapely.Geometry, limits: _Limits
) -> tuple[Texts, Floats, Floats]:
    """What became of each footprint of a group, and what it gained and lost."""
    change = np.full(len(footprints), UNCHANGED, dtype=object)
    expected = shapely.union_all(footprints)
    walls = roof.buffer(-limits.fit.overhang_m, join_style="mitre")
    least_m2 = limits.change_m2(shapely.area(footprints))
    areas = np.zeros((2, len(footprints)))
    if expected.intersection(walls).area < AMBIGUOUS_BELOW_IOU * expected.union(walls).area:
        is_moved = abs(walls.area - expected.area) < least_m2.min() <= walls.area
        change[:] = AMBIGUOUS if is_moved else UNCHANGED
    if abs(walls.area - expected.area) < least_m2.min():
        return change, *areas
    for side, difference in enumerate((walls - expected, expected - walls)):
        for piece in _wide_parts(difference, limits.width_m):
            contact = shapely.area(
                shapely.intersection(footprints, piece.buffer(limits.width_m + 1))
            )
            areas[side, contact.argmax()] += piece.area
    net_m2 = areas[0] - areas[1]
    shares = limits.fit.noise_m * np.where(net_m2 > 0, LEAST_GAIN_PER_NOISE, LEAST_LOSS_PER_NOISE)
    changed = np.abs(net_m2) >= np.maximum(least_m2, shares * shapely.area(footprints))
    change[changed] = MODIFIED
    return change, *(areas * changed)


def _wide_parts(region: shapely.Geometry, width_m: float) -> Geometries:
    """What is left once the strips narrower than this are taken off."""
    core = region.buffer(-width_m / 2, join_style="mitre")
    parts = shapely.get_parts(core.buffer(width_m / 2, join_style="mitre") & region)
    return parts[shapely.area(parts) > 0]
