"""The one call that the command and the job both make: outlines in WGS 84 in, and cases out."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import shapely
from pyproj import CRS

from buildings.records import numbers, texts
from core.arrays import Floats, Geometries, Integers, Mask, Texts
from core.crs import WGS84, reproject
from core.progress import Progress, between, silent
from imagery.changes import verdicts
from imagery.changes.cases import (
    AMBIGUOUS,
    MODIFIED,
    NEW,
    NOT_OBSERVED,
    UNCHANGED,
    Cases,
    Groups,
    Tolerances,
)
from imagery.changes.differences import Differences
from imagery.changes.evidence import look_at
from imagery.changes.ground import Side, common_crs, ground_seen, in_metres
from imagery.changes.heights import HeightModel, Standing
from imagery.changes.matching import Matching
from imagery.changes.proposals import proposed
from imagery.changes.regions import NOTHING, valid
from imagery.detection.offsets import moved

LEFT_OUT = "It was left out of the comparison."
UNSEEN = "It is not wholly on the ground that was searched."
ALIGNED_ON_TWINS = 300


@dataclass(frozen=True)
class LeaveOut:
    footprints: Mask | None = None
    """Those that no imagery can show, such as underground ones. A roof above one is new."""
    below_m2: float = 0
    within: shapely.Geometry | None = None
    """In WGS 84. A building counts as within it if its middle is."""

    def keeps(self, outlines: Geometries, crs: CRS) -> Mask:
        """By size and place."""
        kept = shapely.area(outlines) >= self.below_m2
        if self.within is not None:
            kept &= ~_on(in_metres(self.within, crs), shapely.point_on_surface(outlines))
        return kept


def confidences_in(table: pa.Table) -> Floats | None:
    """A detection's `confidence` column, if it has one. An outline that states none is sure."""
    if "confidence" not in map(str.lower, table.column_names):
        return None
    return np.nan_to_num(numbers(texts(table, "confidence")), nan=np.inf)


def listed(values: Texts, wanted: Sequence[str]) -> Mask:
    """Which values are among those wanted, whatever their case and the spaces around them."""
    folded = {value.strip().casefold() for value in wanted}
    return np.array([value.strip().casefold() in folded for value in values], bool)


def find_changes(
    before: Side,
    after: Side,
    tolerances: Tolerances = Tolerances(),  # noqa: B008
    leave_out: LeaveOut = LeaveOut(),
    *,
    heights: HeightModel | None = None,
    progress: Progress = silent,
) -> Cases:
    """Compare a register, or an earlier run, with a run."""
    progress(0, "Matching roofs to footprints")
    crs = common_crs(after)
    register, roofs = before.outlines_in(crs), after.outlines_in(crs)
    ground = ground_seen(before, after, register, roofs, crs)
    hidden = np.zeros(len(register), bool) if leave_out.footprints is None else leave_out.footprints
    matching = Matching.of(register, roofs, tolerances, ~hidden)

    is_seen, is_kept = _on(ground, matching.placed), ~hidden & leave_out.keeps(register, crs)
    found = Differences.of(matching, is_seen & is_kept, has_imagery=bool(after.mosaic))
    found = found[
        (found.change != NEW)
        | _on(ground, shapely.point_on_surface(found.gained)) & leave_out.keeps(found.gained, crs)
    ]

    seen = [verdicts.of_outlines(found, matching, before.confidences, after.confidences)]
    if len(found):
        seen += _in_imagery(before, after, matching, found, crs, between(progress, 0.2, 0.8))

    height_m, new_m, of_heights = np.full(len(register), np.nan), np.full(len(found), np.nan), None
    if heights:
        progress(0.8, "Reading the heights")
        height_m, there = _standing(heights, matching, found, crs)
        new_m = there.height_m
        of_heights = verdicts.of_heights(found, there, seen, heights.is_older)
    change, confidence, reason = verdicts.weigh(found, seen, of_heights)

    progress(0.95, "Drawing the outlines")
    outlines = _outlines(found, change, register, hidden, crs)
    is_old = found.change != NEW
    is_new = ~is_old & (change != UNCHANGED)
    is_flagged = ~np.isin(change, (UNCHANGED, NOT_OBSERVED))

    def column(values: np.ndarray, otherwise: object) -> np.ndarray:
        whole = np.full(len(register), otherwise, values.dtype)
        whole[found.rows[is_old]] = values[is_old]
        return np.concatenate([whole, values[is_new]])

    return Cases(
        change=column(change, np.where(is_seen & is_kept, UNCHANGED, NOT_OBSERVED)),
        confidence=column(confidence, 0),
        reason=column(reason, np.array([LEFT_OUT, UNSEEN, ""], object)[is_kept * (1 + is_seen)]),
        gained_m2=column(shapely.area(found.gained) * is_flagged, 0),
        lost_m2=column(shapely.area(found.lost) * is_flagged, 0),
        offset_m=np.concatenate([matching.offset_m, found.offset_m[is_new]]),
        height_m=np.concatenate([height_m, new_m[is_new]]),
        proposed=column(outlines, None),
        new_roofs=found.rows[is_new],
        footprint_groups=Groups(matching.footprint_groups),
        roof_groups=Groups(matching.roof_groups),
        fit=matching.limits.fit,
        least_m2=matching.limits.building_m2,
    )


