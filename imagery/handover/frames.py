"""A piece of ground as a picture on paper. Lengths on the paper are in millimetres."""

import math
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
import shapely
from pyproj import CRS

from core.arrays import Floats, Geometries
from core.crs import WGS84, metric_zones, reproject
from imagery.rasters.grid import Grid
from imagery.rasters.mosaic import Mosaic

PIXELS_PER_MM = 7
MIN_SIDE_M = 45.0
FRAME_OVER_SUBJECT = 1.5
MAX_BAR_MM = 40.0
NO_IMAGERY_GREY = 235
JPEG_QUALITY = 85


@dataclass(frozen=True)
class Frame:
    """North is up."""

    crs: CRS
    centre: Floats
    metres_per_mm: float
    size_mm: Floats

    @classmethod
    def around(cls, subject: Geometries, width_mm: float, height_mm: float) -> Self:
        """Around outlines in WGS 84, with enough of their setting to find them by."""
        _, crs = next(metric_zones(subject))
        low, high = shapely.total_bounds(reproject(subject, WGS84, crs)).reshape(2, 2)
        size_mm = np.array([width_mm, height_mm])
        shown_m = np.maximum(FRAME_OVER_SUBJECT * (high - low), MIN_SIDE_M)
        return cls(crs, (low + high) / 2, float((shown_m / size_mm).max()), size_mm)

    def path(self, outlines: Geometries, east_m: float = 0, north_m: float = 0) -> str:
        """Outlines in WGS 84, moved this far, as the `d` of an SVG path."""
        rings = shapely.get_rings(shapely.get_parts(reproject(outlines, WGS84, self.crs)))
        commands = []
        for ring in rings:
            metres = shapely.get_coordinates(ring) + np.array([east_m, north_m]) - self.centre
            points = metres * (1, -1) / self.metres_per_mm + self.size_mm / 2
            commands.append(f"M{' '.join(f'{x:.2f},{y:.2f}' for x, y in points)}Z")
        return "".join(commands)

    def scale_bar(self) -> tuple[int, float]:
        """A round number of metres, and their length on the paper."""
        longest_m = MAX_BAR_MM * self.metres_per_mm
        power = 10 ** math.floor(math.log10(longest_m))
        metres = max(step * power for step in (1, 2, 5) if step * power <= longest_m)
        return metres, round(metres / self.metres_per_mm, 2)

    def photograph(self, mosaic: Mosaic) -> bytes:
        """As a JPEG."""
        reach = self.size_mm / 2 * self.metres_per_mm
        bounds = (*self.centre - reach, *self.centre + reach)
        pixels, valid = mosaic.read(
            Grid.covering(bounds, self.crs, self.metres_per_mm / PIXELS_PER_MM)
        )
        pixels[~valid] = NO_IMAGERY_GREY
        quality = [cv2.IMWRITE_JPEG_QUALITY, JPEG_QUALITY]
        return cv2.imencode(".jpg", pixels[..., ::-1], quality)[1].tobytes()
