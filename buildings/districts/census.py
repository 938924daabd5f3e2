"""A layer counted by district and class, once for each revision, with the rates that follow."""

from collections import defaultdict
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache

from django.db.models import Case, Count, F, QuerySet, Sum, When
from django.db.models.functions import Sqrt

from buildings.districts import residents
from buildings.districts.models import Assumptions, District
from buildings.districts.placing import IS_PLACED, place_buildings
from buildings.districts.residents import FloorAreas, Group, Rates
from buildings.models import Building, Layer
from buildings.selection import select

LAYERS_KEPT = 4
MAX_FLOORS = 90  # Below 99, which registers write for "not known".
MAX_FLOORS_PER_METRE = 3  # Of the footprint's side. The slenderest towers come close.

BELIEVABLE_FLOORS = Case(
    When(
        floors__range=(1, MAX_FLOORS),
        floors__lte=MAX_FLOORS_PER_METRE * Sqrt("area_m2"),
        then=F("floors"),
    )
)
GROUPED_BY = ("placement__district", "use", "use_type", "believed_floors")
"""The fields of `with_floors` that begin a `Group`."""


@dataclass(frozen=True)
class Census:
    districts: dict[int, District]
    """By id, and without their geometry."""
    groups: list[Group]
    floor_areas: FloorAreas
    rates: Rates
    is_classified: bool
    """Until then some homes are not known, so there is no estimate."""

    def residents(self, groups: Iterable[Group]) -> float:
        return sum(
            self.floor_areas.lived_in_m2(group) * self.rates[group.district].people_per_m2
            for group in groups
        )


def census_of(layer: Layer) -> Census:
    return _take_census(layer, layer.created, layer.revision)


@lru_cache(LAYERS_KEPT)
def _take_census(layer: Layer, created: datetime, revision: int) -> Census:
    districts = {each.pk: each for each in layer.districts.defer("geometry")}
    groups, placed = _tally(select(layer))
    if districts and placed < sum(group.buildings for group in groups):
        place_buildings(layer)
        groups = tally(select(layer))

    assumptions = Assumptions.of(layer)
    chosen = {"house": assumptions.house_floors, "apartments": assumptions.apartments_floors}
    floor_areas = residents.floor_areas(groups, chosen)
    floor_m2: dict[int | None, float] = defaultdict(float)
    for group in groups:
        floor_m2[group.district] += floor_areas.lived_in_m2(group)
    rates = residents.rates(floor_m2, districts, assumptions.area_per_person_m2)
    return Census(districts, groups, floor_areas, rates, bool(layer.classification_id))


def with_floors(buildings: QuerySet[Building]) -> QuerySet[Building]:
    return buildings.annotate(believed_floors=BELIEVABLE_FLOORS)


def tally(buildings: QuerySet[Building]) -> list[Group]:
    return _tally(buildings)[0]


def _tally(buildings: QuerySet[Building]) -> tuple[list[Group], int]:
    """The groups, and how many of their buildings are placed. One pass finds both."""
    kinds = with_floors(buildings).order_by().values(*GROUPED_BY, "shape")
    sums = kinds.annotate(area=Sum("area_m2"), all=Count("*"), placed=Count("id", filter=IS_PLACED))
    rows = list(sums.values_list(*GROUPED_BY, "area", "all", "shape", "placed"))
    return [Group(*row[:-1]) for row in rows], sum(row[-1] for row in rows)
