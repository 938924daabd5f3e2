"""The shipped detector on real scenes, however they were saved or cut."""

from itertools import pairwise, product

import numpy as np
import pytest
import rasterio
from rasterio.windows import Window

from core.crs import reproject
from imagery.detection.detector import DEFAULT_MIN_CONFIDENCE, load_detector
from imagery.detection.evaluation import score_tiles
from imagery.detection.reference import list_tiles
from imagery.detection.scores import tally
from imagery.detection.survey import Survey
from imagery.rasters.mosaic import open_mosaic


@pytest.fixture(scope="module")
def detector():
    return load_detector()


def buildings(detector, paths, **options):
    mosaic = open_mosaic(paths, **options)
    found = Survey(mosaic, detector).run()
    outlines = found[found.confidences >= DEFAULT_MIN_CONFIDENCE].outlines
    return reproject(outlines, mosaic.crs, mosaic.metric_crs)


@pytest.mark.parametrize("place", ["banepa", "flair_herault", "tartu_register"])
def test_nine_uneven_sheets_give_the_buildings_of_the_whole(real_data, detector, tmp_path, place):
    path = real_data / "imagery" / place / "scene" / "scene.tif"
    with rasterio.open(path) as scene:
        rows, columns = (
            (np.array([0, first, second, 1]) * side).astype(int)
            for side, first, second in ((scene.height, 0.13, 0.58), (scene.width, 0.41, 0.87))
        )
        for number, spans in enumerate(product(pairwise(rows), pairwise(columns))):
            window = Window.from_slices(*spans)
            size = {"width": window.width, "height": window.height}
            profile = scene.meta | size | {"transform": scene.window_transform(window)}
            with rasterio.open(tmp_path / f"{number}.tif", "w", **profile) as sheet:
                sheet.colorinterp = scene.colorinterp
                sheet.write(scene.read(window=window))
    counts = tally(buildings(detector, [path]), buildings(detector, [tmp_path]))
    assert counts.true > 150
    assert counts.f1 >= 0.99


@pytest.mark.parametrize(
    ("name", "crs"),
    [
        ("atlanta.jp2", None),
        ("atlanta_no_crs.png", "EPSG:32616"),
        ("atlanta_palette.tif", None),
        ("atlanta_rotated.tif", None),
        ("atlanta_us_survey_feet.tif", None),
        ("atlanta_world.jpg", None),
    ],
)
def test_the_forms_of_one_scene_give_the_same_buildings(real_data, detector, name, crs):
    folder = real_data / "formats" / "raster"
    original = buildings(detector, [folder / "named_rgbnir_but_band4_constant.tif"])
    counts = tally(original, buildings(detector, [folder / name], crs=crs))
    assert counts.true >= 8
    assert counts.f1 >= 0.85


def test_the_card_holds_the_scores_of_its_weights(real_data, detector):
    tiles = [
        tile
        for tile in list_tiles(real_data / "imagery")
        if tile.split == "test" and tile.source in ("massachusetts", "naip_ohio")
    ]
    for name, score in score_tiles(detector, tiles, DEFAULT_MIN_CONFIDENCE).items():
        assert score.figures() == pytest.approx(detector.card.scores[name], abs=0.01)
