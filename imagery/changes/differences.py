"""Where matched roofs and footprints differ, and how much the outlines alone make of it."""

from dataclasses import dataclass, fields
from typing import Self

import numpy as np
import shapely

from core.arrays import Floats, Geometries, Integers, Mask, Texts
from core.polygons import centres_of
from core.ranges import runs
from imagery.changes.cases import AMBIGUOUS, DEMOLISHED, MODIFIED, NEW
from imagery.changes.matching import Limits, Matching
from imagery.changes.regions import NOTHING, grown, united, wide_parts

# With less than this in common, as intersection over union, a person must say what happened.
AMBIGUOUS_BELOW_IOU = 0.25
LEAST_GAIN_PER_NOISE, LEAST_LOSS_PER_NOISE = 1.2, 2.0
"""As shares of the building. A detector more often misses part of a roof than adds one."""
MISSED_M2_PER_NOISE = 600.0
"""The most that the misses of a run can raise the least demolished area to."""
CONTACT_M = 1.0


@dataclass(frozen=True)
class Differences:
    """Each may be a change. Its parts are walls, not roofs, and lie where the imagery has them."""

    change: Texts
    rows: Integers
    """The roof if it is new, and otherwise the footprint."""
    gained: Geometries
    lost: Geometries
    margin: Floats
    """Its area over the least that outlines as rough as these can show."""
    offset_m: Floats

    def __len__(self) -> int:
        return len(self.change)

    def __getitem__(self, keep: Mask | Integers) -> Self:
        return type(self)(*(getattr(self, each.name)[keep] for each in fields(self)))

    @property
    def is_gain(self) -> Mask:
        return shapely.area(self.gained) > shapely.area(self.lost)

    @property
    def part(self) -> Geometries:
        """The ground where evidence counts."""
        return np.where(self.is_gain, self.gained, self.lost)

    @classmethod
    def of(cls, matching: Matching, wanted: Mask, has_imagery: bool) -> Self:
        """Of the `wanted` footprints, and then of the roofs that have none."""
        least_m2 = matching.limits.building_m2
        if not has_imagery:  # With it, each footprint is looked at instead.
            least_m2 = max(least_m2, _missed_below_m2(matching, wanted))
        kinds = [
            each[wanted[each.rows]]
            for each in (_reshaped(matching), _demolished(matching, least_m2))
        ]
        kinds.append(_new(matching))
        return cls(*(np.concatenate([vars(k)[each.name] for k in kinds]) for each in fields(cls)))


def _demolished(matching: Matching, least_m2: float) -> Differences:
    area_m2 = shapely.area(matching.placed)
    rows = matching.bare[area_m2[matching.bare] >= matching.limits.tolerances.area_m2]
    margin = area_m2[rows] / least_m2
    change, nothing = np.full(len(rows), DEMOLISHED, object), np.full(len(rows), NOTHING)
    return Differences(
        change, rows, nothing, matching.placed[rows], margin, matching.offset_m[rows]
    )


