"""From a file's polygons to districts: one for each name, with its population."""

from collections import defaultdict
from dataclasses import dataclass

import numpy as np
import shapely

from buildings.districts.columns import DISTRICT_WORDS, DistrictColumns
from buildings.districts.populations import read_populations
from buildings.footprints import Footprints
from buildings.formats.layer import Wanted
from buildings.records import texts
from core.arrays import Geometries
from core.errors import EavesError, LimitError

DISTRICTS = Wanted((2,), "districts", f"{DISTRICT_WORDS.pattern}|boundar|admin", max_degrees=10)
MAX_DISTRICTS = 10_000
MAX_NAME_LENGTH = 200


@dataclass(frozen=True)
class Boundaries:
    names: list[str]
    geometry: Geometries
    """Valid, and in WGS 84."""
    populations: list[int | None]
    elsewhere: int
    """How many more districts the file has, which lie wholly beyond the layer."""


def read_boundaries(
    polygons: Footprints, columns: DistrictColumns, extent: shapely.Geometry
) -> Boundaries:
    """The districts that touch a layer's extent. Rows of one name are one district."""
    written = texts(polygons.attributes, columns.name, "name-column")
    names = [
        " ".join(name.split())[:MAX_NAME_LENGTH] or f"Unnamed {id}"
        for name, id in zip(written, polygons.ids, strict=True)
    ]
    rows_of = defaultdict(list)
    for row, name in enumerate(names):
        rows_of[name.casefold()].append(row)
    near = shapely.intersects(extent, polygons.outlines)
    districts = [rows for rows in rows_of.values() if near[rows].any()]
    _check_count(len(districts))

    kept = [row for rows in districts for row in rows]
    cells = texts(polygons.attributes, columns.population, "population-column")[kept].tolist()
    people = dict(zip(kept, read_populations(cells, [names[row] for row in kept]), strict=True))
    # Reprojection can make a border touch itself.
    parts = (shapely.make_valid(polygons.outlines[rows], method="structure") for rows in districts)
    return Boundaries(
        names=[names[rows[0]] for rows in districts],
        geometry=np.array([shapely.union_all(each) for each in parts]),
        populations=[_total([people[row] for row in rows]) for rows in districts],
        elsewhere=len(rows_of) - len(districts),
    )


def _check_count(count: int) -> None:
    if not count:
        raise EavesError(
            "None of these districts lies where the layer's buildings are. "
            "Check the layer, and the file's coordinate system."
        )
    if count > MAX_DISTRICTS:
        raise LimitError(
            f"That makes {count:,} districts, and the limit is {MAX_DISTRICTS:,}. "
            "Choose a name column that joins them into larger ones."
        )


def _total(parts: list[int | None]) -> int | None:
    """Splitting a district into its islands repeats its total. Other rows are parts of it."""
    known = [people for people in parts if people is not None]
    return known[0] if len(set(known)) == 1 else sum(known) if known else None
