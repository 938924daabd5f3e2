"""How the roofs of a run sit on their footprints."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import shapely

from core.arrays import Floats, Geometries

MAX_AREA_RATIO = 1.6
MIN_PAIRS = 10
MAX_OVERHANG_M = 1.5


@dataclass(frozen=True)
class Fit:
    """Taken from medians, since most buildings have not changed."""

    overhang_m: float = 0
    """How far a usual roof reaches beyond its walls."""
    noise_m: float = 0
    """How far that differs from one building to the next: the median."""

    @classmethod
    def of(cls, footprints: Geometries, roofs: Geometries) -> Self:
        """From footprints and their roofs, in the same order."""
        below, above = shapely.area(footprints), shapely.area(roofs)
        alike = np.abs(np.log(above / below)) < np.log(MAX_AREA_RATIO)
        if alike.sum() < MIN_PAIRS:
            return cls()
        # The root of the area that a rim of this width adds, as in `grown_m2`.
        length = shapely.length(footprints[alike])
        rims = (np.sqrt(np.abs(length**2 + 16 * (above - below)[alike])) - length) / 8
        overhang = np.median(rims)
        noise = np.median(np.abs(rims - overhang))
        # Rounded, since GEOS makes nothing of a polygon that is buffered by next to nothing.
        return cls(float(overhang.clip(-MAX_OVERHANG_M, MAX_OVERHANG_M).round(2)), float(noise))

    def grown_m2(self, footprints: Geometries) -> Floats:
        """The area of each one's roof, if nothing has changed."""
        rim = self.overhang_m
        return shapely.area(footprints) + rim * shapely.length(footprints) + 4 * rim**2

    def walls_of(self, roofs: Geometries) -> Geometries:
        if not self.overhang_m:
            return roofs
        return shapely.buffer(roofs, -self.overhang_m, join_style="mitre")
