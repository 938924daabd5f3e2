import subprocess
import sys

import cv2
import numpy as np
import pyogrio
import pytest
import rasterio
import shapely

from core.cards import Card
from imagery.rasters.grid import Grid
from imagery.rasters.mosaic import SharpenedMosaic, open_mosaic
from tests.scenes import CRS, write_scene


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("city")
    wkb = shapely.to_wkb(write_scene(folder / "flight.tif", size_m=200))
    pyogrio.raw.write(folder / "register.gpkg", wkb, [], [], geometry_type="Unknown", crs=CRS)
    return folder


@pytest.fixture(scope="module")
def eaves(folder):
    def run(words):
        command = [sys.executable, "-m", "eaves", *words.split()]
        return subprocess.run(command, cwd=folder, capture_output=True, text=True)

    return run


@pytest.mark.slow
def test_from_a_register_through_coco_to_detections_and_a_mask(eaves, folder):
    cut = eaves("train detector --images flight.tif --buildings register.gpkg --save-coco set.zip")
    assert "held out" in cut.stderr
    trained = eaves("train detector --coco set.zip -o model --method pixels --minutes 0.1")
    assert trained.returncode == 0, trained.stderr
    for row in ("branch factor", "| random forest", "| new", "| shipped"):
        assert row in trained.stdout
    assert "worse here than the shipped one" in trained.stderr
    f1 = Card.read(folder / "model").scores["held-out areas"]["object F1"]
    assert f1 > 0
    assert f"{f1:.3f}" in trained.stdout
    assert not list(folder.glob(".*"))

    eaves("detect flight.tif -o found.gpkg --model model --mask mask.tif")
    with rasterio.open(folder / "mask.tif") as mask:
        marked_m2 = (mask.read(1) == 1).sum() * mask.res[0] ** 2
    found = shapely.from_wkb(pyogrio.raw.read(folder / "found.gpkg")[2])
    assert shapely.area(found).sum() == pytest.approx(marked_m2, rel=0.1)


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--images flight.tif -o out", "together"),
        ("--images flight.tif --buildings register.gpkg -o out --minutes 0", "above 0"),
        ("--images flight.tif --buildings register.gpkg -o out --preset paper", "no choice of"),
    ],
)
def test_a_wrong_order_is_refused(eaves, folder, words, message):
    refused = eaves(f"train detector {words}")
    assert refused.returncode
    assert message in refused.stderr
    assert not (folder / "out").exists()


def test_a_panchromatic_file_gives_coarse_colours_their_detail_back(folder, tmp_path):
    with rasterio.open(folder / "flight.tif") as file:
        true, profile = file.read(), {"crs": file.crs, "dtype": "uint8", "driver": "GTiff"}
        grid = Grid(file.crs, file.transform, 400, 400)
    coarse = [
        cv2.resize(band[:400, :400], (100, 100), interpolation=cv2.INTER_AREA) for band in true
    ]
    for name, bands, step in (("colours", coarse, 4), ("pan", [true[:, :400, :400].mean(0)], 1)):
        size = {"width": 400 // step, "height": 400 // step, "count": len(bands)}
        place = grid.transform @ grid.transform.scale(step)
        with rasterio.open(
            tmp_path / f"{name}.tif", "w", transform=place, **size, **profile
        ) as out:
            out.write(np.uint8(bands))
    colours, pan = (open_mosaic([tmp_path / f"{name}.tif"]) for name in ("colours", "pan"))
    grid = Grid(colours.crs, grid.transform, 400, 400)
    plain, sharp = (
        np.abs(each.read(grid)[0] - np.dstack(true)[:400, :400].astype(int)).mean()
        for each in (colours, SharpenedMosaic(colours.sheets, pan))
    )
    assert sharp < plain / 2
