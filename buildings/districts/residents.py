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

USUAL_AREA_PER_PERSON_M2 = 50.0  # Measured outside the walls, so with stairs and landings.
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
class Assumed:
    number: float
    origin: str
    """`set` by a user, `measured` in the layer, or `usual`."""


@dataclass(frozen=True)
class Rate:
    people_per_m2: float
    basis: Basis


@dataclass(frozen=True)
class FloorAreas:
    assumed: Mapping[str, Assumed]
    """The floors of each type of home, where a building records none."""

    def floors(self, group: Group) -> float:
        return group.floors or (self.assumed.get(group.use_type) or self.assumed["house"]).number

    def lived_in_m2(self, group: Group) -> float:
        return group.area_m2 * self.floors(group) if group.use == RESIDENTIAL else 0.0


def floor_areas(groups: Sequence[Group], chosen: Mapping[str, float | None]) -> FloorAreas:
    """`chosen` has the floors that a user set for each type of home, if any."""
    recorded: dict[str, Counter[float]] = defaultdict(Counter)
    for group in groups:
        if group.floors:
            recorded[group.use_type][group.floors] += group.buildings
    medians = {
        use_type: median_low(counts.elements())
        for use_type, counts in recorded.items()
        if counts.total() >= MIN_RECORDS_OF_FLOORS
    }
    return FloorAreas(
        {
            use_type: _assumed(chosen[use_type], medians.get(use_type), usual)
            for use_type, usual in USUAL_FLOORS.items()
        }
    )


@dataclass(frozen=True)
class Rates:
    area_per_person: Assumed
    by_district: Mapping[int | None, Rate]
    """Of those that have a total."""

    def __getitem__(self, district: int | None) -> Rate:
        assumed = Rate(1 / self.area_per_person.number, Basis.AREA_PER_PERSON)
        return self.by_district.get(district, assumed)


def rates(
    floor_m2: Mapping[int | None, float], totals: Mapping[int, Total], chosen_m2: float | None
) -> Rates:
    """From each district's residential floor area, and the area a person that a user set."""
    measured_m2 = _measured_m2(floor_m2, totals)
    assumed = _assumed(chosen_m2, measured_m2, USUAL_AREA_PER_PERSON_M2)
    crowded_m2 = (
        CROWDED_BELOW_MEASURED * measured_m2
        if measured_m2
        else CROWDED_BELOW_ASSUMED * assumed.number
    )

    def rate(area: float, people: int, total: Total) -> Rate:
        if not area:
            return Rate(0, Basis.NO_HOMES)
        # Ground beyond the layer is often only hills or sea. Crowding shows that it has homes too.
        seems_partial = total.complete is False or area < crowded_m2 * people
        if not _is_whole(total) and seems_partial and area < assumed.number * people:
            return Rate(1 / assumed.number, Basis.PART_OF_DISTRICT)
        return Rate(people / area, Basis.DISTRICT_TOTAL)

    return Rates(
        assumed,
        {
            id: rate(floor_m2[id], total.population, total)
            for id, total in totals.items()
            if total.population is not None
        },
    )


def _measured_m2(floor_m2: Mapping[int | None, float], totals: Mapping[int, Total]) -> float | None:
    """The floor area a person in the districts that the layer surely holds whole."""
    whole = [
        (floor_m2[id], total.population)
        for id, total in totals.items()
        if floor_m2[id] and total.population and _is_whole(total)
    ]
    people = sum(people for _, people in whole)
    return sum(area for area, _ in whole) / people if people >= MIN_PEOPLE_TO_COMPARE else None


def _is_whole(total: Total) -> bool:
    return total.covered >= COVERED_FROM if total.complete is None else total.complete


def _assumed(chosen: float | None, measured: float | None, usual: float) -> Assumed:
    if chosen:
        return Assumed(chosen, "set")
    return Assumed(measured, "measured") if measured else Assumed(usual, "usual")
