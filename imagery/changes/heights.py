"""What stands within an outline, from an nDSM, or from a DSM and a DTM."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

import numpy as np
import shapely
from pyproj import CRS

from core.arrays import Floats, Geometries, Integers, Mask
from core.errors import ChoiceError, EavesError
from core.polygons import centres_of
from core.ranges import batches
from imagery.changes.regions import grown
from imagery.changes.relief import UNITS, Relief, open_relief

MAX_METRES_PER_PIXEL = 5.1
SAMPLES_A_SIDE = 6
OUTLINES_AT_ONCE = 4000
DISTRICT_M = 1000.0
CROSS = np.array([(0, 0), (-1, 0), (1, 0), (0, -1), (0, 1)])
STANDING_FROM_M = 2.0
# A roof is made of planes, and a tree is not: this is the second difference across a step.
PLANE_BELOW_M = 0.4
MIN_KNOWN_SHARE = 0.5
BUILT_FROM_SHARE, CLEAR_BELOW_SHARE, TALL_FROM_SHARE = 0.3, 0.25, 0.6
# Checks on a model as a whole, which only enough buildings can make.
MIN_CHECKED, MAX_CHECKED = 10, 300
SURROUNDINGS_M = 15.0
MAX_USUAL_HEIGHT_M = 150.0


class Standing(NamedTuple):
    """For each outline. All is NaN or false where the model has no values."""

    height_m: Floats
    """The median over the roof, if there is one, and otherwise over all of it."""
    is_built: Mask
    is_wooded: Mask
    is_clear: Mask


@dataclass(frozen=True)
class HeightModel:
    surface: Relief
    terrain: Relief | None
    is_older: bool
    """Whether it is known to be older than the imagery."""

    def within(self, outlines: Geometries, crs: CRS) -> Standing:
        """`outlines` are in `crs`, in metres."""
        centres = centres_of(outlines)
        by_district = np.lexsort((centres[:, 0], centres[:, 1] // DISTRICT_M))
        found = Standing(np.full(len(outlines), np.nan), *np.zeros((3, len(outlines)), bool))
        for batch in filter(len, batches(len(outlines), OUTLINES_AT_ONCE)):
            rows = by_district[batch]
            for column, values in zip(found, self._standing(outlines[rows], crs), strict=True):
                column[rows] = values
        return found

    def check(self, buildings: Geometries, heights_m: Floats, crs: CRS) -> None:
        """Refuse a model that does not give these buildings their metres above the ground."""
        known = np.flatnonzero(~np.isnan(heights_m))
        if not len(known):
            raise EavesError(
                "The height model has no values at any of the buildings. Give one that covers "
                "them, and check its CRS."
            )
        if len(known) < MIN_CHECKED:
            return
        some = buildings[known[:: len(known) // MAX_CHECKED + 1]]
        around = self._sampled(grown(shapely.envelope(some), SURROUNDINGS_M), crs)[0]
        # Some models have values only on buildings, and so no ground to check.
        has_ground = np.isnan(around).mean() < MIN_KNOWN_SHARE
        ground_m = np.nanmedian(np.fmin.reduce(around, axis=1)) if has_ground else 0
        if not self.terrain and abs(ground_m) > STANDING_FROM_M:
            raise EavesError(
                f"The ground in the height model lies at about {ground_m:,.0f} m, and not at 0. "
                "If it is a DSM, give its DTM too."
            )
        if np.quantile(heights_m[known], 0.75) < STANDING_FROM_M:
            raise EavesError(
                "The height model shows no buildings. Give an nDSM, or a DSM and a DTM, "
                "and check that those two are not swapped."
            )
        if (usual_m := np.median(heights_m[known])) > MAX_USUAL_HEIGHT_M:
            message = f"The height model makes a usual building {usual_m:,.0f} m high."
            raise ChoiceError(f"{message} Say which unit it is in.", "height-unit", UNITS)

    def _standing(self, outlines: Geometries, crs: CRS) -> Standing:
        heights, is_plane, count = self._sampled(outlines, crs)
        known = np.count_nonzero(~np.isnan(heights), axis=1)
        is_known, is_tall = known >= MIN_KNOWN_SHARE * count, heights >= STANDING_FROM_M
        tall, roof = (each.sum(axis=1) / known.clip(1) for each in (is_tall, is_tall & is_plane))
        is_built = is_known & (roof >= BUILT_FROM_SHARE) & (tall >= TALL_FROM_SHARE)
        heights[is_built[:, None] & ~is_tall] = np.nan
        height_m = np.full(len(outlines), np.nan)
        height_m[is_known] = np.nanmedian(heights[is_known], axis=1)
        is_wooded = is_known & ~is_built & (tall >= TALL_FROM_SHARE)
        return Standing(height_m, is_built, is_wooded, is_known & (tall < CLEAR_BELOW_SHARE))

    def _sampled(self, outlines: Geometries, crs: CRS) -> tuple[Floats, Mask, Integers]:
        """A row of heights for each outline, which of them lie on a plane, and how many it has."""
        places, inside = _lattices(outlines)
        middle, *beside = self.surface.around(places[inside], crs, CROSS)
        bend = np.abs(np.reshape(beside, (2, 2, -1)).sum(axis=1) - 2 * middle).max(axis=0)
        if self.terrain:
            middle = middle - self.terrain.around(places[inside], crs, CROSS[:1])[0]
        heights, is_plane = np.full(inside.shape, np.nan), inside.copy()
        heights[inside], is_plane[inside] = middle, bend < PLANE_BELOW_M
        return heights, is_plane, inside.sum(axis=1)


def _lattices(outlines: Geometries) -> tuple[Floats, Mask]:
    """Places in rows along each outline's own walls, and which lie within it. The first does."""
    rings = shapely.get_exterior_ring(shapely.oriented_envelope(outlines))
    corner, along, _, across, _ = shapely.get_coordinates(rings).reshape(-1, 5, 2).swapaxes(0, 1)
    shares = (np.mgrid[:SAMPLES_A_SIDE, :SAMPLES_A_SIDE].reshape(2, -1).T + 0.5) / SAMPLES_A_SIDE
    places = corner[:, None] + shares @ np.stack([along - corner, across - corner], axis=1)
    surely = shapely.get_coordinates(shapely.point_on_surface(outlines))
    places = np.concatenate([surely[:, None], places], axis=1)
    return places, shapely.intersects_xy(outlines[:, None], places[..., 0], places[..., 1])


def open_heights(
    surface: Sequence[Path],
    terrain: Sequence[Path] = (),
    *,
    crs: str | None = None,
    unit: str | None = None,
    is_older: bool = False,
    unpack_to: Path | None = None,
) -> HeightModel:
    """Each is files, zips and folders. With no `terrain`, the surface is heights above ground."""
    above = open_relief(surface, crs, unit, unpack_to and unpack_to / "surface")
    for sheet in (part.sheet for part in above.parts):
        if sheet.metres_per_pixel > MAX_METRES_PER_PIXEL:
            raise EavesError(
                f"{sheet.path.name} is too coarse to show buildings: its pixels are "
                f"{sheet.metres_per_pixel:.3g} m across. Give heights at "
                f"{MAX_METRES_PER_PIXEL:.0f} m or finer, at best 1 m or finer."
            )
    if not terrain:
        return HeightModel(above, None, is_older)
    below = open_relief(terrain, crs, unit, unpack_to and unpack_to / "terrain")
    return HeightModel(above, below, is_older)