def _missed_below_m2(matching: Matching, wanted: Mask) -> float:
    """The size below which a footprint with no roof was more likely missed than demolished.

    Buildings of all sizes are demolished alike, but a detector seldom misses the largest.
    """
    rows = np.flatnonzero(wanted)
    area_m2, is_bare = shapely.area(matching.placed[rows]), np.isin(rows, matching.bare)
    order = np.argsort(-area_m2)
    largest = is_bare[order[: len(order) // 3]]
    demolished_share = (largest.sum() + 1) / (len(largest) + 1)
    right_less_wrong = np.cumsum(2 * demolished_share - is_bare[order])
    missed_m2 = area_m2[order[right_less_wrong.argmax()]] if len(order) else 0
    return min(missed_m2, MISSED_M2_PER_NOISE * matching.limits.fit.noise_m)


def _new(matching: Matching) -> Differences:
    area_m2, limits = shapely.area(matching.roofs), matching.limits
    rows = matching.strays[area_m2[matching.strays] >= limits.tolerances.area_m2]
    change, nothing = np.full(len(rows), NEW, object), np.full(len(rows), NOTHING)
    walls, margin = limits.fit.walls_of(matching.roofs[rows]), area_m2[rows] / limits.building_m2
    offset_m = matching.offset_at(centres_of(matching.roofs[rows]))
    return Differences(change, rows, walls, nothing, margin, offset_m)[shapely.area(walls) > 0]


def _reshaped(matching: Matching) -> Differences:
    """Each group that is no pair of twins is compared as a whole."""
    limits = matching.limits
    tangled = np.intersect1d(matching.footprint_groups, matching.roof_groups)
    tangled = np.setdiff1d(tangled, matching.roof_groups[matching.twins.roofs])
    rows, group = _members(matching.footprint_groups, tangled)
    roofs, roof_group = _members(matching.roof_groups, tangled)
    footprints = matching.placed[rows]
    expected = united(footprints, group, len(tangled))
    walls = limits.fit.walls_of(united(matching.roofs[roofs], roof_group, len(tangled)))

    area_m2 = shapely.area(footprints)
    least_m2 = limits.doubt_m2(area_m2)
    walls_m2, expected_m2 = shapely.area(walls)[group], shapely.area(expected)[group]
    is_other_size = np.abs(walls_m2 - expected_m2) >= least_m2
    asked = np.unique(group[is_other_size])
    gained, lost = (
        _shared_out(shapely.difference(one[asked], other[asked]), asked, footprints, group, limits)
        for one, other in ((walls, expected), (expected, walls))
    )
    net_m2 = shapely.area(gained) - shapely.area(lost)
    share = limits.fit.noise_m * np.where(net_m2 > 0, LEAST_GAIN_PER_NOISE, LEAST_LOSS_PER_NOISE)
    margin = np.abs(net_m2) / np.maximum(limits.change_m2(area_m2), share * area_m2)
    is_modified = np.abs(net_m2) >= least_m2
    # Beside a real change, a small part the other way shows only that the two are a little askew.
    gained[shapely.area(gained) < least_m2] = lost[shapely.area(lost) < least_m2] = NOTHING

    is_moved = ~is_other_size & (walls_m2 >= least_m2) & (np.bincount(group)[group] == 1)
    shared_m2 = shapely.area(shapely.intersection(footprints[is_moved], walls[group[is_moved]]))
    is_moved[is_moved] = shared_m2 < AMBIGUOUS_BELOW_IOU * (
        (walls_m2 + area_m2)[is_moved] - shared_m2
    )
    gained[is_moved] = shapely.difference(walls[group[is_moved]], footprints[is_moved])
    lost[is_moved] = shapely.difference(footprints[is_moved], walls[group[is_moved]])
    margin[is_moved] = 1

    change = np.where(is_moved, AMBIGUOUS, MODIFIED).astype(object)
    found = Differences(change, rows, gained, lost, margin, matching.offset_m[rows])
    return found[is_moved | is_modified]


def _members(groups: Integers, wanted: Integers) -> tuple[Integers, Integers]:
    """The rows in the wanted groups, group by group, and the place of each one's among those."""
    rows = np.flatnonzero(np.isin(groups, wanted))
    rows = rows[np.argsort(groups[rows], kind="stable")]
    return rows, np.searchsorted(wanted, groups[rows])


def _shared_out(
    regions: Geometries, owners: Integers, footprints: Geometries, group: Integers, limits: Limits
) -> Geometries:
    """Each wide part of a group's region goes to the footprint in it that it touches most."""
    parts, region = wide_parts(regions, limits.width_m)
    sizes = np.bincount(group)[owners[region]]
    part, member = runs(np.searchsorted(group, owners[region]), sizes)
    contact, rivals = np.zeros(len(part)), sizes[part] > 1
    reach = parts.copy()
    reach[sizes > 1] = grown(parts[sizes > 1], limits.width_m + CONTACT_M)
    contact[rivals] = shapely.area(
        shapely.intersection(reach[part[rivals]], footprints[member[rivals]])
    )
    best = member[np.lexsort((-contact, part))[np.cumsum(sizes) - sizes]]
    return united(parts, best, len(footprints))
