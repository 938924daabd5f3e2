"""Finds the footprints that look like an outline.

pgvector picks the candidates from the layer's vectors, which it reads whole. Unlike an HNSW
graph, that is exact under any filter and among thousands of equal boxes, and needs no upkeep.
"""

from dataclasses import dataclass

import numpy as np
import shapely
from django.db.models import F, QuerySet
from django.db.models.functions import Abs
from pgvector import HalfVector
from pgvector.django import L2Distance

from buildings.lookalikes.harmonics import standardised
from buildings.lookalikes.index import shape_model
from buildings.lookalikes.likeness import SPARE_CANDIDATES, rank
from buildings.lookalikes.models import Signature
from buildings.lookalikes.vectors import projected, vectors
from buildings.measures import measure
from buildings.models import Building, Layer

SAME_SIZE_AREA_RATIO = 1.5
SIZE_WEIGHT = 0.02  # Only enough to choose among outlines that are otherwise the same.
LEAST_KEPT_SHARE = 0.75  # Of the candidates. A filter that keeps fewer is narrow.


@dataclass(frozen=True)
class Match:
    building: Building
    likeness: float
    overlay: shapely.Geometry


@dataclass(frozen=True)
class Found:
    area_m2: float
    overlay: shapely.Geometry
    matches: list[Match]


def outline_of(building: Building) -> shapely.Geometry:
    return shapely.from_wkb(bytes(building.geometry.wkb))


def find(
    layer: Layer, among: QuerySet[Building], outline: shapely.Geometry, same_size: bool, count: int
) -> Found:
    """The likest to a WGS 84 outline of some of a layer's buildings, after `index.catch_up`."""
    query = np.array([outline])
    planar, (_, courtyards) = projected(query), measure(query)
    area_m2 = planar[0].area
    (vector,) = vectors(shape_model(), planar, courtyards)

    unlike_size = Abs(F("area_m2") - area_m2) / (F("area_m2") + area_m2)
    distance = L2Distance("vector", HalfVector(vector)) + SIZE_WEIGHT * unlike_size
    nearest = layer.signatures.order_by(distance, "pk")
    if same_size:
        sizes = area_m2 / SAME_SIZE_AREA_RATIO, area_m2 * SAME_SIZE_AREA_RATIO
        nearest = nearest.filter(area_m2__range=sizes)

    buildings = _candidates(nearest, among, count + SPARE_CANDIDATES)
    outlines = np.array([outline, *map(outline_of, buildings)])
    theirs = np.array([each.courtyards for each in buildings])
    order, likeness, laid = rank(planar[0], courtyards[0], projected(outlines)[1:], theirs)
    matches = [Match(buildings[row], likeness[row], laid[row]) for row in order[:count]]
    return Found(area_m2, standardised(planar)[0], matches)


def _candidates(
    nearest: QuerySet[Signature], among: QuerySet[Building], count: int
) -> list[Building]:
    """Joining every signature to its building is slow, so only a narrow filter pays for that."""
    ids = nearest.values_list("building", flat=True)
    rows = among.order_by("id").defer("attributes", "source_geometry")
    first = list(ids[:count])
    buildings = list(rows.filter(id__in=first))
    if len(first) == count and len(buildings) < count * LEAST_KEPT_SHARE:
        return list(rows.filter(id__in=list(ids.filter(building__in=among)[:count])))
    return buildings
