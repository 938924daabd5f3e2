"""A stored layer, or a part of it, as a file."""

from pathlib import Path
from typing import Any

import shapely
from django.db.models import TextField
from django.db.models.functions import Cast
from pyproj import CRS

from buildings import attributes
from buildings.formats.write import write_layer
from buildings.models import Layer
from buildings.results import COLUMNS, Results, result_table
from buildings.selection import select
from core import bulk
from core.crs import parse_crs
from core.errors import EavesError
from core.progress import Progress


def write_buildings(
    layer: Layer, path: Path, crs: str, progress: Progress, **selection: Any
) -> int:
    """Write what `select` takes: our columns, and the source's. Returns how many buildings."""
    to_crs = parse_crs(crs) if crs else None
    progress(0, "Reading the buildings")
    rows = select(layer, **selection).annotate(json=Cast("attributes", TextField()))
    columns = bulk.read(rows, "source_geometry", "json", *COLUMNS)
    geometry = shapely.from_wkb(columns.pop("source_geometry"))
    if not len(geometry):
        raise EavesError("No building matches. Widen the filter or the area.")
    source = attributes.from_json(
        columns.pop("json").tolist(), attributes.read_schema(layer.schema)
    )

    progress(0.5, "Writing the file")
    table = result_table(source, Results(**columns))  # type: ignore[arg-type]
    write_layer(path, table, geometry, CRS(layer.crs), to_crs=to_crs, attribution=layer.credits)
    progress(1, f"Exported {len(geometry):,} buildings")
    return len(geometry)
