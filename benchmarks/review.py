"""How long comparing, reviewing and deciding take on the server, and how much they store.

    EAVES_DATA_DIR=$(mktemp -d) python -m benchmarks.review EXTRACT [BUILDINGS]

The extract's buildings are laid side by side, and 12% of them are changed in the register. Each
job runs in this process.
"""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np
import pyarrow as pa
import shapely
from pyproj import CRS

from benchmarks.planting import Planted
from buildings.footprints import Footprints
from buildings.formats.read import read_footprints
from buildings.records import Columns, read_records
from core.arrays import Geometries
from core.crs import WGS84, metric_zones, reproject
from core.progress import silent
from eaves import installation
from eaves.terminal import print_table
from imagery.detection.offsets import moved

if TYPE_CHECKING:
    from buildings.models import Layer

SINGLE_DECISIONS = 20


def planted_layers(extract: Path, count: int) -> dict[str, int]:
    town = read_footprints(extract).outlines
    _, crs = next(metric_zones(town))
    town = shapely.make_valid(reproject(town, WGS84, crs), method="structure")
    steps = np.arange(count) // len(town) * np.ptp(shapely.total_bounds(town)[::2])
    city = moved(np.resize(town, count), np.c_[steps, 0 * steps])
    planted = Planted.among(city, lambda centres: 2.1 * np.sin(centres / (300, 250)))
    sides = {"register": planted.register, "detections": planted.standing}
    return {name: _stored(name, outlines, crs).pk for name, outlines in sides.items()}


def _stored(name: str, outlines: Geometries, crs: CRS) -> Layer:
    from buildings.store import save_layer

    ids = np.arange(len(outlines)).astype(str).astype(object)
    footprints = Footprints(outlines, crs, pa.table({"number": ids}), ids, "Planted")
    return save_layer(footprints, Columns(), read_records(footprints, Columns()), name=name)


def measure(layers: dict[str, int]) -> list[list[str]]:
    from django.db import connection
    from rest_framework.test import APIClient

    from core.jobs.child import execute
    from core.models import Job, User

    rows, api = [], APIClient(SERVER_NAME="localhost")
    api.force_authenticate(User.objects.get_or_create(username="benchmark", is_staff=True)[0])

    def post(address: str, **order: Any) -> Any:
        """Gives the result of the job, if the request starts one."""
        answer = api.post(address, order).json()
        if job := Job.objects.filter(state="queued", task__startswith="imagery.review").first():
            Job.objects.filter(pk=job.pk).update(state="running")
            execute(job, silent)
            job.refresh_from_db()
            if job.result is None:
                raise RuntimeError(job.error + job.log)
            return job.result
        return answer

    @contextmanager
    def timed(name: str, times: int = 1) -> Iterator[None]:
        start, cpu = time.perf_counter(), time.process_time()
        yield
        seconds = time.perf_counter() - start, time.process_time() - cpu
        rows.append([name, *(f"{each / times:.2f}" for each in seconds)])

    api.get("/api/comparisons/")  # Loads the views.
    with timed("Compare"):
        comparison = f"/api/comparisons/{post('/api/comparisons/', **layers)['comparison']}/"
    with connection.cursor() as cursor:
        cursor.execute("SELECT count(*), pg_total_relation_size('review_case') FROM review_case")
        count, size = cursor.fetchone()
    rows[-1][0] += f": {count:,} cases in {size / 1e6:.1f} MB"
    with timed("List 100 cases"):
        api.get(f"{comparison}cases/")
    with timed("A tile of all cases"):
        api.get(f"{comparison}tiles/0/0/0.mvt")
    with timed("Get the next case, and accept it", SINGLE_DECISIONS):
        for _ in range(SINGLE_DECISIONS):
            (case,) = post(f"{comparison}next/", limit=1)
            post(f"/api/cases/{case['id']}/decide/", verdict="accepted")
    with timed("Count all"):
        post(f"{comparison}decide/count/", verdict="accepted", selection={})
    with timed("Accept all"):
        batch = post(f"{comparison}decide/", verdict="accepted", selection={})
    with timed("Undo that"):
        post(f"/api/batches/{batch['id']}/undo/")
    with timed("Reject all"):
        post(f"{comparison}decide/", verdict="rejected", selection={})
    with timed("Compare again"):
        again = post("/api/comparisons/", **layers)["comparison"]
    left = api.get(f"/api/comparisons/{again}/cases/", {"state": "open"}).json()["count"]
    rows[-1][0] += f": {left:,} cases are open"
    return rows


if __name__ == "__main__":
    with installation.opened():
        planted = planted_layers(Path(sys.argv[1]), int([*sys.argv[2:], "100_000"][0]))
        print_table(["Step", "Seconds", "Of Python's CPU"], measure(planted))
