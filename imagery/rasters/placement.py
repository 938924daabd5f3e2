"""Where a sheet lies: its CRS, the size of its pixels on the ground, and its outline."""

import math
from collections.abc import Sequence
from functools import lru_cache

import numpy as np
import shapely
from affine import Affine
from pyproj import CRS, Geod, Transformer

from buildings.formats.placement import FILE_PATH
from core.arrays import Geometries
from core.crs import WGS84, crs_label, parse_crs, transformer
from core.errors import ChoiceError, EavesError
from imagery.rasters.antimeridian import unwrapped
from imagery.rasters.sheet import Sheet

# No aerial photograph is finer. Degrees that are read as metres are.
MIN_METRES_PER_PIXEL = 0.002
# Nor is any this coarse, but metres that are read as degrees are.
ABSURD_METRES_PER_PIXEL = 1000.0
EDGE_SEGMENTS = 8
EARTH = Geod(ellps="WGS84")


@lru_cache(maxsize=64)
def between(source: str, target: str) -> Transformer:
    return transformer(CRS(source), CRS(target))


def chosen_crs(text: str) -> str:
    try:
        return _standard(text)
    except EavesError as error:
        raise ChoiceError(str(error), "crs") from None


def stated_crs(name: str, text: str) -> str:
    if not text:
        raise _ask(f"{name} does not state its coordinate system.")
    if FILE_PATH.search(text):
        raise _ask(f"The coordinate system of {name} refers to another file.")
    try:
        return _standard(text)
    except EavesError:
        raise _ask(f"{name} states a coordinate system that is not tied to the Earth.") from None


@lru_cache(maxsize=64)
def _standard(text: str) -> str:
    """The WKT of the EPSG system that `text` spells out, so that sheets agree; else its own."""
    crs = parse_crs(text).to_2d()
    code = crs.to_epsg(min_confidence=90)
    return (CRS.from_epsg(code) if code else crs).to_wkt()


def ground_resolution(name: str, crs: str, transform: Affine, width: int, height: int) -> float:
    """The side in metres of a square as large as the central pixel. Checks that it is credible."""
    corners = [(width / 2 + right, height / 2 + down) for right, down in ((0, 0), (1, 0), (0, 1))]
    x, y = np.array([transform @ corner for corner in corners]).T
    move = between(crs, WGS84.srs).transform
    longitude, latitude = move(x, y)
    # Projections wrap round, so impossible coordinates show only in failing to come back.
    # Those just past the antimeridian come back with the other sign.
    back = move(longitude, latitude, direction="INVERSE")
    on_earth = (np.abs(longitude) <= 360).all() and (np.abs(latitude) <= 90).all()
    if not on_earth or not np.allclose(np.abs(back), np.abs((x, y)), rtol=0.01, atol=1000):
        raise _ask(f"In {crs_label(CRS(crs))}, {name} is not on Earth.")
    sides = EARTH.inv(longitude[[0, 0]], latitude[[0, 0]], longitude[1:], latitude[1:])[2]
    metres = math.sqrt(sides.prod())
    if not MIN_METRES_PER_PIXEL <= metres <= ABSURD_METRES_PER_PIXEL:
        raise _ask(f"In {crs_label(CRS(crs))}, the pixels of {name} are {metres:.2g} m across.")
    return metres


def outlines(sheets: Sequence[Sheet], shapes: Sequence[shapely.Geometry], crs: str) -> Geometries:
    """Take each shape from the pixels of its sheet to `crs`, all on one side of its seam."""
    sides = [max(sheet.width, sheet.height) / EDGE_SEGMENTS for sheet in sheets]
    placed = np.array(shapes, dtype=object)
    systems = np.array([sheet.crs for sheet in sheets], dtype=object)
    placed = np.where(systems == crs, placed, shapely.segmentize(placed, sides))
    points, owners = shapely.get_coordinates(placed, return_index=True)
    a, b, c, d, e, f = np.array([sheet.transform[:6] for sheet in sheets])[owners].T
    x, y = points.T
    points = np.column_stack([a * x + b * y + c, d * x + e * y + f])
    for system in set(systems) - {crs}:
        members = (systems == system)[owners]
        points[members] = np.column_stack(between(system, crs).transform(*points[members].T))
    points[:, 0] = unwrapped(points[:, 0], crs)
    return shapely.set_coordinates(placed, points)


def centre(sheets: Sequence[Sheet]) -> tuple[float, float]:
    """The longitude and latitude of the middle of the sheets' extent."""
    corners = [shapely.MultiPoint([(0, 0), (sheet.width, sheet.height)]) for sheet in sheets]
    points = shapely.get_coordinates(outlines(sheets, corners, WGS84.srs))
    longitude, latitude = ((points.min(axis=0) + points.max(axis=0)) / 2).tolist()
    return (longitude + 180) % 360 - 180, latitude


def utm_zone(longitude: float, latitude: float) -> CRS:
    return CRS.from_epsg((32601 if latitude >= 0 else 32701) + int((longitude + 180) // 6))


def _ask(problem: str) -> ChoiceError:
    return ChoiceError(f"{problem} Say which system it is in, such as EPSG:27700.", "crs")
