import cv2
import numpy as np
import pytest
import rasterio
from affine import Affine

from core.errors import EavesError
from imagery.rasters.grid import Grid
from imagery.rasters.mosaic import open_mosaic


def wedge(scene):
    rows, columns = np.indices(scene.shape[:2])
    return columns / scene.shape[1] + 0.6 * rows / scene.shape[0] < 0.5


def with_roof_and_shadow(scene):
    scene[180:220, 210:260] = 255
    scene[220:232, 210:260] = 0
    scene[-20:, 150:175] = 255  # The edge of the scene cuts this roof.
    return scene


@pytest.mark.parametrize("size", [(300, 360), (1100, 2300)])
@pytest.mark.parametrize("tagged", [False, True])
@pytest.mark.parametrize("fill", [0, 255])
def test_a_collar_is_invalid_but_roofs_and_shadows_are_not(sheets, fill, tagged, size):
    scene = sheets.scene(*size)
    with_roof_and_shadow(scene[-300:, -360:])
    scene[wedge(scene)] = fill
    path = sheets.write("a.tif", scene, nodata=fill if tagged else None, tiled=tagged)
    mosaic = open_mosaic([path])
    pixels, valid = mosaic.read(sheets.grid(scene))
    assert (valid == ~wedge(scene)).all()
    assert (pixels[valid] == scene[valid]).all()
    assert 1 <= mosaic.footprint(sheets.crs).area / (valid.sum() / 4) < 1.03


@pytest.mark.parametrize("fill", [0, 255])
def test_a_collar_is_found_through_jpeg_noise(sheets, fill):
    scene = with_roof_and_shadow(sheets.scene())
    scene[wedge(scene)] = fill
    path = sheets.write("a.jpg", scene, driver="JPEG", quality=60)
    _, valid = open_mosaic([path]).read(sheets.grid(scene))
    near = cv2.dilate(wedge(scene).view(np.uint8), np.ones((9, 9))).view(bool)
    assert not valid[wedge(scene)].any()
    assert valid[~near].all()


@pytest.mark.parametrize("colour", [(4, 8, 9), (253, 253, 251)])
def test_dark_water_or_a_white_hall_along_the_edge_is_imagery(sheets, colour):
    scene = sheets.scene()
    scene[wedge(scene)] = colour
    path = sheets.write("a.jpg", scene, driver="JPEG")
    assert open_mosaic([path]).read(sheets.grid(scene))[1].all()


def test_cutting_makes_no_collar_of_a_white_roof_and_loses_none(sheets):
    scene = sheets.scene()
    scene[wedge(scene)] = 255
    scene[150:260, 190:320] = 255
    _, valid = open_mosaic([sheets.cut("cut", scene)]).read(sheets.grid(scene))
    assert (valid == ~wedge(scene)).all()


@pytest.mark.parametrize("fill", [0, 255])
@pytest.mark.parametrize("offset", [0, 0.4])
def test_overlapping_sheets_show_through_each_others_collars(sheets, fill, offset):
    left, right = np.full((2, 300, 200, 3), 120, np.uint8)
    left[100:130, 170:] = right[180:200, :25] = fill
    sheets.write("a.tif", left)
    sheets.write("b.tif", right, transform=sheets.transform @ Affine.translation(160 + offset, 0))
    pixels, valid = open_mosaic([sheets.folder]).read(Grid(sheets.crs, sheets.transform, 355, 300))
    assert valid.all()
    assert sheets.difference(pixels, 120).max() <= 3


@pytest.mark.parametrize("internal", [True, False])
def test_a_mask_is_obeyed_inside_the_file_or_beside_it(sheets, internal):
    scene = sheets.scene()
    path = sheets.write("a.tif", scene)
    with rasterio.Env(GDAL_TIFF_INTERNAL_MASK=internal), rasterio.open(path, "r+") as dataset:
        dataset.write_mask(~wedge(scene))
        dataset.build_overviews([2])
    mosaic = open_mosaic([path])
    assert (mosaic.read(sheets.grid(scene))[1] == ~wedge(scene)).all()
    coarse = Grid(sheets.crs, sheets.transform @ Affine.scale(3), 120, 100)
    assert (mosaic.read(coarse)[1] == ~wedge(scene)[1::3, 1::3]).mean() > 0.99


def test_a_large_hole_of_tagged_black_is_not_a_shadow(sheets):
    scene = sheets.scene()
    scene[100:200, 100:200] = 0
    _, valid = open_mosaic([sheets.write("a.tif", scene, nodata=0)]).read(sheets.grid(scene))
    assert (valid == scene.any(axis=2)).all()


def test_a_blank_sheet_is_harmless_among_others_and_refused_alone(sheets):
    scene = sheets.scene()
    blank = sheets.write(
        "a.tif", scene * 0, transform=sheets.transform @ Affine.translation(360, 0)
    )
    with pytest.raises(EavesError, match="holds no imagery"):
        open_mosaic([blank])
    mosaic = open_mosaic([blank, sheets.write("b.tif", scene)])
    assert mosaic.footprint(sheets.crs).area == pytest.approx(150 * 180, rel=0.01)
