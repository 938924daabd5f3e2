"""The pixels that a caller wants imagery resampled to."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from affine import Affine
from numpy.typing import NDArray
from pyproj import CRS

type Pixels = NDArray[np.uint8]
"""Rows, columns and, for a picture, bands."""
type Bounds = tuple[float, float, float, float]
"""West, south, east and north."""
type Box = tuple[int, int, int, int]
"""Left, top, right and bottom, on the edges of pixels."""


@dataclass(frozen=True)
class Grid:
    """A north-up rectangle of square pixels."""

    crs: CRS
    transform: Affine
    width: int
    height: int

    @classmethod
    def covering(cls, bounds: Bounds, crs: CRS, pixel_size: float) -> Self:
        """Start at the north-west corner of `bounds`. Sizes are in the units of `crs`."""
        west, south, east, north = bounds
        width, height = (
            math.ceil(round(side / pixel_size, 6)) for side in (east - west, north - south)
        )
        return cls(crs, Affine(pixel_size, 0, west, 0, -pixel_size, north), width, height)

    @property
    def bounds(self) -> Bounds:
        west, north = self.transform @ (0, 0)
        east, south = self.transform @ (self.width, self.height)
        return west, south, east, north


def overlap(one: Box, other: Box) -> Box | None:
    left, top = max(one[0], other[0]), max(one[1], other[1])
    right, bottom = min(one[2], other[2]), min(one[3], other[3])
    return (left, top, right, bottom) if left < right and top < bottom else None


def shifted(box: Box, right: int, down: int) -> Box:
    return box[0] + right, box[1] + down, box[2] + right, box[3] + down


def within(inner: Box, outer: Box) -> tuple[slice, slice]:
    """The rows and columns that `inner` takes up in an array of `outer`."""
    left, top, right, bottom = shifted(inner, -outer[0], -outer[1])
    return slice(top, bottom), slice(left, right)


def shape_of(box: Box) -> tuple[int, int]:
    return box[3] - box[1], box[2] - box[0]
