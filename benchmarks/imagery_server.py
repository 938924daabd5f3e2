"""Imagery through the API: adding it, its tiles, and detection as a job beside the command."""

import time
from pathlib import Path
from statistics import median

from benchmarks.detect import detect
from benchmarks.server import IDLE_SECONDS, Client, tile_at

# The tiles are those at these shares of the way along the scene's diagonal, at every zoom.
PLACES = (0.1, 0.3, 0.5, 0.7, 0.9)
FIRST_ZOOM = 8


def measure(api: Client, scene: Path) -> dict[str, str]:
    """The scene must be alone in its folder, which is added in place."""
    time.sleep(IDLE_SECONDS)
    began = time.perf_counter()
    job = api.call("collections/", folder=str(scene.parent))
    api.finished(job)
    figures = {"Add the folder, s": f"{time.perf_counter() - began:.1f}"}
    collection = f"collections/{job['collection']}/"
    return figures | _measure_tiles(api, collection) | _measure_detection(api, collection, scene)


def _measure_tiles(api: Client, collection: str) -> dict[str, str]:
    details = api.call(collection)
    west, south, east, north = details["bounds"]
    tiles = [
        tile_at(west + share * (east - west), south + share * (north - south), zoom)
        for zoom in range(FIRST_ZOOM, details["max_zoom"] + 1)
        for share in PLACES
    ]
    addresses = [f"{collection}tiles/{tile}?revision={details['revision']}" for tile in tiles]
    first, *rest = map(api.milliseconds, dict.fromkeys(addresses))
    return {
        "First tile, ms": f"{first:.0f}",
        "Median tile, ms": f"{median(rest):.0f}",
        "Slowest tile, ms": f"{max(rest):.0f}",
    }


def _measure_detection(api: Client, collection: str, scene: Path) -> dict[str, str]:
    estimate = api.call(f"{collection}estimate/", detector="")["seconds"]
    time.sleep(IDLE_SECONDS)
    began = time.perf_counter()
    api.finished(api.call(f"{collection}detect/", name="Detected"))
    job_seconds = time.perf_counter() - began
    api.finished(api.call("jobs/")["results"][0])
    classified_seconds = time.perf_counter() - began
    time.sleep(IDLE_SECONDS)
    command_seconds = detect(scene)[0].seconds
    return {
        "Estimate, s": f"{estimate:.1f}",
        "Detection job, s": f"{job_seconds:.1f}",
        "With shape and use, s": f"{classified_seconds:.1f}",
        "The detect command, s": f"{command_seconds:.1f}",
        "Job over command": f"{job_seconds / command_seconds:.2f}",
    }
