"""The outline that accepting a change would put in the register."""

import numpy as np
import shapely

from core.arrays import Geometries
from imagery.changes.regions import grown, parts_of, united, wide_parts

# A part is laid this far over the wall that it meets, so that rounding leaves no crack.
SEAM_M = 0.001
SLIVER_M = 0.5


def proposed(
    register: Geometries, own: Geometries, gained: Geometries, lost: Geometries
) -> Geometries:
    """Each `own` outline, which is empty if new, less what it lost and with what it gained.

    All lie where the register has them, in metres. No surveyed corner moves, and what is gained
    gives way to the neighbours in the register and to the proposals before it.
    """
    outlines = own.copy()
    losers, gainers = np.flatnonzero(shapely.area(lost)), np.flatnonzero(shapely.area(gained))
    outlines[losers] = _without(own[losers], lost[losers])

    added = grown(gained[gainers], SEAM_M * ~shapely.is_empty(own[gainers]))
    obstacles = np.concatenate([register, added])
    one, other = shapely.STRtree(obstacles).query(added, "intersects")
    counts = (other < len(register) + one) & (obstacles[other] != own[gainers[one]])
    cut = np.unique(one[counts])
    taken = united(obstacles[other[counts]], one[counts], len(added))
    added[cut] = _trimmed(shapely.difference(added[cut], taken[cut]))
    outlines[gainers] = shapely.union(outlines[gainers], added)
    return outlines


def _trimmed(regions: Geometries) -> Geometries:
    return united(*wide_parts(regions, SLIVER_M), len(regions))


def _without(outlines: Geometries, lost: Geometries) -> Geometries:
    """The slivers that a lost part leaves go with it. Thin parts elsewhere were surveyed."""
    rest = shapely.difference(outlines, grown(lost, SEAM_M))
    slivers, owner = parts_of(shapely.difference(rest, grown(_trimmed(rest), SEAM_M)))
    beside = shapely.dwithin(slivers, lost[owner], 2 * SEAM_M)
    left_over = united(slivers[beside], owner[beside], len(rest))
    return shapely.difference(rest, grown(left_over, 2 * SEAM_M))
