"""How well detected outlines match true ones."""

from dataclasses import astuple, dataclass
from typing import Self

import numpy as np
import shapely

from core.arrays import Geometries, Integers
from core.polygons import shared_areas

MATCH_IOU = 0.5
MIN_AREA_M2 = 10


@dataclass(frozen=True)
class Tally:
    """Counts and areas, which add up over the tiles of a place."""

    true: int = 0
    found: int = 0
    matched: int = 0
    true_m2: float = 0
    found_m2: float = 0
    shared_m2: float = 0

    def __add__(self, other: Self) -> Self:
        return type(self)(*(a + b for a, b in zip(astuple(self), astuple(other), strict=True)))

    @property
    def precision(self) -> float:
        return self.matched / max(self.found, 1)

    @property
    def recall(self) -> float:
        return self.matched / max(self.true, 1)

    @property
    def f1(self) -> float:
        return 2 * self.matched / max(self.true + self.found, 1)

    @property
    def pixel_iou(self) -> float:
        return self.shared_m2 / max(self.true_m2 + self.found_m2 - self.shared_m2, 1)


def matches(truth: Geometries, found: Geometries) -> tuple[Integers, Integers]:
    """Pair outlines in metres at an IoU of 0.5, leaving out those under 10 m²."""
    true_area, found_area = shapely.area(truth), shapely.area(found)
    real, said, shared = shared_areas(truth, found)
    iou = shared / (true_area[real] + found_area[said] - shared)
    large = np.minimum(true_area[real], found_area[said]) >= MIN_AREA_M2
    match = large & (iou >= MATCH_IOU)
    return real[match], said[match]


def tally(truth: Geometries, found: Geometries) -> Tally:
    """Each outline counts in one match at most."""
    roofs, marked = (
        shapely.disjoint_subset_union_all(truth),
        shapely.disjoint_subset_union_all(found),
    )
    return Tally(
        true=int((shapely.area(truth) >= MIN_AREA_M2).sum()),
        found=int((shapely.area(found) >= MIN_AREA_M2).sum()),
        matched=min(len(set(rows)) for rows in matches(truth, found)),
        true_m2=roofs.area,
        found_m2=marked.area,
        shared_m2=roofs.intersection(marked).area,
    )
