"""Scores a detector by the whole way from an image file to outlines."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

import numpy as np
import rasterio
import rasterio.features
import shapely
from affine import Affine

from core.arrays import Geometries
from core.crs import WGS84, reproject
from core.progress import Progress, silent
from imagery.detection.detector import Detector
from imagery.detection.examples import GROUND, UNKNOWN, Example
from imagery.detection.reference import Tile
from imagery.detection.scores import Tally, tally
from imagery.detection.survey import Survey, ground_of
from imagery.rasters.grid import Pixels
from imagery.rasters.mosaic import Mosaic, open_mosaic

# Many tiles have no place on Earth, and are lent this one.
TILE_CRS = "EPSG:32631"
TILE_CORNER = Affine.translation(500_000, 5_000_000)


@dataclass(frozen=True)
class Score:
    regular: Tally = field(default_factory=Tally)
    traced: Tally = field(default_factory=Tally)
    """Of the same buildings, before their outlines were regularised."""
    ground_m2: float = 0

    def __add__(self, other: Self) -> Self:
        return type(self)(
            self.regular + other.regular,
            self.traced + other.traced,
            self.ground_m2 + other.ground_m2,
        )

    def figures(self) -> dict[str, float]:
        """The trivial detector calls all the ground one building, so its F1 is always 0."""
        return {
            "buildings": self.regular.true,
            "object F1": round(self.regular.f1, 3),
            "precision": round(self.regular.precision, 3),
            "recall": round(self.regular.recall, 3),
            "F1 as traced": round(self.traced.f1, 3),
            "pixel IoU": round(self.regular.pixel_iou, 3),
            "trivial IoU": round(self.regular.true_m2 / max(self.ground_m2, 1), 3),
        }


def score_scene(
    detector: Detector,
    mosaic: Mosaic,
    truth: Geometries,
    min_confidence: float,
    area: shapely.Geometry | None = None,
) -> Score:
    """Score against true outlines in WGS 84, on the imagery's ground or on an `area` of it."""
    truth = truth[shapely.intersects(truth, mosaic.footprint(WGS84))]
    truth = shapely.make_valid(reproject(truth, WGS84, mosaic.metric_crs))
    return _score(detector, mosaic, truth, ground_of(mosaic, area), min_confidence, area)


def score_tiles(
    detector: Detector, tiles: Sequence[Tile], min_confidence: float, progress: Progress = silent
) -> dict[str, Score]:
    """A score for each split of each source."""
    scores: dict[str, Score] = defaultdict(Score)
    for done, tile in enumerate(tiles):
        name = f"{tile.source} {tile.split}"
        if name not in scores:
            progress(done / len(tiles), f"Scoring {name}")
        scores[name] += _score_example(detector, tile.read(), min_confidence)
    return dict(sorted(scores.items()))


def write_example(example: Example, path: Path) -> tuple[Geometries, shapely.Geometry]:
    """Save an example as a GeoTIFF. Returns its buildings, and its labelled ground."""
    place = TILE_CORNER @ Affine.scale(example.metres_per_pixel, -example.metres_per_pixel)
    write_pixels(example.pixels, path, TILE_CRS, place)
    parts = defaultdict(list)
    for shape, label in rasterio.features.shapes(example.labels, transform=place):
        parts[label].append(shapely.geometry.shape(shape))
    regions = {label: shapely.union_all(pieces) for label, pieces in parts.items()}
    regions.pop(UNKNOWN, None)
    buildings = [region for label, region in regions.items() if label != GROUND]
    return np.array(buildings, object), shapely.union_all(list(regions.values()))


def write_pixels(pixels: Pixels, path: Path, crs: Any, place: Affine) -> None:
    """As a lossless GeoTIFF, in which no band is alpha."""
    height, width, bands = pixels.shape
    options = {
        "photometric": "RGB" if bands >= 3 else "MINISBLACK",
        "compress": "deflate",
        "zlevel": 1,
    }
    with rasterio.open(
        path, "w", "GTiff", width, height, bands, crs, place, "uint8", **options
    ) as file:
        file.write(pixels.transpose(2, 0, 1))


def _score_example(detector: Detector, example: Example, min_confidence: float) -> Score:
    with TemporaryDirectory() as folder:
        path = Path(folder) / "tile.tif"
        truth, ground = write_example(example, path)
        return _score(detector, open_mosaic([path]), truth, ground, min_confidence)


def _score(
    detector: Detector,
    mosaic: Mosaic,
    truth: Geometries,
    ground: shapely.Geometry,
    min_confidence: float,
    area: shapely.Geometry | None = None,
) -> Score:
    """Both sides are cut to `ground`, which like `truth` is in the mosaic's metric CRS."""
    tallies = []
    for regular in (True, False):
        found = found_in(detector, mosaic, min_confidence, area, regular)
        tallies.append(tally(*cut_to_ground(ground, truth, found)))
    return Score(tallies[0], tallies[1], ground.area)


def found_in(
    detector: Detector,
    mosaic: Mosaic,
    min_confidence: float,
    area: shapely.Geometry | None = None,
    regular: bool = True,
) -> Geometries:
    """The detector's outlines, in the mosaic's metric CRS."""
    found = Survey(mosaic, detector, area, regular=regular).run()
    outlines = found[found.confidences >= min_confidence].outlines
    return shapely.make_valid(reproject(outlines, mosaic.crs, mosaic.metric_crs))


def cut_to_ground(ground: shapely.Geometry, *sides: Geometries) -> list[Geometries]:
    return [shapely.intersection(side, ground) for side in sides]
