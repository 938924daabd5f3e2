"""Regularisation beside buildingregulariser's, on the same traced outlines and one core each."""

import time
import warnings
from collections.abc import Callable, Iterator, Sequence
from functools import partial
from pathlib import Path

import geopandas as gpd
import numpy as np
import shapely
from buildingregulariser import regularize_geodataframe
from shapely.affinity import translate

from buildings.shape.rings import Rings
from core.arrays import Geometries
from imagery.detection.detector import DEFAULT_MIN_CONFIDENCE, Detector, load_detector
from imagery.detection.evaluation import TILE_CRS, write_example
from imagery.detection.outlines import regularise
from imagery.detection.reference import Tile, list_tiles
from imagery.detection.scores import tally
from imagery.detection.survey import Survey
from imagery.rasters.mosaic import open_mosaic

HEADER = ("Outlines", "ms a building", "Object F1", "Pixel IoU", "Median corners", "Right angles")
ROUNDS = 3
PEER_TOLERANCES_M = (0.5, 0.8, 1.2)  # Its default, and two and three pixels.
SQUARE_WITHIN_DEGREES = 2
TILE_SPACING_M = 2000


def rows(folder: Path, scratch: Path) -> Iterator[list[str | float]]:
    """On what the shipped detector finds in the openly licensed test tiles."""
    detector = load_detector()
    tiles = [tile for tile in list_tiles(folder) if tile.is_open and tile.split == "test"]
    traced, truth, ground = traces(detector, tiles, scratch / "tile.tif")
    methods: dict[str, Callable[[Geometries], Geometries]] = {
        f"{len(traced):,} as traced": np.copy,
        "Eaves": partial(regularise, metres_per_pixel=detector.metres_per_pixel),
        **{f"buildingregulariser, {m} m": partial(_peer, metres=m) for m in PEER_TOLERANCES_M},
    }
    for name, method in methods.items():
        seconds = []
        for _ in range(ROUNDS):
            began = time.process_time()
            outlines = method(traced)
            seconds.append(time.process_time() - began)
        yield [name, 1000 * min(seconds) / len(traced), *quality(outlines, truth, ground)]


def traces(
    detector: Detector, tiles: Sequence[Tile], scratch: Path
) -> tuple[Geometries, Geometries, Geometries]:
    """The traced outlines, true outlines and labelled ground of tiles, laid out in a row."""
    layers: tuple[list[shapely.Geometry], ...] = [], [], []
    for number, tile in enumerate(tiles):
        truth, ground = write_example(tile.read(), scratch)
        found = Survey(open_mosaic([scratch]), detector, regular=False).run()
        traced = found.outlines[found.confidences >= DEFAULT_MIN_CONFIDENCE]
        for layer, shapes in zip(layers, (traced, truth, np.array([ground])), strict=True):
            layer.extend(translate(shape, number * TILE_SPACING_M) for shape in shapes)
    return np.array(layers[0]), np.array(layers[1]), np.array(layers[2])


def quality(outlines: Geometries, truth: Geometries, ground: Geometries) -> list[str | float]:
    outline, tile = shapely.STRtree(ground).query(outlines)
    score = tally(truth, shapely.intersection(shapely.make_valid(outlines[outline]), ground[tile]))
    rings = Rings.outer(outlines)
    sides = rings.points[rings.after] - rings.points
    turns = abs(np.angle(sides * sides[rings.before].conj(), deg=True))
    square = np.mean(abs(turns - 90) < SQUARE_WITHIN_DEGREES)
    return [score.f1, score.pixel_iou, f"{np.median(rings.counts):g}", f"{square:.0%}"]


def _peer(polygons: Geometries, metres: float) -> Geometries:
    frame = gpd.GeoDataFrame(geometry=polygons, crs=TILE_CRS)
    with warnings.catch_warnings(action="ignore"):  # One for each outline that it gives up.
        regular = regularize_geodataframe(frame, simplify_tolerance=metres, num_cores=1)
    return regular.geometry.to_numpy()
