"""Residents from residential floor area: a district's total spread over it, or so much a person.

A building's residents are its footprint x its floors x its district's people per square metre.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from enum import StrEnum
from statistics import median_low
from typing import NamedTuple, Protocol

from buildings.labels import RESIDENTIAL

AREA_PER_PERSON_M2 = 50.0  # Measured outside the walls, so with stairs and landings.
USUAL_FLOORS = {"house": 2.0, "apartments": 4.0}
MIN_RECORDS_OF_FLOORS = 20
COVERED_FROM = 0.9  # The share of a district's ground from which the layer has all its homes.
# Shares of the usual floor area a person. An assumed one may be far from the truth of a place.
CROWDED_BELOW_MEASURED, CROWDED_BELOW_ASSUMED = 0.7, 0.25
MIN_PEOPLE_TO_COMPARE = 1000


class Basis(StrEnum):
    DISTRICT_TOTAL = "district_total"
    AREA_PER_PERSON = "area_per_person"
    PART_OF_DISTRICT = "part_of_district"
    NO_HOMES = "no_homes"


class Group(NamedTuple):
    """One building, or several that are alike."""

    district: int | None
    use: str
    use_type: str
    floors: float | None
    """None if no believable number is recorded."""
    area_m2: float
    buildings: int = 1
    shape: str = ""


class Total(Protocol):
    """What is known of a district's people."""

    population: int | None
    covered: float
    complete: bool | None


@dataclass(frozen=True)
class Floors:
    """What is assumed of one type of home, where a building records nothing."""

    number: float
    origin: str
    """`set` by a user, the median `recorded` in the layer, or `usual`."""
    buildings: int
    """How many homes it is assumed of."""


@dataclass(frozen=True)
class Rate:
    people_per_m2: float
    basis: Basis


@dataclass(frozen=True)
class FloorAreas:
    assumed: Mapping[str, Floors]

    def floors(self, group: Group) -> float:
        return group.floors or (self.assumed.get(group.use_type) or self.assumed["house"]).number

    def lived_in_m2(self, group: Group) -> float:
        return group.area_m2 * self.floors(group) if group.use == RESIDENTIAL else 0.0


def floor_areas(groups: Sequence[Group], chosen: Mapping[str, float | None]) -> FloorAreas:
    """`chosen` has the floors that a user set for each type of home, if any."""
    counts: dict[str, Counter[float]] = defaultdict(Counter)
    for group in groups:
        counts[group.use_type][group.floors or 0] += group.buildings

    def assumed(use_type: str) -> Floors:
        recorded = counts[use_type]
        unknown = recorded.pop(0, 0)
        if number := chosen[use_type]:
            return Floors(number, "set", unknown)
        if recorded.total() >= MIN_RECORDS_OF_FLOORS:
            return Floors(median_low(recorded.elements()), "recorded", unknown)
        return Floors(USUAL_FLOORS[use_type], "usual", unknown)

    return FloorAreas({use_type: assumed(use_type) for use_type in USUAL_FLOORS})


def rates(
    floor_m2: Mapping[int | None, float], totals: Mapping[int, Total], area_per_person_m2: float
) -> dict[int, Rate]:
    """The rate of each district that has a total, given its residential floor area."""
    whole = [
        (floor_m2[id], total.population)
        for id, total in totals.items()
        if floor_m2[id] and total.population and _is_whole(total)
    ]
    if (people := sum(people for _, people in whole)) >= MIN_PEOPLE_TO_COMPARE:
        usual_m2 = sum(area for area, _ in whole) / people
        crowded_m2 = CROWDED_BELOW_MEASURED * usual_m2
    else:
        usual_m2, crowded_m2 = area_per_person_m2, CROWDED_BELOW_ASSUMED * area_per_person_m2

    def rate(area: float, people: int, total: Total) -> Rate:
        if not area:
            return Rate(0, Basis.NO_HOMES)
        # Ground beyond the layer is often only hills or sea. Crowding shows that it has homes too.
        least_m2 = usual_m2 if total.complete is False else crowded_m2
        if not _is_whole(total) and area < least_m2 * people:
            return Rate(1 / usual_m2, Basis.PART_OF_DISTRICT)
        return Rate(people / area, Basis.DISTRICT_TOTAL)

    return {
        id: rate(floor_m2[id], total.population, total)
        for id, total in totals.items()
        if total.population is not None
    }


def _is_whole(total: Total) -> bool:
    return total.covered >= COVERED_FROM if total.complete is None else total.complete
