"""Joining and trimming many regions at once. All are in one CRS, in metres."""

import numpy as np
import shapely

from core.arrays import Floats, Geometries, Integers

NOTHING = shapely.Polygon()


def grown(regions: Geometries, metres: float | Floats) -> Geometries:
    return shapely.buffer(regions, metres, join_style="mitre")


def united(regions: Geometries, owners: Integers, count: int) -> Geometries:
    """For each of `count` owners, the union of its regions. It is empty if it has none."""
    unions, sizes = np.full(count, NOTHING), np.bincount(owners, minlength=count)
    alone = sizes[owners] == 1
    unions[owners[alone]] = regions[alone]
    order, ends = np.argsort(owners, kind="stable"), np.cumsum(sizes)
    for owner in np.flatnonzero(sizes > 1):
        unions[owner] = shapely.union_all(regions[order[ends[owner] - sizes[owner] : ends[owner]]])
    return unions


def parts_of(regions: Geometries) -> tuple[Geometries, Integers]:
    """The polygons in each, without the lines and points that an overlay leaves, and whose."""
    parts, owners = shapely.get_parts(regions, return_index=True)
    has_area = shapely.area(parts) > 0
    return parts[has_area], owners[has_area]


def wide_parts(regions: Geometries, width_m: float) -> tuple[Geometries, Integers]:
    """What is left once the strips narrower than this are taken off, and whose each part is."""
    return parts_of(shapely.intersection(grown(grown(regions, -width_m / 2), width_m / 2), regions))


def valid(outlines: Geometries) -> Geometries:
    """Projecting can make an outline touch itself."""
    broken = np.flatnonzero(~shapely.is_valid(outlines))
    outlines[broken] = shapely.make_valid(
        outlines[broken], method="structure", keep_collapsed=False
    )
    return outlines
