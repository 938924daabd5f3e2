"""A layer's summary as a CSV file."""

from io import BytesIO
from typing import Any

import pyarrow as pa

from buildings.districts.breakdown import CLASSES, Row, breakdown
from buildings.districts.census import Census
from buildings.formats.wkt_csv import write_table

DELIMITERS = {"comma": ",", "semicolon": ";"}


def as_csv(census: Census, delimiter: str) -> bytes:
    """A row for each district, or else one for the layer, so that a column adds up to the whole."""
    file = BytesIO()
    summary = breakdown(census)
    rows = summary["districts"] or [summary["whole"]]
    write_table(file, pa.Table.from_pylist([_cells(row) for row in rows]), delimiter)
    return file.getvalue()


def _cells(row: Row) -> dict[str, Any]:
    """Whole numbers only, which read the same whatever a spreadsheet's decimal mark is."""
    cells = {
        "district": row["name"],
        "buildings": row["buildings"],
        "area_m2": round(row["area_m2"]),
        "residential_floor_m2": round(row["floor_area_m2"]),
        "population": row["population"],
        "residents": row["residents"] and round(row["residents"]),
        "residents_basis": row["basis"],
    }
    for measure, unit in (("counts", "buildings"), ("areas_m2", "m2")):
        cells |= {
            f"{field}_{value}_{unit}": round(row[measure][field][value])
            for field, values in CLASSES.items()
            for value in values
        }
    return cells
