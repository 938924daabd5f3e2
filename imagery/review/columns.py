"""Cases and decisions a column at a time, since there may be 100,000 of them."""

from collections.abc import Iterator
from typing import Any

import numpy as np
import shapely
from django.contrib.gis.db.models.functions import AsWKB
from django.db.models import QuerySet
from numpy.typing import NDArray

from core import bulk
from core.arrays import Floats

type Table = dict[str, NDArray[Any]]


def read(rows: QuerySet, *names: str, **outlines: Any) -> Table:
    """These fields and, under names of your own, these geometries as shapely's."""
    as_wkb = {f"{name}_wkb": AsWKB(outline) for name, outline in outlines.items()}
    table = bulk.read(rows.annotate(**as_wkb), *names, *as_wkb)
    return table | {name: shapely.from_wkb(table.pop(f"{name}_wkb")) for name in outlines}


def take(table: Table, rows: NDArray[Any]) -> Table:
    return {name: column[rows] for name, column in table.items()}


def or_null(numbers: Floats) -> Iterator[float | None]:
    return (None if np.isnan(number) else round(number, 2) for number in numbers.tolist())
