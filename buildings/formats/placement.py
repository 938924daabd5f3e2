"""Deciding a layer's CRS, and checking that it puts the features somewhere believable."""

import re

import numpy as np
import shapely
from pyproj import CRS, Geod
from pyproj.exceptions import ProjError

from buildings.formats.layer import RawLayer, Request
from core.arrays import Floats, Geometries, Mask
from core.crs import WGS84, crs_label, parse_crs, transformer
from core.errors import ChoiceError, EavesError

# A building may straddle the antimeridian.
MAX_LONGITUDE_DEGREES = 181.0
MAX_LATITUDE_DEGREES = 90.0
# The typical line or polygon is over a centimetre across.
MIN_SIZE_DEGREES = 1e-7
# Countries stretch one UTM zone well past its edge, but not this far.
MAX_OUTSIDE_KM = 2500
# A CRS may name a grid or a file of definitions by its path, which PROJ would then open.
FILE_PATH = re.compile(r"""[="@,]\s*[.~]?/|\.\./|\\(/|u00[2-7])""")


def place(geometry: Geometries, layer: RawLayer, request: Request) -> tuple[CRS, Mask]:
    """Return the CRS, and which outlines it puts on Earth. Ask if it cannot be the right one."""
    chosen, wanted = request.crs, request.wanted
    assumed = layer.degrees_by_default and not (chosen or layer.crs)
    crs = WGS84 if assumed else _stated_crs(chosen, layer.crs)
    corners = _in_degrees(shapely.bounds(geometry).reshape(-1, 2, 2), crs)
    on_earth = (np.abs(corners) <= (MAX_LONGITUDE_DEGREES, MAX_LATITUDE_DEGREES)).all(axis=(1, 2))

    corners = corners[on_earth]
    sizes = np.abs(np.diff(corners, axis=1)).max(axis=2)
    if on_earth.mean() < 0.5:
        problem = "are not on Earth"
    elif 0 not in wanted.dimensions and np.median(sizes) < MIN_SIZE_DEGREES:
        problem = "are less than a centimetre across"
    elif assumed and np.median(sizes) > wanted.max_degrees:
        problem = "are kilometres across"
    elif not chosen and kilometres_outside(np.median(corners[:, 0], axis=0), crs) > MAX_OUTSIDE_KM:
        problem = "lie far from where that system is used"
    else:
        return crs, on_earth
    reading = "Read as longitude and latitude" if assumed else f"In {crs_label(crs)}"
    raise _ask(f"{reading}, the file's {wanted.noun} {problem}.")


def _stated_crs(chosen: str, declared: str | None) -> CRS:
    if not (text := chosen or declared):
        raise _ask("The file does not state its coordinate system.")
    if not chosen and FILE_PATH.search(text):
        raise _ask("The file's coordinate system refers to another file.")
    try:
        crs = parse_crs(text)
    except EavesError as error:
        if chosen:
            raise ChoiceError(str(error), "crs") from None
        raise _ask("The file states a coordinate system that is not tied to the Earth.") from None
    # A GeoPackage's way to have no CRS.
    if crs.name.lower().startswith("undefined"):
        raise _ask("The file does not state its coordinate system.")
    # OGC:CRS84 differs only in axis order, and most programs know the EPSG code better.
    return WGS84 if crs.equals(WGS84, ignore_axis_order=True) else crs


def _in_degrees(points: Floats, crs: CRS) -> Floats:
    try:
        move = transformer(crs, WGS84).transform
    except ProjError:
        raise _ask(f"There is no way from {crs_label(crs)} to longitude and latitude.") from None
    degrees = np.stack(move(points[..., 0], points[..., 1]), axis=-1)
    if crs.is_projected:
        # Projections wrap round, so impossible coordinates show only in failing to come back.
        back = np.stack(move(degrees[..., 0], degrees[..., 1], direction="INVERSE"), axis=-1)
        degrees[~np.isclose(back, points, rtol=0.01, atol=1000)] = np.inf
    return degrees


def kilometres_outside(point: Floats, crs: CRS) -> float:
    """How far a longitude and latitude are from a system's area of use. Zero if it has none."""
    # One that was read from WKT may have lost its area, which its code still has.
    authority = None if crs.area_of_use else crs.to_2d().to_authority()
    if (area := (CRS.from_authority(*authority) if authority else crs).area_of_use) is None:
        return 0.0
    longitude, latitude = point
    half_width = ((area.east - area.west) % 360 or 360) / 2
    middle = area.west + half_width
    east = np.clip((longitude - middle + 180) % 360 - 180, -half_width, half_width)
    nearest = middle + east, np.clip(latitude, area.south, area.north)
    return Geod(ellps="WGS84").inv(longitude, latitude, *nearest)[2] / 1000


def _ask(problem: str) -> ChoiceError:
    return ChoiceError(f"{problem} Say which system it is in, such as EPSG:27700.", "crs")
