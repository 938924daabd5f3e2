"""From a file's map coordinates to a place on Earth and a mesh in ground metres."""

import re
from contextlib import suppress
from functools import cache

import numpy as np

from core.arrays import Floats
from core.crs import WGS84, crs_label, parse_crs, transformer
from core.errors import ChoiceError, EavesError
from retrieval.meshes.mesh import Placement
from retrieval.meshes.placing import ELLIPSOID

# Only a code is taken from a file, since other forms of CRS can name files for PROJ to open.
EPSG_CODE = re.compile(r"EPSG(?:\.xml)?[:/# ]+(?:[\d.]{1,7}[:/])?(\d{4,5})", re.IGNORECASE)
# Germany's surveys have names of their own, such as urn:adv:crs:ETRS89_UTM32*DE_DHHN2016_NH.
GERMAN_NAMES = {
    "ETRS89_UTM32": 25832,
    "ETRS89_UTM33": 25833,
    "DE_DHDN_3GK2": 31466,
    "DE_DHDN_3GK3": 31467,
    "DE_DHDN_3GK4": 31468,
    "DE_DHDN_3GK5": 31469,
}
# Countries stretch one UTM zone well past its edge, but not this far.
MAX_OUTSIDE_AREA_OF_USE_DEGREES = 15.0
# A grid whose scale errs by less than this share is taken as true, as surveyors take it.
TRUE_SCALE_TOLERANCE = 0.01
LOCAL_METRES = 1_000.0
STEP_METRES = 10.0
METRES_IN_A_RADIAN = 6_371_000


class Grid:
    """A coordinate system, made ready to place many buildings."""

    def __init__(self, text: str) -> None:
        self.crs = parse_crs(text)
        self.in_degrees = self.crs.is_geographic
        self.move = transformer(self.crs, WGS84).transform
        first, _, *vertical = self.crs.axis_info
        self.north_first = first.direction == "north"
        across = first.unit_conversion_factor * (METRES_IN_A_RADIAN if self.in_degrees else 1)
        up = vertical[0].unit_conversion_factor if vertical else 1.0 if self.in_degrees else across
        self.units = np.array([across, across, up])
        area = self.crs.area_of_use
        self.area = np.reshape(area.bounds if area else (-180, -90, 180, 90), (2, 2))

    def locate(self, origin: Floats, latitude_first: bool) -> tuple[Placement, Floats] | None:
        """Where a point is, and the matrix from offsets to metres. None if it cannot be there."""
        orders = [[0, 1, 2]]
        # Files in a system whose northing comes first are written both ways.
        if self.north_first:
            orders.insert(0 if latitude_first and self.in_degrees else 1, [1, 0, 2])
        step = STEP_METRES / self.units[0]
        tries = []
        for order in orders:
            x, y, _ = origin[order]
            points = np.array(self.move([x, x + step, x], [y, y, y + step]))
            tries.append((self._degrees_outside(points[:, 0]), order, points))
        outside, order, (longitudes, latitudes) = min(tries, key=lambda each: each[0])
        # Near its origin, a system is often named by a file whose coordinates are only local.
        is_local = not self.in_degrees and np.abs(origin[:2]).max() < LOCAL_METRES / self.units[0]
        if outside > (0 if is_local else MAX_OUTSIDE_AREA_OF_USE_DEGREES):
            return None
        bearings, _, lengths = ELLIPSOID.inv(
            longitudes[[0, 0]], latitudes[[0, 0]], longitudes[1:], latitudes[1:]
        )
        scale = self.units.copy()
        if self.in_degrees or np.abs(lengths / STEP_METRES - 1).max() > TRUE_SCALE_TOLERANCE:
            scale[:2] = lengths / step
        # Some grids, such as Czechia's, are mirror images of the ground.
        scale[0] *= np.sign(np.sin(np.radians(bearings[0] - bearings[1])))
        placement = Placement(float(longitudes[0]), float(latitudes[0]), float(bearings[1] % 360))
        return placement, np.eye(3)[order] * scale[:, None]

    def misfit(self) -> ChoiceError:
        return ChoiceError(
            f"In {crs_label(self.crs)}, it lies far from where that system is used. "
            "Say which system it is in.",
            "crs",
        )

    def _degrees_outside(self, point: Floats) -> float:
        if not (np.abs(point) <= (180, 90)).all():
            return np.inf
        beyond = np.maximum(self.area[0] - point, point - self.area[1]).clip(0)
        spans_antimeridian = self.area[0, 0] > self.area[1, 0]
        return beyond[1] if spans_antimeridian else beyond.max()


def chosen_grid(text: str) -> Grid:
    try:
        return Grid(text)
    except EavesError as error:
        raise ChoiceError(str(error), "crs") from None


@cache
def stated_grid(name: str) -> Grid | None:
    """The system that a file names, as a code, a URN or a URL, if it is known."""
    codes = EPSG_CODE.findall(name) or [code for word, code in GERMAN_NAMES.items() if word in name]
    # A second code is that of the heights, whose unit may differ.
    for count in range(min(len(codes), 2), 0, -1):
        with suppress(EavesError):
            return Grid("EPSG:" + "+".join(map(str, codes[:count])))
    return None
