"""Comparing WGS 84 outlines from two editions."""

from dataclasses import dataclass

import numpy as np
import shapely

from core.arrays import Floats, Geometries, Integers, Mask
from core.crs import WGS84, metric_zones, reproject
from core.polygons import centres_of, shared_areas

# Rounding to decimetres, or to six decimals of a degree, moves a corner by up to 8 cm.
SAME_WITHIN_M = 0.1
EXACT_WITHIN_DEGREES = 1e-8
DRIFT_VARIES_DEGREES = 1e-5  # Up to a metre, across a city.


def are_same(ones: Geometries, others: Geometries) -> Mask:
    """Pair by pair, whatever the order of their vertices and however many lie along a wall."""
    same = shapely.equals_exact(ones, others, EXACT_WITHIN_DEGREES)
    unsure = np.flatnonzero(~same)
    unsure = unsure[
        shapely.intersects(*(shapely.envelope(each[unsure]) for each in (ones, others)))
    ]
    for zone, crs in metric_zones(ones[unsure]) if len(unsure) else ():
        one, other = (reproject(each[unsure[zone]], WGS84, crs) for each in (ones, others))
        same[unsure[zone]] = shapely.hausdorff_distance(one, other) <= SAME_WITHIN_M
    return same


def only_drifted(ones: Geometries, others: Geometries) -> Mask:
    """The pairs that differ only by the shift that they share, as two datum transformations do."""
    shifts = centres_of(others) - centres_of(ones)
    usual = np.abs(shifts - np.median(shifts, axis=0)).max(axis=1) < DRIFT_VARIES_DEGREES
    each = np.repeat(shifts, shapely.get_num_coordinates(ones), axis=0)
    return usual & are_same(shapely.transform(ones, lambda points: points + each), others)


@dataclass(frozen=True)
class Overlaps:
    """One entry for each pair that meets. Shares of an area come out the same in any unit."""

    one: Integers
    other: Integers
    of_one: Floats
    """The share of the first that the second covers."""
    of_other: Floats

    @property
    def likeness(self) -> Floats:
        """Intersection over union."""
        return 1 / (1 / self.of_one + 1 / self.of_other - 1)


def overlaps(ones: Geometries, others: Geometries) -> Overlaps:
    ones, others = _valid(ones), _valid(others)
    one, other, area = shared_areas(ones, others)
    one, other, area = one[area > 0], other[area > 0], area[area > 0]
    return Overlaps(one, other, area / shapely.area(ones)[one], area / shapely.area(others)[other])


def _valid(outlines: Geometries) -> Geometries:
    """A ring that touches itself in its own CRS may cross itself by a hair in degrees."""
    mended, broken = outlines.copy(), ~shapely.is_valid(outlines)
    mended[broken] = shapely.make_valid(outlines[broken], method="structure")
    return mended
