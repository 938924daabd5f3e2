"""A layer's summary: a row for all of it, for each district, and for what lies in none."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from buildings.districts.census import Census
from buildings.districts.residents import Basis, Group
from buildings.labels import RESIDENTIAL, USE_TYPES
from buildings.palette import SHAPES, USES

CLASSES = {"use": tuple(USES), "use_type": USE_TYPES, "shape": tuple(SHAPES)}
WHOLE, OUTSIDE = "Whole layer", "Outside all districts"

type Row = dict[str, Any]


def breakdown(census: Census) -> dict[str, Any]:
    totals = [each.population for each in census.districts.values() if each.population is not None]
    population = sum(totals) if totals else None
    return {
        "whole": _row(census, census.groups) | {"name": WHOLE, "population": population},
        "districts": _district_rows(census),
        "file": next((district.file for district in census.districts.values()), None),
        "assumptions": {
            "area_per_person_m2": census.rates.area_per_person,
            **{f"{home}_floors": each for home, each in census.floor_areas.assumed.items()},
        },
        "floors_assumed": sum(
            group.buildings
            for group in census.groups
            if group.use == RESIDENTIAL and not group.floors
        ),
    }


def _district_rows(census: Census) -> list[Row]:
    """The districts by name and then, if any building lies in none, a row for those."""
    groups_in = defaultdict(list)
    for group in census.groups:
        groups_in[group.district].append(group)
    by_name = sorted(census.districts.items(), key=lambda each: each[1].name.casefold())
    rows = [
        _row(census, groups_in[id])
        | {"id": id, "name": district.name, "basis": census.rates[id].basis}
        | {"population": district.population, "complete": district.complete}
        for id, district in by_name
    ]
    if rows and groups_in[None]:
        rows.append(
            _row(census, groups_in[None]) | {"name": OUTSIDE, "basis": Basis.AREA_PER_PERSON}
        )
    return rows


def _row(census: Census, groups: Sequence[Group]) -> Row:
    counts: dict[str, dict[str, int]] = {field: defaultdict(int) for field in CLASSES}
    areas: dict[str, dict[str, float]] = {field: defaultdict(float) for field in CLASSES}
    for group in groups:
        for field in CLASSES:
            counts[field][getattr(group, field)] += group.buildings
            areas[field][getattr(group, field)] += group.area_m2
    return {
        **dict.fromkeys(("id", "population", "complete", "basis")),
        "buildings": sum(counts["use"].values()),
        "area_m2": sum(areas["use"].values()),
        "floor_area_m2": sum(map(census.floor_areas.lived_in_m2, groups)),
        "residents": census.residents(groups) if census.is_classified else None,
        "counts": counts,
        "areas_m2": areas,
    }
