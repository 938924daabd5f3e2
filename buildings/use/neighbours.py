"""Which buildings stand near each other, and how each compares with those."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.spatial import KDTree

from core.arrays import Floats, Integers, Mask
from core.ranges import batches

NEIGHBOUR_COUNTS = (2, 8, 32)
# Two buildings are twins if their areas and their perimeters differ by about this share, together.
TWIN_WITHIN_SHARE = 0.1
# How fast a neighbour's vote fades as it grows unlike the building.
LIKENESS_SCALE = 0.3
MUCH_LARGER = np.log(2)
BUILDINGS_AT_ONCE = 50_000


@dataclass(frozen=True)
class Neighbours:
    """Each building's nearest others, centre to centre: a row for each rank, nearest first."""

    index: Integers
    """Where there are too few buildings, the rest is one past the last."""
    distance: Floats
    """In metres. NaN where there is no such neighbour."""
    unlike: Floats
    """The difference in ln(area) plus that in ln(perimeter)."""

    @classmethod
    def of(cls, centres: Floats, area: Floats, perimeter: Floats) -> Self:
        """Of buildings with the same centre, each may take another's place, but never its own."""
        count, tree = max(NEIGHBOUR_COUNTS), KDTree(centres)
        index = np.empty((count, len(centres)), dtype=np.int32)
        distance = np.empty(index.shape, dtype=np.float32)
        for rows in batches(len(centres), BUILDINGS_AT_ONCE):
            metres, found = (each.T for each in tree.query(centres[rows], k=count + 1))
            index[:, rows] = np.where(found[1:] == rows, found[0], found[1:])
            distance[:, rows] = np.where(np.isinf(metres[1:]), np.nan, metres[1:])
        near = cls(index, distance, np.zeros_like(distance))
        for size in np.log([area, perimeter], dtype=np.float32):
            near.unlike[:] += np.abs(size - near.values(size))
        return near

    def __getitem__(self, buildings: Integers) -> Self:
        return type(self)(*(ranks[:, buildings] for ranks in vars(self).values()))

    def votes(self) -> Floats:
        """Up to 1 for the nearest neighbour if it is just like the building. 0 for none."""
        rank = np.arange(1, len(self.index) + 1, dtype=np.float32)[:, None]
        return np.fmax(np.exp(self.unlike / -LIKENESS_SCALE) / np.sqrt(rank), 0)

    def values(self, values: Floats | Integers, count: int | None = None) -> Floats:
        """Look up a value of each building for each of its `count` nearest neighbours."""
        if len(values) <= max(NEIGHBOUR_COUNTS):  # Too few buildings to fill every rank.
            values = np.append(values.astype(np.float32), np.float32(np.nan))
        return values[self.index[:count]].astype(np.float32, copy=False)

    def mean(self, values: Floats, count: int | None = None) -> Floats:
        return known_mean(self.values(values, count))

    def pooled(self, values: Floats, own_votes: float) -> Floats:
        """The mean of each building's value and those of its look-alike neighbours, by votes."""
        theirs, votes = self.values(values), self.votes()
        theirs[votes == 0] = 0  # Not NaN, where there is no such neighbour.
        total = own_votes * values + np.einsum("ij,ij->j", votes, theirs)
        return total / (own_votes + votes.sum(axis=0))


def known_mean(values: Floats) -> Floats:
    """The mean of each column's numbers. NaN, without a warning, where it has none."""
    known = ~np.isnan(values)
    with np.errstate(invalid="ignore"):
        return np.where(known, values, 0).sum(axis=0) / known.sum(axis=0, dtype=np.float32)


def compare_with_neighbours(shape: dict[str, Floats], near: Neighbours) -> dict[str, Floats]:
    """Size, spacing and likeness among the nearest buildings. Size is ln(area in m2)."""
    size = np.log(shape["area"]).astype(np.float32)
    smaller_by = size - near.values(size)
    unlike = near.unlike
    twin = unlike < TWIN_WITHIN_SHARE

    def nearest(among: Mask) -> Floats:
        first = among.argmax(axis=0), np.arange(len(size))
        return np.where(among[first], near.distance[first], np.nan)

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
        "look_alike_votes": near.votes().sum(axis=0),
        "widths_to_twin": nearest(twin) / np.sqrt(shape["area"]),
        "distance_to_much_larger": nearest(smaller_by < -MUCH_LARGER),
        "distance_to_much_smaller": nearest(smaller_by > MUCH_LARGER),
    }
    in_order = np.sort(smaller_by, axis=0)
    columns |= {f"size_over_quartile_{n}": in_order[-1 - n * len(in_order) // 4] for n in (1, 2, 3)}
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


def layout(centres: Floats, orientation: Floats, near: Neighbours) -> dict[str, Floats]:
    """How the nearest buildings lie around each, from 0 to 1. Homes stand in rows, side by side."""
    east, north = (
        near.values(axis, 8) - axis for axis in (centres - centres[0]).T.astype(np.float32)
    )
    bearing = np.arctan2(north, east)

    def agreement(angles: Floats) -> Floats:
        return np.hypot(np.cos(angles).mean(axis=0), np.sin(angles).mean(axis=0))

    return {
        "layout_2_on_one_side": agreement(bearing[:2]),
        "layout_8_on_one_side": agreement(bearing),
        "layout_4_in_line": agreement(2 * bearing[:4]),
        "layout_end_to_end": (np.cos(bearing[:2] - np.radians(orientation)) ** 2).mean(axis=0),
    }
