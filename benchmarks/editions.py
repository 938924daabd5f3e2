"""How long a newer edition takes beside an import, and whether the planted changes are found.

    EAVES_DATA_DIR=$(mktemp -d) python -m benchmarks.editions EXTRACT BUILDINGS

The extract's buildings are laid side by side to make a register. Its edition comes in another
format and CRS, rounded and shuffled, with one building in a hundred changed in each way.
"""

import math
import sys
import time
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import shapely
from pyproj import CRS

from buildings.formats.read import read_footprints
from buildings.formats.write import write_layer
from core.crs import WGS84, metric_zones, reproject
from core.progress import silent
from eaves import installation
from eaves.terminal import print_table

if TYPE_CHECKING:
    from core.jobs.queue import Result
    from core.models import Job

KINDS = ("added", "removed", "reshaped", "updated")
GROWN_BY_M = 0.5
DECIMALS = 6


def write_editions(extract: Path, count: int, old: Path, new: Path) -> None:
    town = read_footprints(extract)
    _, crs = next(metric_zones(town.outlines))
    outlines = reproject(town.outlines, WGS84, crs)
    west, _, east, _ = shapely.total_bounds(outlines)
    steps = np.arange(math.ceil(count / len(town))) * (east - west)
    copies = [shapely.transform(outlines, lambda xy, x=x: np.add(xy, (x, 0))) for x in steps]
    geometry = np.concatenate(copies)[:count]
    table = town.attributes.take(np.arange(count) % len(town))
    table = table.append_column("ref", pa.array(np.arange(count)))

    order = np.random.default_rng(0).permutation(count)
    added, removed, reshaped, updated = order[: count // 100 * 4].reshape(4, -1)
    _write(old, table, geometry, crs, np.setdiff1d(np.arange(count), added))
    geometry[reshaped] = shapely.buffer(geometry[reshaped], GROWN_BY_M, join_style="mitre")
    names = np.array(table["name"])
    names[updated] = "Renamed"
    table = table.drop_columns("name").append_column("name", pa.array(names, pa.string()))
    rounded = shapely.transform(reproject(geometry, crs, WGS84), lambda xy: xy.round(DECIMALS))
    _write(new, table, shapely.reverse(rounded), WGS84, order[~np.isin(order, removed)])


def _write(path: Path, table: pa.Table, geometry: np.ndarray, crs: CRS, rows: np.ndarray) -> None:
    write_layer(path, table.take(rows), geometry[rows], crs)


def measure(old: Path, new: Path) -> list[list[str]]:
    """Each job runs in this process, without the classification that follows it."""
    from buildings.editions import tasks
    from buildings.editions.models import Edition
    from buildings.models import Layer
    from buildings.tasks import start_import
    from core.jobs.child import execute
    from core.models import Job, Upload

    rows = []

    def timed(name: str, job: Job) -> Result:
        Job.objects.filter(pk=job.pk).update(state=Job.State.RUNNING)
        start, cpu = time.perf_counter(), time.process_time()
        execute(job, silent)
        seconds = time.perf_counter() - start, time.process_time() - cpu
        job.refresh_from_db()
        if job.result is None:
            raise RuntimeError(job.error + job.log)
        made = Edition.objects.filter(pk=job.result.get("edition")).first()
        counts = made.summary["counts"] if made else job.result.get("counts", {})
        rows.append([name, *map("{:.1f}".format, seconds), *(counts.get(k, "") for k in KINDS)])
        return job.result

    result = timed("Import", start_import(Upload.of(old, None), None, columns={"id": "ref"}))
    layer, upload = Layer.objects.get(pk=result["layer"]), Upload.of(new, None)
    timed("Preview by outline", tasks.start_preview(layer, upload, None, match="outline"))
    result = timed("Preview by id", tasks.start_preview(layer, upload, None))
    timed("Update", tasks.start_update(Edition.objects.get(pk=result["edition"]), None))
    return rows


if __name__ == "__main__":
    with TemporaryDirectory(prefix="eaves-") as scratch, installation.opened():
        files = Path(scratch, "buildings.gpkg"), Path(scratch, "buildings.fgb")
        write_editions(Path(sys.argv[1]), int(sys.argv[2]), *files)
        print_table(["Job", "Seconds", "Of Python's CPU", *KINDS], measure(*files))
