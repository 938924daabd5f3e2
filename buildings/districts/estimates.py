"""The residents of one building, of an area, and of each building in a download."""

from functools import cache
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from django.db.models import QuerySet

from buildings.districts.census import GROUPED_BY, census_of, tally, with_floors
from buildings.districts.residents import Group
from buildings.labels import RESIDENTIAL
from buildings.models import Building, Layer
from buildings.results import ESTIMATES
from buildings.selection import select
from core import bulk
from core.arrays import Integers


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


def of_each(layer: Layer, buildings: QuerySet[Building], ids: Integers) -> pa.Table:
    """A row for each of `buildings`, in the order of `ids`. An unsure detection's is empty."""
    census = census_of(layer)

    @cache
    def per_m2(*kind: Any) -> tuple[str | None, float | None, str | None]:
        home = Group(*kind, area_m2=1)  # type: ignore[misc]
        district = census.districts.get(home.district or 0)
        name = district.name if district else None
        if not census.is_classified:
            return name, None, None
        return name, census.residents([home]), census.rates[home.district].basis

    counted = with_floors(select(layer) & buildings).order_by()
    columns = bulk.read(counted, "id", "area_m2", *GROUPED_BY)
    rows = pc.index_in(pa.array(ids, pa.int64()), pa.array(columns.pop("id"), pa.int64()))
    area_m2 = pa.array(columns.pop("area_m2"), pa.float64())
    names, people, bases = (
        np.array([*map(per_m2, *columns.values(), strict=True)], object).reshape(-1, 3).T
    )
    residents = pc.multiply(pa.array(people, pa.float64()), area_m2)
    return pa.table([names, residents, bases], schema=ESTIMATES).take(rows)
