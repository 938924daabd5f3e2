"""The coordinate systems in which a layer is served, with their axes in the official order."""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
import shapely
from pyproj import CRS

from buildings.models import Layer
from core.arrays import Geometries
from core.crs import WGS84, reproject, transformer
from core.errors import EavesError

CRS84 = "http://www.opengis.net/def/crs/OGC/1.3/CRS84"
EPSG = "http://www.opengis.net/def/crs/EPSG/0/{}"
COMMON_CODES = (4326, 3857)
SYSTEMS_KEPT = 64
# PROJ trusts a match no more than this where only the order of the axes differs.
LEAST_CONFIDENCE_PERCENT = 25
MARGIN_DEGREES = 0.01
# A straight side in one system is a curve in another.
PIECES_A_SIDE = 128

type Box = tuple[float, float, float, float]


@dataclass(frozen=True)
class System:
    uri: str
    crs: CRS
    is_own: bool = False
    """Whether the source's coordinates are in it, and can be served untouched."""
    north_first: bool = False

    def written(self, outlines: Geometries) -> Geometries:
        """From the source's geometry if `is_own`, and otherwise from WGS 84."""
        moved = outlines if self.is_own else reproject(outlines, WGS84, self.crs)
        turned = shapely.orient_polygons(shapely.force_2d(moved))
        return shapely.transform(turned, np.fliplr) if self.north_first else turned

    def ground(self, box: Box, extent: Box) -> shapely.Geometry:
        """A client's box in WGS 84, at least as far as it lies in a layer's extent."""
        west, south, east, north = (box[1], box[0], box[3], box[2]) if self.north_first else box
        if south > north or (west > east and not self.crs.is_geographic):
            raise EavesError("bbox must give its lower corner first.")
        spans = [(west, east)] if west <= east else [(west, 180), (-180, east)]
        # A map that is zoomed out reaches places where a national system has no coordinates.
        margin = MARGIN_DEGREES * np.array([-1, -1, 1, 1])
        reach = transformer(WGS84, self.crs).transform_bounds(*(extent + margin))
        corners = [
            (np.maximum((left, south), reach[:2]), np.minimum((right, north), reach[2:]))
            for left, right in spans
        ]
        pieces = np.array([_outline(*pair) for pair in corners if (pair[0] <= pair[1]).all()])
        return shapely.union_all(reproject(pieces, self.crs, WGS84)) if len(pieces) else NOWHERE


NOWHERE = shapely.Polygon()


def _outline(lower: np.ndarray, upper: np.ndarray) -> shapely.Geometry:
    """A box with no width or height is a line or a point."""
    box = shapely.convex_hull(shapely.box(*lower, *upper))
    return shapely.segmentize(box, box.length / 4 / PIECES_A_SIDE) if box.length else box


def systems_of(layer: Layer) -> dict[str, System]:
    """By URI. CRS84 is first, as the standard asks."""
    return _systems(layer.crs)


@lru_cache(SYSTEMS_KEPT)
def _systems(wkt: str) -> dict[str, System]:
    own = CRS(wkt).to_2d()
    systems = [System(CRS84, WGS84), *(_official(code, CRS(code)) for code in COMMON_CODES)]
    if (code := _code_of(own)) and code != WGS84.to_epsg():
        systems.append(_official(code, own, is_own=True))
    return {system.uri: system for system in systems}


def _official(code: int, crs: CRS, *, is_own: bool = False) -> System:
    first, second = (axis.direction for axis in CRS(code).axis_info[:2])
    return System(EPSG.format(code), crs, is_own, (first, second) == ("north", "east"))


def _code_of(crs: CRS) -> int | None:
    """The EPSG code with the same coordinates. A `.prj` file puts east first, whatever it says."""
    crs = (crs.is_bound and crs.source_crs) or crs
    codes = (int(match.code) for match in crs.list_authority("EPSG", LEAST_CONFIDENCE_PERCENT))
    return next((code for code in codes if transformer(crs, CRS(code)).name == "noop"), None)
