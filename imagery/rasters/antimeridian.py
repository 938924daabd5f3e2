"""Degrees and Web Mercator, whose x starts again at 180°, where a sheet just goes on."""

import math
from functools import lru_cache

import numpy as np
import shapely
from pyproj import CRS
from shapely.affinity import translate

from core.arrays import Floats

WEB_MERCATOR = CRS.from_epsg(3857)
WORLD_METRES = 2 * math.pi * 6_378_137.0


@lru_cache(maxsize=64)
def _world_width(crs: str) -> float:
    """In the system's own unit, or 0 if it does not go round the world."""
    system = CRS(crs)
    if system.is_geographic:
        return math.tau / system.axis_info[0].unit_conversion_factor
    return WORLD_METRES * (system == WEB_MERCATOR)


def shifts(crs: str) -> tuple[float, ...]:
    """What can be added to an x without changing the place that it names."""
    return (0, -width, width) if (width := _world_width(crs)) else (0,)


def unwrapped(x: Floats, crs: str) -> Floats:
    """The same places, each as near as can be to the first."""
    if not (width := _world_width(crs)) or not (known := x[np.isfinite(x)]).size:
        return x
    return x - width * np.rint((x - known[0]) / width)


def wrapped(ground: shapely.Geometry, crs: str) -> shapely.Geometry:
    """With whatever lies past 180° cut off, and put on the other side of the world."""
    west, south, east, north = ground.bounds
    if not 0 < (edge := _world_width(crs) / 2) < max(-west, east):
        return ground
    world = shapely.box(-edge, south, edge, north)
    return shapely.union_all([translate(ground, shift) & world for shift in shifts(crs)])
