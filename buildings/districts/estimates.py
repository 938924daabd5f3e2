"""The residents of one building, of an area, and of each building in a download."""

from collections.abc import Iterable
from typing import Any

import pyarrow as pa
from django.db.models import QuerySet

from buildings.districts.census import GROUPED_BY, Census, census_of, tally, with_floors
from buildings.districts.residents import Group
from buildings.labels import RESIDENTIAL
from buildings.models import Building, Layer
from buildings.results import ESTIMATES
from buildings.selection import select
from core import bulk


def of_area(layer: Layer, area: str = "") -> dict[str, Any]:
    census = census_of(layer)
    homes = tally(select(layer, area, use=[RESIDENTIAL]))
    return {
        "residents": census.residents(homes) if census.is_classified else None,
        "homes": sum(group.buildings for group in homes),
        "floor_area_m2": sum(map(census.floor_areas.lived_in_m2, homes)),
        "bases": sorted({census.rates[group.district].basis for group in homes}),
    }


def of_building(layer: Layer, id: int) -> dict[str, Any] | None:
    """None for a building that the layer does not count, such as an unsure detection."""
    census = census_of(layer)
    for group in tally(select(layer).filter(pk=id)):
        return {
            "residents": census.residents([group]) if census.is_classified else None,
            "district": census.districts.get(group.district or 0),
            "basis": census.rates[group.district].basis,
            "floors": census.floor_areas.floors(group),
            "floors_assumed": group.floors is None,
            "floor_area_m2": census.floor_areas.lived_in_m2(group),
        }
    return None


def of_each(layer: Layer, buildings: QuerySet[Building], ids: Iterable[int]) -> pa.Table:
    """A row for each of these ids, which are those of `buildings`. It is empty if not counted."""
    census = census_of(layer)
    counted = with_floors(select(layer).order_by() & buildings.order_by())
    columns = bulk.read(counted, "id", *GROUPED_BY, "area_m2")
    groups = dict(zip(columns.pop("id"), map(Group, *columns.values()), strict=True))
    rows = (_row(census, groups[id]) if id in groups else (None, None, None) for id in ids)
    return pa.table(list(zip(*rows, strict=True)), schema=ESTIMATES)


def _row(census: Census, building: Group) -> tuple[str | None, float | None, str | None]:
    district = census.districts.get(building.district or 0)
    name = district.name if district else None
    if not census.is_classified:
        return name, None, None
    return name, census.residents([building]), census.rates[building.district].basis
