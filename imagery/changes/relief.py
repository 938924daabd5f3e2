"""Sheets of elevations, of any size and in any CRS and unit. They are read only where asked."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
import shapely
from pyproj import CRS

from core.arrays import Floats, Integers
from core.cells import values_at
from core.errors import ChoiceError, EavesError
from core.progress import silent
from imagery.rasters import placement
from imagery.rasters.datasets import borrowed
from imagery.rasters.files import ImageFile, find_images
from imagery.rasters.headers import read_header
from imagery.rasters.sheet import Sheet

METRES_PER_UNIT = {"m": 1.0, "cm": 0.01, "ft": 0.3048}
UNITS = tuple(METRES_PER_UNIT)
SPELLINGS = {"cm": r"\bcm\b|centimet", "ft": "ft|foot|feet", "m": r"\bm\b|\bmet"}
# No elevation is this far out in any unit, but what stands for none is, tagged or not.
LEAST_VALUE, MOST_VALUE = -9000, 900_000
STEP_M = 1.0
"""Between a place and those beside it, or a pixel if that is more."""


@dataclass(frozen=True)
class Elevations:
    sheet: Sheet
    scale: float
    offset_m: float
    """A value times the scale, plus the offset, is metres."""

    def around(self, places: Floats, crs: CRS, steps: Integers) -> Floats:
        sheet = self.sheet
        stride = max(round(STEP_M / sheet.metres_per_pixel), 1)
        there = placement.between(crs.srs, sheet.crs).transform(*places.T)
        pixels = np.array(~sheet.transform @ there)[:, None] + stride * steps.T[..., None]
        with borrowed(sheet.path) as raster:
            values = values_at(raster, *pixels.reshape(2, -1))
        values[(values == sheet.nodata) | (values < LEAST_VALUE) | (values > MOST_VALUE)] = np.nan
        return values.reshape(len(steps), -1) * self.scale + self.offset_m


@dataclass(frozen=True)
class Relief:
    parts: Sequence[Elevations]
    _bounds: dict[str, Floats] = field(default_factory=dict)

    def around(self, places: Floats, crs: CRS, steps: Integers) -> Floats:
        """Metres at so many steps right and down from each place: a row a step. NaN if unknown.

        They come from the first sheet that has a value at the first step.
        """
        if crs.srs not in self._bounds:
            sheets = [part.sheet for part in self.parts]
            boxes = [shapely.box(*sheet.box) for sheet in sheets]
            self._bounds[crs.srs] = shapely.bounds(placement.outlines(sheets, boxes, crs.srs))
        low, high = np.hsplit(self._bounds[crs.srs], 2)
        is_near = (low <= places.max(axis=0)) & (high >= places.min(axis=0))
        found = np.full((len(steps), len(places)), np.nan)
        for number in np.flatnonzero(is_near.all(axis=1)).tolist():
            asked = ((places >= low[number]) & (places <= high[number])).all(axis=1)
            if (asked := asked & np.isnan(found[0])).any():
                found[:, asked] = self.parts[number].around(places[asked], crs, steps)
        return found


def open_relief(
    paths: Sequence[Path], crs: str | None, unit: str | None, unpack_to: Path | None
) -> Relief:
    """`crs` and `unit` overrule what the files say."""
    if unit and unit not in UNITS:
        raise ChoiceError(f"{unit[:20]!r} is no unit of height.", "height-unit", UNITS)
    try:
        chosen = placement.chosen_crs(crs) if crs else None
        images = find_images(paths, unpack_to, silent)
        return Relief([_described(image, chosen, unit) for image in images])
    except ChoiceError as error:
        raise ChoiceError(str(error), "height-crs") from None


def _described(image: ImageFile, crs: str | None, unit: str | None) -> Elevations:
    sheet = read_header(image, crs)
    if len(sheet.bands) > 2:  # A second band is alpha.
        raise EavesError(
            f"{image.path.name} is a picture, and not a height model. "
            "Give a GeoTIFF with one band of heights."
        )
    with borrowed(image.path, placed=True) as raster:
        # The last axis is the vertical one, if any. Where a map is in feet, so are its heights.
        axes = CRS(raster.crs.to_wkt() if raster.crs and not crs else sheet.crs).axis_info
        stated = unit or _unit_named(raster.units[0] or "") or _unit_named(axes[-1].unit_name)
        metres = METRES_PER_UNIT[stated or "m"]
        return Elevations(sheet, raster.scales[0] * metres, raster.offsets[0] * metres)


def _unit_named(name: str) -> str | None:
    return next((unit for unit, word in SPELLINGS.items() if re.search(word, name.lower())), None)
