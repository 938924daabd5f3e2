"""Fifty houses and a terrace, in metres, and a comparison of such outlines."""

import numpy as np
import shapely
from pyproj import CRS

from core.crs import WGS84, reproject
from imagery.changes.finding import Side, find_changes

LOCAL = CRS(proj="tmerc", lon_0=3, lat_0=45, datum="WGS84", units="m")
X, Y = np.mgrid[0:300:30, 0:150:30].reshape(2, -1)
WIDTH, DEPTH = np.random.default_rng(0).uniform(8, 14, (2, len(X)))
HOUSES = shapely.box(X, Y, X + WIDTH, Y + DEPTH)
TERRACE = shapely.box(np.arange(0, 30, 6), -30, np.arange(6, 36, 6), -20)


def in_degrees(shapes):
    return reproject(np.array(shapes, object), LOCAL, WGS84)


def in_metres(shape):
    return reproject(np.array([shape]), WGS84, LOCAL)[0]


def side(outlines, confidences=None, area=None):
    return Side(in_degrees(outlines), confidences, area=area and in_degrees([area])[0])


def changes(footprints, roofs, observed=None, confidences=None, **options):
    return find_changes(side(footprints), side(roofs, confidences, observed), **options)


def flagged(cases):
    return {at: change for at, change in enumerate(cases.change) if change != "unchanged"}


def lawn_among(roofs):
    """The square of 36 m² in a rendered scene that lies furthest from its roofs."""
    x, y = np.mgrid[500_020:500_140:5, 4_999_860:4_999_980:5].reshape(2, -1)
    lawns = shapely.box(x, y, x + 6, y + 6)
    return lawns[shapely.distance(lawns, shapely.union_all(roofs)).argmax()]
