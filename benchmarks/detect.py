"""The `detect` command: its speed beside detectron2's Mask R-CNN, and its memory as areas grow."""

import sys
from collections.abc import Iterator
from pathlib import Path
from statistics import median

import pyogrio

from benchmarks.scenes import repeated
from benchmarks.timing import Run, timed
from imagery.detection.detector import load_detector
from imagery.rasters.mosaic import open_mosaic

SPEED_HEADER = ("From file to polygons", "s", "Megapixels a second", "MB", "Times faster")
MEMORY_HEADER = ("Square km", "Buildings", "s", "Peak MB")
ROUNDS = 3
BASELINE_WINDOWS = 3


def speed_rows(image: Path, square_km: float, scratch: Path) -> Iterator[list[str]]:
    """Pixels are counted at the detector's resolution, which the baseline works at too."""
    scene, output = repeated(image, square_km, scratch), scratch / "plain.gpkg"
    metres_per_pixel = load_detector().metres_per_pixel
    reduction = metres_per_pixel / open_mosaic([scene]).metres_per_pixel
    plain = [sys.executable, "-m", "benchmarks.plain_detect", str(scene), str(output)]
    ours, theirs = [], []
    # In turns, so that a slow spell of the machine falls on both alike.
    for _ in range(ROUNDS):
        ours.append(detect(scene)[0])
        output.unlink(missing_ok=True)
        run = timed([*plain, str(reduction), str(BASELINE_WINDOWS)])
        rest, proposals, detections = map(float, run.output.split())
        theirs.append(Run(run.seconds + rest, run.peak_mb, run.output))

    def row(name: str, runs: list[Run]) -> list[str]:
        seconds = median(run.seconds for run in runs)
        rate, mb = square_km / metres_per_pixel**2 / seconds, median(run.peak_mb for run in runs)
        ratio = median(run.seconds for run in theirs) / seconds
        return [name, f"{seconds:.1f}", f"{rate:.3f}", f"{mb:.0f}", f"{ratio:.1f}"]

    yield row(f"Eaves, on {square_km:g} km² at {metres_per_pixel:g} m", ours)
    yield row(f"Mask R-CNN, {proposals:.0f} proposals and {detections:.0f} masks a window", theirs)


def memory_rows(image: Path, square_km: float, scratch: Path) -> Iterator[list[str]]:
    for area in (square_km, 10 * square_km):
        run, count = detect(repeated(image, area, scratch))
        yield [f"{area:g}", str(count), f"{run.seconds:.1f}", f"{run.peak_mb:.0f}"]


def detect(scene: Path) -> tuple[Run, int]:
    """Run the command, and count the buildings that it writes."""
    output = scene.parent.with_name("detected.gpkg")
    output.unlink(missing_ok=True)
    run = timed([sys.executable, "-m", "eaves", "detect", scene, "-o", output])
    return run, pyogrio.read_info(output)["features"]
