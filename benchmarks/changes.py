"""`compare` on changes planted in a real city's footprints, beside a plain GeoPandas overlay."""

import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import shapely
from pyproj import CRS

from benchmarks.timing import timed
from buildings.formats.read import read_footprints
from buildings.formats.write import write_layer
from core.arrays import Floats, Geometries, Integers, Texts
from core.crs import WGS84, metric_zones, reproject
from core.polygons import centres_of
from imagery.changes.cases import DEMOLISHED, MODIFIED, UNCHANGED
from imagery.changes.finding import Side, find_changes
from imagery.detection.offsets import moved

CHANGED_SHARE = 0.04
"""For each of new, demolished and extended."""
LEAST_BUILDING_M2, LEAST_EXTENSION_M2 = 20, 15
TIMED_BUILDINGS = 100_000
OVERLAY = (
    "import sys, geopandas as gpd; one, other = map(gpd.read_file, sys.argv[1:3]); "
    "gpd.overlay(one, other, keep_geom_type=True).to_file(sys.argv[3])"
)


def _at_random(centres: Floats) -> Floats:
    metres, angle = np.random.default_rng(1).uniform(0, (3, 2 * np.pi), centres.shape).T
    return metres[:, None] * np.c_[np.cos(angle), np.sin(angle)]


SHIFTS: dict[str, Callable[[Floats], Floats]] = {
    "F1, all shifted 3 m": lambda centres: np.tile([2.4, -1.8], (len(centres), 1)),
    "by district": lambda centres: 2.1 * np.sin(centres / (300, 250)),
    "each its own way": _at_random,
}
HEADER = ("Extract", *SHIFTS, "100,000 buildings, s", "Overlay, s")


def rows(extracts: list[Path], scratch: Path) -> Iterator[list[str | float]]:
    for extract in extracts:
        outlines = read_footprints(extract).outlines
        (_, crs), *_ = metric_zones(outlines)
        outlines = shapely.make_valid(reproject(outlines, WGS84, crs), method="structure")
        scores = [_f1(outlines, crs, shift) for shift in SHIFTS.values()]

        width_m = np.ptp(shapely.total_bounds(outlines)[::2])
        steps = np.arange(TIMED_BUILDINGS) // len(outlines) * width_m
        many = moved(np.resize(outlines, TIMED_BUILDINGS), np.c_[steps, 0 * steps])
        register, roofs, *_ = _planted(many, SHIFTS["by district"])
        files = [scratch / f"{name}.gpkg" for name in ("roofs", "register", "cases")]
        for path, layer in zip(files, (roofs, register), strict=False):
            write_layer(path, pa.table({"number": np.arange(len(layer))}), layer, crs)
        ours = timed([sys.executable, "-m", "eaves", "compare", *files[:2], "-o", files[2]])
        files[2].unlink()
        plain = timed([sys.executable, "-c", OVERLAY, *files])
        yield [extract.name, *scores, f"{ours.seconds:.1f}", f"{plain.seconds:.1f}"]


def _f1(outlines: Geometries, crs: CRS, shift: Callable[[Floats], Floats]) -> float:
    register, roofs, truth, new = _planted(outlines, shift)
    cases = find_changes(*(Side(reproject(each, crs, WGS84)) for each in (register, roofs)))
    said = cases.change[: len(truth)]
    right = ((said == truth) & (truth != UNCHANGED)).sum() + np.isin(cases.new_roofs, new).sum()
    return 2 * right / ((cases.change != UNCHANGED).sum() + (truth != UNCHANGED).sum() + len(new))


def _planted(
    outlines: Geometries, shift: Callable[[Floats], Floats]
) -> tuple[Geometries, Geometries, Texts, Integers]:
    """A register, the true roofs, each footprint's true case, and which roofs are new."""
    random, count = np.random.default_rng(0), round(CHANGED_SHARE * len(outlines))
    large = random.permutation(np.flatnonzero(shapely.area(outlines) >= LEAST_BUILDING_M2))
    new, gone, grown = large[: 3 * count].reshape(3, count)
    west, south, east, north = shapely.bounds(outlines[grown]).T
    cut = west + (east - west) * random.uniform(0.5, 0.7, count)
    earlier = shapely.intersection(outlines[grown], shapely.box(west, south, cut, north))
    fits = shapely.area(outlines[grown]) - shapely.area(earlier) >= LEAST_EXTENSION_M2
    fits &= shapely.get_type_id(earlier) == shapely.GeometryType.POLYGON
    register, truth = outlines.copy(), np.full(len(outlines), UNCHANGED, dtype=object)
    register[grown[fits]], truth[grown[fits]], truth[gone] = earlier[fits], MODIFIED, DEMOLISHED
    register, standing = np.delete(register, new), np.delete(np.arange(len(outlines)), gone)
    register = moved(register, shift(centres_of(register)))
    return register, outlines[standing], np.delete(truth, new), np.searchsorted(standing, new)
