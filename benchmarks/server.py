"""What the page waits for, timed through the API of a fresh installation."""

import json
import math
import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from http.client import HTTPConnection
from itertools import product
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from typing import Any

import pyogrio

from benchmarks.timing import timed
from core.errors import EavesError

EAVES = [sys.executable, "-m", "eaves"]
ZOOMS = range(8, 17)
PLACES = 6
DISTRICTS_A_SIDE = 10
REPEATS = 5
IDLE_SECONDS = 3  # Lets the workers get ready again, as they do while a person reads the page.


class Client:
    def __init__(self, port: int, token: str) -> None:
        self.port, self.token = port, token

    def send(self, method: str, path: str, body: bytes | None = None) -> bytes:
        headers = {"Authorization": f"Token {self.token}", "Content-Type": "application/json"}
        connection = HTTPConnection("127.0.0.1", self.port)
        connection.request(method, f"/api/{path}", body, headers)
        response = connection.getresponse()
        content = response.read()
        connection.close()
        if response.status >= 400:
            raise EavesError(f"{method} {path} failed: {content[:200]!r}")
        return content

    def call(self, path: str, **order: Any) -> Any:
        body = json.dumps(order).encode() if order else None
        return json.loads(self.send("POST" if order else "GET", path, body))

    def upload(self, path: Path) -> str:
        upload = self.call("uploads/", name=path.name, size=path.stat().st_size)["id"]
        self.send("PUT", f"uploads/{upload}/content/", path.read_bytes())
        return upload

    def milliseconds(self, path: str) -> float:
        began = time.perf_counter()
        self.send("GET", path)
        return 1000 * (time.perf_counter() - began)

    def finished(self, job: dict[str, Any]) -> dict[str, Any]:
        while (job := self.call(f"jobs/{job['id']}/"))["state"] in ("queued", "running"):
            time.sleep(0.1)
        if job["error"]:
            raise EavesError(job["error"])
        return job


@contextmanager
def serving(data_dir: Path) -> Iterator[Client]:
    os.environ.pop("DATABASE_URL", None)
    os.environ["EAVES_DATA_DIR"] = str(data_dir)
    with subprocess.Popen([*EAVES, "up", "--port=0"], stdout=subprocess.PIPE, text=True) as server:
        try:
            ports = (re.search(r"127\.0\.0\.1:(\d+)", line) for line in server.stdout or ())
            port = int(next(filter(None, ports))[1])
            yield Client(port, timed([*EAVES, "drf_create_token", "admin"]).output.split()[2])
        finally:
            server.terminate()


def measure(api: Client, extract: Path) -> dict[str, str]:
    upload = api.upload(extract)
    figures = {}

    def job(name: str, start: Callable[[], Any], idle: float = IDLE_SECONDS) -> Any:
        time.sleep(idle)
        began = time.perf_counter()
        result = api.finished(start())["result"]
        figures[f"{name} job, s"] = f"{time.perf_counter() - began:.1f}"
        return result

    job("Preview", lambda: api.call("previews/", upload=upload))
    layer = f"layers/{job('Import', lambda: api.call('layers/', upload=upload))['layer']}/"
    job("Classify", lambda: api.call("jobs/")["results"][0], idle=0)
    job("GeoPackage", lambda: api.call(f"{layer}export/", format="gpkg"))
    with TemporaryDirectory() as scratch:
        grid = api.upload(_write_grid(Path(scratch, "grid.csv"), *api.call(layer)["bounds"]))
    job("Districts", lambda: api.call(f"{layer}districts/", upload=grid))
    time.sleep(IDLE_SECONDS)
    figures["Summary after an edit, ms"] = f"{api.milliseconds(f'{layer}breakdown/'):.0f}"
    return figures | _measure_map(api, layer) | _measure_features(api, layer)


def _measure_features(api: Client, layer: str) -> dict[str, str]:
    address = f"OAPIF:http://127.0.0.1:{api.port}/ogc/collections/buildings_{api.call(layer)['id']}"
    began = time.perf_counter()
    pyogrio.read_arrow(address, USERPWD=f"admin:{api.token}")
    return {"Every feature through GDAL, s": f"{time.perf_counter() - began:.1f}"}


def _write_grid(path: Path, west: float, south: float, east: float, north: float) -> Path:
    """Districts that divide a layer evenly."""
    width, height = (east - west) / DISTRICTS_A_SIDE, (north - south) / DISTRICTS_A_SIDE
    lines = ["name;population;wkt"]
    for column, row in product(range(DISTRICTS_A_SIDE), repeat=2):
        corners = ((column + x, row + y) for x, y in ((0, 0), (1, 0), (1, 1), (0, 1), (0, 0)))
        ring = ",".join(f"{west + x * width} {south + y * height}" for x, y in corners)
        lines.append(f"{column} {row};1000;POLYGON(({ring}))")
    path.write_text("\n".join(lines))
    return path


def _measure_map(api: Client, layer: str) -> dict[str, str]:
    count = api.call(layer)["building_count"]
    pages = (f"{layer}buildings/?limit=1&offset={count * n // PLACES}" for n in range(PLACES))
    buildings = [f"buildings/{api.call(page)['results'][0]['id']}/" for page in pages]
    places = [_first_point(api.call(building)) for building in buildings]
    tiles = {f"{layer}tiles/{tile_at(*place, zoom)}.mvt" for place in places for zoom in ZOOMS}
    requests = {
        "Legend": [f"{layer}summary/"],
        "Search": [f"{layer}buildings/?search=road&limit=8"],
        "Building": buildings,
        "Summary": [f"{layer}breakdown/"],
        "Slowest tile": [f"{tile}?revision={{repeat}}" for tile in tiles],
        "Slowest cached tile": [f"{tile}?revision=0" for tile in tiles],
    }

    def slowest(paths: list[str]) -> float:
        return max(
            median(api.milliseconds(path.format(repeat=n)) for n in range(REPEATS))
            for path in paths
        )

    figures = {f"{name}, ms": f"{slowest(paths):.0f}" for name, paths in requests.items()}
    largest = max(len(api.send("GET", f"{tile}?revision=0")) for tile in tiles)
    return figures | {"Largest tile, kB": f"{largest / 1000:.0f}"}


def _first_point(building: dict[str, Any]) -> tuple[float, float]:
    point = building["geometry"]["coordinates"]
    while isinstance(point[0], list):
        point = point[0]
    return point[0], point[1]


def tile_at(longitude: float, latitude: float, zoom: int) -> str:
    x = longitude / 360 + 0.5
    y = 0.5 - math.asinh(math.tan(math.radians(latitude))) / 2 / math.pi
    return f"{zoom}/{int(x * 2**zoom)}/{int(y * 2**zoom)}"
