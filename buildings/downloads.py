"""A stored layer, or a part of it, as a file."""

from datetime import datetime
from functools import lru_cache
from pathlib import Path
from typing import Any

import pyarrow as pa
import shapely
from django.db.models import F, Func, QuerySet
from django.utils.text import slugify
from pyproj import CRS

from buildings import store
from buildings.districts import estimates
from buildings.districts.census import LAYERS_KEPT
from buildings.formats.names import set_aside
from buildings.formats.write import write_layer
from buildings.models import Building, Layer
from buildings.results import COLUMNS, Results, result_table
from buildings.selection import select
from core import bulk
from core.arrays import Floats, Geometries, Integers
from core.crs import parse_crs
from core.errors import EavesError
from core.progress import Progress

MAX_STEM_LENGTH = 40
HEIGHT_COLUMN = "measured_height_m"
SOURCE_GEOMETRY = F("source_geometry")


def file_stem(layer: Layer) -> str:
    return slugify(layer.name, allow_unicode=True)[:MAX_STEM_LENGTH] or "buildings"


def write_buildings(
    layer: Layer, path: Path, crs: str, progress: Progress, **selection: Any
) -> int:
    """Write what `select` takes: our columns, and the source's. Returns how many buildings."""
    to_crs = parse_crs(crs) if crs else None
    progress(0, "Reading the buildings")
    _, geometry, table = read_buildings(layer, select(layer, **selection))
    if not len(geometry):
        raise EavesError("No building matches. Widen the filter or the area.")

    progress(0.5, "Writing the file")
    write_layer(path, table, geometry, CRS(layer.crs), to_crs=to_crs, attribution=layer.credits)
    progress(1, f"Exported {len(geometry):,} buildings")
    return len(geometry)


def read_buildings(
    layer: Layer, buildings: QuerySet[Building], wkb: F | Func = SOURCE_GEOMETRY
) -> tuple[Integers, Geometries, pa.Table]:
    """Their ids, their outlines and their columns, which are the same for any part of a layer."""
    rows = buildings.annotate(wkb=wkb, json=store.ATTRIBUTES_AS_TEXT)
    columns = bulk.read(rows, "id", "wkb", "json", "height_m", *COLUMNS)
    ids, geometry = columns.pop("id").astype(int), shapely.from_wkb(columns.pop("wkb"))
    source, heights_m = store.source_columns(layer, columns.pop("json")), columns.pop("height_m")
    if _has_heights(layer, layer.created, layer.revision):
        source = _with_heights(source, heights_m.astype(float))
    residents = estimates.of_each(layer, buildings, ids)
    return ids, geometry, result_table(source, Results(**columns), residents)  # type: ignore[arg-type]


@lru_cache(LAYERS_KEPT)
def _has_heights(layer: Layer, created: datetime, revision: int) -> bool:
    """Whether a height model gave any."""
    return layer.buildings.filter(height_m__isnull=False).exists()


def _with_heights(source: pa.Table, heights_m: Floats) -> pa.Table:
    """They go with the source's columns, so an import keeps them."""
    names = [HEIGHT_COLUMN, *set_aside(source.column_names, [HEIGHT_COLUMN])]
    return pa.table([pa.array(heights_m, from_pandas=True), *source.columns], names)
