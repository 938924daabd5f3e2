"""Coordinate systems: naming them, moving between them, and choosing one to measure in."""

from collections.abc import Iterator
from contextlib import suppress

import numpy as np
import shapely
from pyproj import CRS, Transformer
from pyproj.exceptions import ProjError

from core.arrays import Floats, Geometries, Integers
from core.errors import EavesError

WGS84 = CRS.from_epsg(4326)

# Within half of this from its central meridian, a transverse Mercator errs by under 0.25%.
ZONE_WIDTH_DEGREES = 8.0
# East or west of this, a longitude is beside the antimeridian.
SEAM_DEGREES = 179.0


def parse_crs(text: str) -> CRS:
    """Read a CRS as people type it: `EPSG:27700`, `27700`, WKT or a PROJ string."""
    with suppress(ProjError):
        crs = CRS.from_user_input(text.strip())
        if crs.is_projected or crs.is_geographic:
            transformer(WGS84, crs)  # Some codes name a family of systems, or another planet's.
            return crs
    raise EavesError(
        f"{text[:80]!r} is not a known map coordinate system. Give a code such as EPSG:27700."
    )


def crs_label(crs: CRS) -> str:
    """Name a CRS for people, with its code if it has one."""
    authority = crs.to_authority()
    return f"{crs.name} ({':'.join(authority)})" if authority else crs.name


def transformer(source: CRS, target: CRS) -> Transformer:
    """Make a transformer that takes and gives x before y, as GIS files store them."""
    return Transformer.from_crs(source.to_2d(), target.to_2d(), always_xy=True)


def reproject(geometries: Geometries, source: CRS, target: CRS) -> Geometries:
    """Move geometries to another CRS. Heights stay as they are."""
    if source.equals(target, ignore_axis_order=True):
        return geometries
    move = transformer(source, target).transform

    def move_coordinates(coordinates: Floats) -> Floats:
        coordinates[:, 0], coordinates[:, 1] = move(coordinates[:, 0], coordinates[:, 1])
        return coordinates

    moved = shapely.transform(geometries, move_coordinates, include_z=None)
    return _in_one_piece(moved) if target.is_geographic else moved


def _in_one_piece(geometries: Geometries) -> Geometries:
    """What straddles the antimeridian goes on past 180°, where it would stretch round the world."""
    west, _, east, _ = shapely.bounds(geometries).T
    for number in np.flatnonzero((west < -SEAM_DEGREES) & (east > SEAM_DEGREES)):
        points = shapely.get_coordinates(geometries[number], include_z=geometries[number].has_z)
        if (np.abs(points[:, 0]) > SEAM_DEGREES).all():
            points[:, 0] %= 360
            geometries[number] = shapely.set_coordinates(geometries[number], points)
    return geometries


def metric_zones(geometries: Geometries) -> Iterator[tuple[Integers, CRS]]:
    """Group WGS 84 geometries so that each group can be measured in one local projection.

    Yields each group's indices and its CRS, in metres. A city, or a small country, is one group.
    """
    longitude, latitude = shapely.bounds(geometries)[:, :2].T
    middle = np.quantile(longitude, 0.5, method="nearest")
    east_of_middle = (longitude - middle + 180) % 360 - 180
    zones = np.round(east_of_middle / ZONE_WIDTH_DEGREES)
    for zone in np.unique(zones):
        members = np.flatnonzero(zones == zone)
        # Rounded, so that adding a few buildings does not move the origin and with it the results.
        lon_0 = round(middle + np.median(east_of_middle[members]), 1)
        lat_0 = round(np.median(latitude[members]), 1)
        yield members, CRS(proj="tmerc", lon_0=lon_0, lat_0=lat_0, datum="WGS84", units="m")
