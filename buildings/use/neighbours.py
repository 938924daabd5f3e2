"""Which buildings stand near each other, and how each compares with those."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from core.arrays import Floats, Integers
from core.ranges import batches

NEIGHBOUR_COUNTS = (2, 8, 32)
# Two buildings are twins if their areas and their perimeters differ by about this share, together.
TWIN_WITHIN_SHARE = 0.1
BUILDINGS_AT_ONCE = 50_000


@dataclass(frozen=True)
class Neighbours:
    """Each building's nearest others, centre to centre: a row for each rank, nearest first."""

    index: Integers
    """Where there are too few buildings, the rest is one past the last."""
    distance: Floats
    """In metres. NaN where there is no such neighbour."""

    @classmethod
    def of(cls, centres: Floats) -> Self:
        """Of buildings with the same centre, each may take another's place, but never its own."""
        count, tree = max(NEIGHBOUR_COUNTS), KDTree(centres)
        index = np.empty((count, len(centres)), dtype=np.int32)
        distance = np.empty(index.shape, dtype=np.float32)
        for rows in batches(len(centres), BUILDINGS_AT_ONCE):
            metres, found = (each.T for each in tree.query(centres[rows], k=count + 1))
            index[:, rows] = np.where(found[1:] == rows, found[0], found[1:])
            distance[:, rows] = np.where(np.isinf(metres[1:]), np.nan, metres[1:])
        return cls(index, distance)

    def __getitem__(self, buildings: Integers) -> Self:
        return type(self)(self.index[:, buildings], self.distance[:, buildings])

    def values(self, values: Floats | Integers, count: int | None = None) -> Floats:
        """Look up a value of each building for each of its `count` nearest neighbours."""
        if len(values) <= len(self.index):  # Too few buildings to fill every rank.
            values = np.concatenate([values, [np.nan]])
        return values[self.index[:count]].astype(np.float32, copy=False)

    def mean(self, values: Floats, count: int | None = None) -> Floats:
        return known_mean(self.values(values, count))


def known_mean(values: Floats) -> Floats:
    """The mean of each column's numbers. NaN, without a warning, where it has none."""
    known = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return np.where(known, values, 0).sum(axis=0) / known.sum(axis=0, dtype=np.float32)


def compare_with_neighbours(shape: dict[str, Floats], near: Neighbours) -> dict[str, Floats]:
    """Size, spacing and likeness among the nearest buildings. Size is ln(area in m2)."""
    size = np.log(shape["area"]).astype(np.float32)
    outline = np.log(shape["perimeter"]).astype(np.float32)
    smaller_by = size - near.values(size)
    unlike = np.abs(smaller_by) + np.abs(outline - near.values(outline))
    twin = unlike < TWIN_WITHIN_SHARE
    # Walls that are parallel or square to each other agree, so the angle counts four times.
    heading = np.radians(4 * shape["orientation"]).astype(np.float32)
    columns = {
        "gap_to_nearest": near.distance[0] - np.sqrt(shape["area"]),
        "size_over_nearest": smaller_by[0],
        "alignment_with_8": known_mean(np.cos(heading - near.values(heading, 8))),
        "corners_of_8": near.mean(shape["corners"], 8),
        "width_of_8": near.mean(shape["width"], 8),
        "elongation_of_8": near.mean(np.log(shape["elongation"]), 8),
        "twins_of_neighbours": near.mean(twin.mean(axis=0), 8),
        "unlikeness_to_most_alike": np.fmin.reduce(unlike),
    }
    for count in NEIGHBOUR_COUNTS:
        difference = known_mean(smaller_by[:count])
        columns |= {
            f"spacing_of_{count}": near.distance[count - 1],
            f"size_of_{count}": size - difference,
            f"size_over_{count}": difference,
            f"size_over_largest_of_{count}": np.fmin.reduce(smaller_by[:count]),
            f"size_spread_of_{count}": known_mean(np.abs(smaller_by[:count] - difference)),
            f"smaller_among_{count}": (smaller_by[:count] > TWIN_WITHIN_SHARE).mean(axis=0),
            f"unlikeness_to_{count}": known_mean(unlike[:count]),
            f"twins_among_{count}": twin[:count].sum(axis=0, dtype=np.float32),
        }
    return columns
