"""Tests a detector on the held-out ground of a training set, the whole way to outlines."""

import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import shapely

from core.arrays import Geometries
from core.progress import Progress, silent
from imagery.coaching.pictures import close_up
from imagery.coaching.training_set import TrainingSet
from imagery.detection.detector import DEFAULT_MIN_CONFIDENCE, Detector
from imagery.detection.evaluation import TILE_CORNER, cut_to_ground, found_in, write_example
from imagery.detection.examples import Example
from imagery.detection.scores import MIN_AREA_M2, Tally, matches, tally
from imagery.rasters.mosaic import open_mosaic

HELD_OUT = "held-out areas"
"""Where a card keeps the figures."""
CASES = ("hit", "miss", "false_alarm")
PICTURES_PER_CASE = 12
RESAMPLINGS = 500
EDGE_M = 10.0

type Sight = tuple[Example, shapely.Geometry, Geometries, Geometries]
"""A chip and, in its pixels, one outline, all the register's, and all the detector's."""


@dataclass(frozen=True)
class Exam:
    tallies: list[Tally]
    """One for each held-out chip."""
    seconds_per_km2: float
    pictures: dict[str, list[bytes]]
    """For each of `CASES`, a random few."""

    @property
    def total(self) -> Tally:
        return sum(self.tallies, Tally())

    def figures(self) -> dict[str, float]:
        total = self.total
        return {
            "buildings": total.true,
            "object F1": round(total.f1, 3),
            "precision": round(total.precision, 3),
            "recall": round(total.recall, 3),
            "pixel IoU": round(total.pixel_iou, 3),
            "seconds a km²": round(self.seconds_per_km2, 1),
        }

    def margin(self, other: Exam) -> float:
        """The standard error of the difference in F1, from drawing the chips again at random."""
        count = len(self.tallies)
        times = np.random.default_rng(0).multinomial(count, np.full(count, 1 / count), RESAMPLINGS)

        def f1(exam: Exam) -> np.ndarray:
            counts = times @ [(2 * each.matched, each.true + each.found) for each in exam.tallies]
            return counts[:, 0] / counts[:, 1].clip(1)

        return float(np.std(f1(self) - f1(other)))


def examine(detector: Detector, chosen: TrainingSet, progress: Progress = silent) -> Exam:
    tests = chosen.tests()
    tallies: list[Tally] = []
    cases: dict[str, list[Sight]] = {case: [] for case in CASES}
    seconds = 0.0
    for example in tests:
        progress(len(tallies) / len(tests), "Testing on the held-out areas")
        with TemporaryDirectory() as folder:
            path = Path(folder, "chip.tif")
            truth, ground = write_example(example, path)
            mosaic = open_mosaic([path], bands=",".join(chosen.bands))
            start = time.perf_counter()
            found = found_in(detector, mosaic, DEFAULT_MIN_CONFIDENCE)
            seconds += time.perf_counter() - start
        truth, found = cut_to_ground(ground, truth, found)
        tallies.append(tally(truth, found))
        seen = [_in_pixels(example, side) for side in (truth, found)]
        for case, (side, rows) in zip(CASES, _sorted_out(truth, found), strict=True):
            cases[case] += [(example, subject, seen[0], seen[1]) for subject in seen[side][rows]]

    pictures = {case: _pictures(each, chosen.bands) for case, each in cases.items()}
    searched_km2 = sum(example.square_metres for example in tests) / 1e6
    return Exam(tallies, seconds / searched_km2, pictures)


def _pictures(sights: list[Sight], bands: tuple[str, ...]) -> list[bytes]:
    """Those at the edge of their chip come last, since it cuts their picture short."""

    def is_at_edge(at: int) -> bool:
        example, subject, *_ = sights[at]
        inner = shapely.box(0, 0, *example.labels.shape[::-1])
        return not inner.buffer(-EDGE_M / example.metres_per_pixel).contains(subject)

    order = sorted(np.random.default_rng(0).permutation(len(sights)), key=is_at_edge)
    return [close_up(sights[at][0], bands, *sights[at][1:]) for at in order[:PICTURES_PER_CASE]]


def _sorted_out(truth: Geometries, found: Geometries) -> list[tuple[int, np.ndarray]]:
    """For each of `CASES`, which side its outlines are on, and their rows."""
    real, said = matches(truth, found)
    missed, false = (
        np.setdiff1d(np.flatnonzero(shapely.area(side) >= MIN_AREA_M2), matched)
        for side, matched in ((truth, real), (found, said))
    )
    return [(0, real), (0, missed), (1, false)]


def _in_pixels(example: Example, outlines: Geometries) -> Geometries:
    step = np.array([1, -1]) * example.metres_per_pixel
    return shapely.transform(outlines, lambda xy: (xy - (TILE_CORNER.c, TILE_CORNER.f)) / step)
