"""A stored layer, or a part of it, as a file."""

from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa
import shapely
from django.utils.text import slugify
from pyproj import CRS

from buildings import store
from buildings.districts import estimates
from buildings.formats.names import set_aside
from buildings.formats.write import write_layer
from buildings.models import Layer
from buildings.results import COLUMNS, Results, result_table
from buildings.selection import select
from core import bulk
from core.arrays import Floats
from core.crs import parse_crs
from core.errors import EavesError
from core.progress import Progress

MAX_STEM_LENGTH = 40
HEIGHT_COLUMN = "measured_height_m"


def file_stem(layer: Layer) -> str:
    return slugify(layer.name, allow_unicode=True)[:MAX_STEM_LENGTH] or "buildings"


def write_buildings(
    layer: Layer, path: Path, crs: str, progress: Progress, **selection: Any
) -> int:
    """Write what `select` takes: our columns, and the source's. Returns how many buildings."""
    to_crs = parse_crs(crs) if crs else None
    progress(0, "Reading the buildings")
    buildings = select(layer, **selection)
    rows = buildings.annotate(json=store.ATTRIBUTES_AS_TEXT)
    columns = bulk.read(rows, "id", "source_geometry", "json", "height_m", *COLUMNS)
    geometry = shapely.from_wkb(columns.pop("source_geometry"))
    if not len(geometry):
        raise EavesError("No building matches. Widen the filter or the area.")
    source = store.source_columns(layer, columns.pop("json"))
    source = _with_heights(source, columns.pop("height_m").astype(float))
    residents = estimates.of_each(layer, buildings, columns.pop("id").astype(int))

    progress(0.5, "Writing the file")
    table = result_table(source, Results(**columns), residents)  # type: ignore[arg-type]
    write_layer(path, table, geometry, CRS(layer.crs), to_crs=to_crs, attribution=layer.credits)
    progress(1, f"Exported {len(geometry):,} buildings")
    return len(geometry)


def _with_heights(source: pa.Table, heights_m: Floats) -> pa.Table:
    """Where a height model gave any. They go with the source's columns, so an import keeps them."""
    if np.isnan(heights_m).all():
        return source
    names = [HEIGHT_COLUMN, *set_aside(source.column_names, [HEIGHT_COLUMN])]
    return pa.table([pa.array(heights_m, from_pandas=True), *source.columns], names)
