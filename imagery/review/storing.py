"""From what the method found to the rows that the database keeps."""

from collections import Counter
from itertools import repeat
from typing import Any

import numpy as np
import shapely

from buildings import store
from buildings.measures import measure
from buildings.models import Building
from core import bulk
from core.arrays import Geometries, Integers
from core.polygons import centres_of
from imagery.changes.cases import CHANGES, MODIFIED, NOT_OBSERVED, UNCHANGED, Cases
from imagery.review import columns
from imagery.review.carrying import carry_over
from imagery.review.models import Case, Comparison, priority_of

ARROWS_ACROSS = 17
ARROW = ("lng", "lat", "east_m", "north_m")


def save(
    comparison: Comparison, cases: Cases, ids: Integers, footprints: Geometries, roofs: Geometries
) -> None:
    """`ids` and `footprints` are the register's buildings, in the order that was compared."""
    outlines = np.concatenate([footprints, roofs[cases.new_roofs]])
    _save_cases(comparison, cases, ids, outlines, roofs)
    comparison.offsets = _arrows(cases, outlines)
    comparison.register.lock()
    _save_heights(comparison, ids, cases)
    roofed = ids[np.isin(cases.change[: len(ids)], (UNCHANGED, MODIFIED))]
    carried = carry_over(comparison, roofed)
    comparison.findings = _findings(comparison, cases, outlines) | {"carried": carried}
    comparison.save(update_fields=["findings", "offsets", "last_change"])


def _save_cases(
    comparison: Comparison, cases: Cases, ids: Integers, outlines: Geometries, roofs: Geometries
) -> None:
    rows = np.flatnonzero(np.isin(cases.change, Case.Kind.values))
    if not len(rows):
        return
    outlines, has_building = outlines[rows], rows < len(ids)
    proposed = cases.proposed[rows]
    # A new roof may be all overhang, or lie on its neighbours. A reviewer still needs an outline.
    proposed = np.where(shapely.is_missing(proposed) & ~has_building, outlines, proposed)
    changed_m2 = (cases.gained_m2 + cases.lost_m2)[rows]
    size_m2 = np.where(changed_m2 > 0, changed_m2, measure(outlines)[0])
    seen = np.array([_joined(roofs[cases.roofs_of(row)]) for row in rows.tolist()], np.object_)
    numbers = {
        "confidence": cases.confidence[rows],
        "gained_m2": cases.gained_m2[rows],
        "lost_m2": cases.lost_m2[rows],
        "size_m2": size_m2,
        "east_m": cases.offset_m[rows, 0],
        "north_m": cases.offset_m[rows, 1],
        "height_m": cases.height_m[rows],
    }
    bulk.insert(
        Case,
        comparison_id=repeat(comparison.pk),
        change=cases.change[rows],
        reason=cases.reason[rows],
        building_id=[*ids[rows[has_building]].tolist(), *[None] * (~has_building).sum()],
        point=store.ewkb(shapely.point_on_surface(outlines)),
        footprint=store.ewkb(np.where(has_building, outlines, np.array(None))),
        roof=store.ewkb(seen),
        proposed=store.ewkb(proposed),
        priority=priority_of(cases.confidence[rows], size_m2),
        **{name: columns.or_null(values) for name, values in numbers.items()},
    )
    bulk.analyse(Case, "comparison_id")


def _joined(roofs: Geometries) -> shapely.Geometry | None:
    if len(roofs) > 1:
        return shapely.multipolygons(shapely.get_parts(roofs))
    return roofs[0] if len(roofs) else None


def _save_heights(comparison: Comparison, ids: Integers, cases: Cases) -> None:
    heights_m = cases.height_m[: len(ids)]
    if (known := np.isfinite(heights_m)).any():
        bulk.update(Building, id=ids[known], height_m=heights_m[known].astype(float).round(1))


def _arrows(cases: Cases, outlines: Geometries) -> list[dict[str, float]]:
    """The offset at one building in each cell of a grid over the ground that was compared."""
    rows = np.flatnonzero(cases.change != NOT_OBSERVED)
    if not len(rows):
        return []
    centres = centres_of(outlines[rows])
    spread = (centres - centres.min(axis=0)) / (np.ptp(centres, axis=0) + 1e-9) * ARROWS_ACROSS
    central_first = np.argsort(np.hypot(*(spread % 1 - 0.5).T))
    cells = spread[central_first].astype(int) @ (ARROWS_ACROSS, 1)
    chosen = central_first[np.unique(cells, return_index=True)[1]]
    arrows = np.c_[centres[chosen].round(6), cases.offset_m[rows[chosen]].round(2)]
    return [dict(zip(ARROW, each, strict=True)) for each in arrows.tolist()]


def _findings(comparison: Comparison, cases: Cases, outlines: Geometries) -> dict[str, Any]:
    compared = outlines[cases.change != NOT_OBSERVED]
    extent = comparison.detections.extent.extent
    east_m, north_m = cases.usual_offset_m
    return {
        "counts": dict.fromkeys(CHANGES, 0) | Counter(cases.change),
        "east_m": round(east_m, 2),
        "north_m": round(north_m, 2),
        "overhang_m": cases.fit.overhang_m,
        "least_m2": round(cases.least_m2, 1),
        "bounds": shapely.total_bounds(compared).tolist() if len(compared) else extent,
    }