def _on(ground: shapely.Geometry | None, shapes: Geometries) -> Mask:
    if ground is None:
        return np.ones(len(shapes), bool)
    shapely.prepare(ground)
    return shapely.covers(ground, shapes)


def _in_imagery(
    before: Side, after: Side, matching: Matching, found: Differences, crs: CRS, progress: Progress
) -> Iterator[verdicts.Testimony]:
    twins, sides = matching.twins.footprints, [side for side in (after, before) if side.mosaic]
    for number, side in enumerate(sides):
        is_earlier = side is before
        parts = moved(found.part, -found.offset_m * is_earlier)
        # Not where each one's own roof is: the parts in doubt have none to be laid on.
        footprints = moved(matching.register, matching.offset_m * (not is_earlier))
        occupied = np.concatenate([footprints, matching.roofs])
        step = between(progress, number / len(sides), (number + 1) / len(sides))
        sight = look_at(parts, side, footprints[twins], occupied, crs, step)
        yield verdicts.of_imagery(found, sight, len(twins), is_earlier)


def _standing(
    heights: HeightModel, matching: Matching, found: Differences, crs: CRS
) -> tuple[Floats, Standing]:
    """Each footprint's height, and what stands on the part of each difference.

    Heights do not lean as roofs do, but an offset may also be the register's own. So they are read
    where the register has the buildings, unless more of them stand where the imagery has them.
    """
    register, twins = matching.register, matching.twins.footprints
    some = twins[:: len(twins) // ALIGNED_ON_TWINS + 1]
    here, there = (heights.within(each[some], crs) for each in (register, matching.placed))
    buildings, parts = register, moved(found.part, -found.offset_m)
    if there.is_built.sum() > here.is_built.sum():
        buildings, parts = matching.placed, found.part
    height_m = heights.within(buildings, crs).height_m
    heights.check(buildings, height_m, crs)
    return height_m, heights.within(parts, crs)


def _outlines(
    found: Differences, change: Texts, register: Geometries, hidden: Mask, crs: CRS
) -> Geometries:
    """What is proposed for each difference, in WGS 84, or None."""
    drawn: Integers = np.flatnonzero(np.isin(change, (NEW, MODIFIED, AMBIGUOUS)))
    some, outlines = found[drawn], np.full(len(found), None)
    own, is_old = np.full(len(some), NOTHING), some.change != NEW
    own[is_old] = register[some.rows[is_old]]
    gained, lost = (moved(parts, -some.offset_m) for parts in (some.gained, some.lost))
    outlines[drawn] = valid(reproject(proposed(register[~hidden], own, gained, lost), crs, WGS84))
    outlines[shapely.is_empty(outlines)] = None
    return outlines
