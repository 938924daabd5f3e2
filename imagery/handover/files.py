"""A hand-over as a file, by the one writer of layers."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import pyarrow as pa
import shapely
from django.utils import timezone
from pyproj import CRS

from buildings.attribution import joint_credit
from buildings.downloads import file_stem
from buildings.formats.archives import pack
from buildings.formats.handover import SCHEMA
from buildings.formats.write import FORMATS, format_of, write_layer
from buildings.measures import measure
from buildings.models import Layer
from buildings.tasks import live_layer
from core import uploads
from core.arrays import Floats, Geometries
from core.crs import WGS84, parse_crs, reproject
from core.jobs import queue
from core.jobs.queue import Result
from core.models import Job, User
from core.outputs import staged
from core.progress import Progress
from imagery.handover.rows import Row, rows_of
from imagery.handover.scope import Scope

type Writer = Callable[[Path, pa.Table, Geometries], None]


def start(scope: Scope, owner: User | None, format: str, crs: str = "") -> Job:
    scope.require_something()
    title = f"Export the changes to {scope.layer.name} as {FORMATS[format].label}"
    arguments: dict[str, Any] = vars(scope) | {
        "layer": scope.layer.pk,
        "since": scope.since and scope.since.isoformat(),
    }
    return queue.start(export_changes, title, owner, format=format, crs=crs, **arguments)


def export_changes(
    job: Job, progress: Progress, layer: int, format: str, crs: str, since: str | None, **more: Any
) -> Result:
    scope = Scope(live_layer(layer), datetime.fromisoformat(since) if since else None, **more)
    name = f"{file_stem(scope.layer)}-changes-{timezone.localdate()}{FORMATS[format].suffix}"
    with TemporaryDirectory() as scratch:
        count = write_changes(scope, path := Path(scratch, name), crs, progress)
        uploads.store(job.output, name, path)
    return {"rows": count}


def write_changes(scope: Scope, path: Path, crs: str, progress: Progress) -> int:
    """Returns how many rows."""
    own_crs, to_crs = CRS(scope.layer.crs), parse_crs(crs) if crs else None
    progress(0, "Reading the changes")
    scope.require_something()
    rows = list(rows_of(scope))
    table, outlines, before = _tabulated(rows, own_crs)

    progress(0.5, "Writing the file")
    write = partial(write_layer, crs=own_crs, to_crs=to_crs, attribution=_credits(scope.layer))
    if format_of(path) == FORMATS["shp"]:
        _write_shapefiles(write, path, table, outlines, before)
    else:
        wkt = shapely.to_wkt(reproject(before, own_crs, to_crs or own_crs), rounding_precision=-1)
        table = table.append_column("wkt_before", pa.array(wkt, pa.string()))
        write(path, table, outlines)
    progress(1, f"Exported {len(rows):,} {'change' if len(rows) == 1 else 'changes'}")
    return len(rows)


def _tabulated(rows: Sequence[Row], crs: CRS) -> tuple[pa.Table, Geometries, Geometries]:
    """The columns, each row's own outline, and the register's where that differs or goes."""
    before, after, unchanged, proposed = (
        shapely.from_wkb(np.array([getattr(row, name) for row in rows], object))
        for name in ("before", "after", "unchanged", "proposed")
    )
    choices = {
        "after": after,
        "proposed": reproject(proposed, WGS84, crs),
        "before": before,
        "unchanged": unchanged,
    }
    has = {name: shapely.is_geometry(each) for name, each in choices.items()}
    outlines = np.select([*has.values()], [*choices.values()])
    before = np.where(has["proposed"], unchanged, before)
    derived = {
        "step": np.arange(1, len(rows) + 1),
        "outline": np.select([*has.values()], [*has], ""),
        "m2_before": _areas(np.where(has["unchanged"], unchanged, before), crs),
        "m2_after": _areas(np.where(has["proposed"], outlines, after), crs),
    }
    columns = [
        pa.array(derived[name], kind, from_pandas=True)
        if name in derived
        else pa.array([getattr(row, name) or None for row in rows], kind)
        for name, kind in zip(SCHEMA.names, SCHEMA.types, strict=True)
    ]
    return pa.table(columns, schema=SCHEMA), outlines, before


def _areas(outlines: Geometries, crs: CRS) -> Floats:
    areas = np.full(len(outlines), np.nan)
    if (there := shapely.is_geometry(outlines)).any():
        areas[there], _ = measure(shapely.force_2d(reproject(outlines[there], crs, WGS84)))
    return areas


def _credits(layer: Layer) -> str:
    """The outlines that were accepted derive from the imagery."""
    imagery = layer.comparisons.values_list("detections__attribution", flat=True)
    return joint_credit(layer.credits, *imagery)


def _write_shapefiles(
    write: Writer, path: Path, table: pa.Table, outlines: Geometries, before: Geometries
) -> None:
    """No field could hold the outlines before, so they are a second Shapefile."""
    if path.suffix.lower() == ".zip":
        with TemporaryDirectory() as folder, staged(path.parent) as scratch:
            loose = Path(folder, f"{path.stem.removesuffix('.shp')}.shp")
            _write_shapefiles(write, loose, table, outlines, before)
            pack(sorted(Path(folder).iterdir()), scratch / path.name)
        return
    write(path, table, outlines)
    there = shapely.is_geometry(before)
    earlier = table.filter(there).drop_columns("outline")
    write(path.with_stem(f"{path.stem}_before"), earlier, before[there])
