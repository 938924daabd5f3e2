"""`compare` on planted changes: in a city's footprints, and against a locally trained detector."""

import sys
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

import numpy as np
import pyarrow as pa
import shapely
from pyproj import CRS

from benchmarks.planting import KINDS, Planted, Score, Shift
from benchmarks.scenes import laid_out
from benchmarks.timing import timed
from buildings.formats.read import read_footprints
from buildings.formats.write import write_layer
from core.arrays import Floats, Geometries
from core.crs import WGS84, metric_zones, reproject
from imagery.changes.finding import confidences_in, find_changes
from imagery.changes.ground import Side
from imagery.detection.detector import load_detector
from imagery.detection.evaluation import TILE_CRS
from imagery.detection.offsets import moved
from imagery.detection.reference import list_tiles
from imagery.rasters.mosaic import open_mosaic

EAVES = (sys.executable, "-m", "eaves")
TRAINING_TILES = {"austin": 20, "tyrol": 31}
"""The first so many tiles of each place train its detector. The rest are compared."""
TRAINING_MINUTES = 3
PLANTINGS = 3
TIMED_BUILDINGS = 100_000
OVERLAY = (
    "import sys, geopandas as gpd; one, other = map(gpd.read_file, sys.argv[1:3]); "
    "gpd.overlay(one, other, keep_geom_type=True).to_file(sys.argv[3])"
)


def _at_random(centres: Floats) -> Floats:
    metres, angle = np.random.default_rng(1).uniform(0, (3, 2 * np.pi), centres.shape).T
    return metres[:, None] * np.c_[np.cos(angle), np.sin(angle)]


SHIFTS: dict[str, Shift] = {
    "F1, all shifted 3 m": lambda centres: np.tile([2.4, -1.8], (len(centres), 1)),
    "by district": lambda centres: 2.1 * np.sin(centres / (300, 250)),
    "each its own way": _at_random,
}
HEADER = ("Extract", *SHIFTS, "100,000 buildings, s", "Overlay, s")
DETECTED_HEADER = ("Place", "Given", "False alarms per 1,000", "Recall", *KINDS, "F1")


def rows(extracts: list[Path], scratch: Path) -> Iterator[list[str | float]]:
    for extract in extracts:
        outlines = read_footprints(extract).outlines
        (_, crs), *_ = metric_zones(outlines)
        outlines = shapely.make_valid(reproject(outlines, WGS84, crs), method="structure")
        scores = [_f1(outlines, crs, shift) for shift in SHIFTS.values()]

        width_m = np.ptp(shapely.total_bounds(outlines)[::2])
        steps = np.arange(TIMED_BUILDINGS) // len(outlines) * width_m
        many = moved(np.resize(outlines, TIMED_BUILDINGS), np.c_[steps, 0 * steps])
        planted = Planted.among(many, SHIFTS["by district"])
        files = [scratch / f"{name}.gpkg" for name in ("roofs", "register", "cases")]
        for path, layer in zip(files, (planted.standing, planted.register), strict=False):
            _write(path, layer, crs)
        ours = timed([*EAVES, "compare", *files[:2], "-o", files[2]])
        files[2].unlink()
        plain = timed([sys.executable, "-c", OVERLAY, *files])
        yield [extract.name, *scores, f"{ours.seconds:.1f}", f"{plain.seconds:.1f}"]


def _f1(outlines: Geometries, crs: CRS, shift: Shift) -> float:
    planted = Planted.among(outlines, shift)
    before, after = (reproject(each, crs, WGS84) for each in (planted.register, planted.standing))
    return planted.score(find_changes(Side(before), Side(after)), planted.standing).f1


def detected_rows(imagery: Path, scratch: Path) -> Iterator[list[str | float]]:
    crs, tiles = CRS(TILE_CRS), [t for t in list_tiles(imagery) if t.source == "inria_chips"]
    for place, count in TRAINING_TILES.items():
        examples = [tile.read() for tile in tiles if tile.image.name.startswith(place)]
        (folder := scratch / place).mkdir()
        images, model, roofs = folder / "training.tif", folder / "model", folder / "roofs.gpkg"
        buildings, ground = laid_out(examples[:count], images)
        _write(folder / "buildings.gpkg", buildings, crs)
        _write(folder / "area.gpkg", np.array([ground]), crs)
        lesson = [f"--{name}={folder / name}.gpkg" for name in ("buildings", "area")]
        lesson += [f"--images={images}", f"--minutes={TRAINING_MINUTES}"]
        timed([*EAVES, "train", "detector", *lesson, "-o", model])

        truth, ground = laid_out(examples[count:], images := folder / "flight.tif")
        timed([*EAVES, "detect", images, "--model", model, "-o", roofs])
        found, (area,) = read_footprints(roofs), reproject(np.array([ground]), crs, WGS84)
        outlines = Side(found.outlines, confidences_in(found.attributes), area=area)
        imaged = replace(outlines, mosaic=open_mosaic([images]), detector=load_detector(model))
        for given, side in {"imagery": imaged, "outlines alone": outlines}.items():
            yield [place, given, *figures(truth, ground, side, crs)]


def figures(truth: Geometries, ground: shapely.Geometry, run: Side, crs: CRS) -> list[float]:
    """Summed over several plantings in the same true outlines."""
    scores = []
    for seed in range(PLANTINGS):
        planted = Planted.on(truth, ground, SHIFTS["by district"], seed)
        cases = find_changes(Side(reproject(planted.register, crs, WGS84)), run)
        scores.append(planted.score(cases, run.outlines_in(crs)))
    total = Score._make(np.sum(column, axis=0) for column in zip(*scores, strict=True))
    recall = total.found.sum() / total.planted.sum()
    alarms = 1000 * total.false_alarms / total.unchanged
    return [alarms, recall, *(total.found / total.planted), total.f1]


def _write(path: Path, outlines: Geometries, crs: CRS) -> None:
    write_layer(path, pa.table({"number": np.arange(len(outlines))}), outlines, crs)
