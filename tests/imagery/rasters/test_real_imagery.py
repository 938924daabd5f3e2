import cv2
import numpy as np
import pytest
import rasterio
from affine import Affine

from core.errors import ChoiceError, EavesError
from imagery.rasters.bands import RGB
from imagery.rasters.grid import Grid
from imagery.rasters.mosaic import open_mosaic

# Bands, and metres a pixel.
READABLE = {
    "bgrn_11bit_in_uint16.tif": (("blue", "green", "red", "nir"), 1.0),
    "drone_alpha_band.tif": ((*RGB, "alpha"), 0.15),
    "drone_internal_mask.tif": (RGB, 0.15),
    "geographic_crs_untagged_black_collar.tif": (RGB, 0.48),
    "jpeg_ycbcr_cog_webmercator.tif": (RGB, 0.47),
    "panchromatic_uint16.tif": (("pan",), 0.5),
    "rgba_uint16.tif": (("blue", "green", "red", "alpha"), 1.38),
    "tiny_nodata_255_nonsquare_pixels.tif": (RGB, 1.0),
}


@pytest.fixture
def rasters(real_data):
    return real_data / "formats/raster"


@pytest.mark.parametrize("name", READABLE)
def test_awkward_files_are_read(rasters, sheets, name):
    bands, metres = READABLE[name]
    mosaic = open_mosaic([rasters / name])
    (sheet,) = mosaic.sheets
    step = metres * max(sheet.width / 600, 1)
    _, valid = mosaic.read(sheets.whole(mosaic, step))
    assert mosaic.bands == bands
    assert mosaic.metres_per_pixel == pytest.approx(metres, abs=0.01)
    with rasterio.open(sheet.path) as dataset:
        size = {"out_shape": (dataset.count, 400, 400)}
        shown = dataset.read_masks(**size)[:3].any(axis=0) & dataset.read(**size)[:3].any(axis=0)
    seen = valid.sum() * (step / mosaic.metres_per_pixel) ** 2 / (sheet.width * sheet.height)
    assert seen == pytest.approx(shown.mean(), abs=0.015)


@pytest.mark.parametrize(
    ("name", "error", "cause"),
    [
        ("atlanta_no_crs.png", ChoiceError, "coordinate system"),
        ("landsat_300m_nodata_collar.tif", EavesError, "too coarse"),
        ("palette_large_single_band.tif", EavesError, "map of classes"),
        ("photo_no_georeferencing.jpg", EavesError, "no georeferencing"),
    ],
)
def test_unusable_files_say_why(rasters, name, error, cause):
    with pytest.raises(error, match=cause):
        open_mosaic([rasters / name])


@pytest.mark.parametrize(
    "form",
    [".jp2", "_no_crs.png", "_palette.tif", "_rotated.tif", "_us_survey_feet.tif", "_world.jpg"],
)
def test_the_forms_of_one_scene_read_alike(rasters, sheets, form):
    original = open_mosaic([rasters / "named_rgbnir_but_band4_constant.tif"])
    mosaic = open_mosaic([rasters / f"atlanta{form}"], crs="32616" if "no_crs" in form else None)
    grid = sheets.whole(original)
    expected, (pixels, valid) = original.read(grid)[0][4:-4, 4:-4], mosaic.read(grid)
    pixels = pixels[4:-4, 4:-4]
    assert valid[4:-4, 4:-4].mean() > 0.999
    assert sheets.difference(pixels, expected).mean() < 6
    shift, _ = cv2.phaseCorrelate(
        *(np.float32(image[:512, :512, 1]) for image in (pixels, expected))
    )
    assert np.hypot(*shift) < 0.1


def test_the_demo_tiles_join_and_lose_only_their_white_wedge(real_data, sheets):
    mosaic = open_mosaic(sorted((real_data / "imagery/demo_tiles").iterdir()))
    pixels, valid = mosaic.read(sheets.whole(mosaic))
    assert len(mosaic.sheets) == 16
    assert 0.86 < valid.mean() < 0.9
    assert (pixels.min(axis=2) > 250).mean() < 0.002
    assert cv2.connectedComponents((~valid[12:-12, 12:-12]).view(np.uint8))[0] == 2


def test_real_false_colour_is_recognised(real_data, sheets):
    tartu = cv2.imread(real_data / "imagery/nir_samples/test/images/tartu_nir_r_g.jpg")[..., ::-1]
    with rasterio.open(real_data / "imagery/flair_herault/scene/scene.tif") as dataset:
        herault = dataset.read((4, 1, 2)).transpose(1, 2, 0)
    for name, scene in (("tartu.tif", tartu), ("herault.tif", herault)):
        assert open_mosaic([sheets.write(name, scene)]).bands == ("nir", "red", "green")


@pytest.mark.parametrize("place", ["banepa", "flair_herault", "massachusetts", "tartu_register"])
def test_a_real_scene_is_left_as_it_is_and_reads_the_same_in_nine_sheets(real_data, sheets, place):
    path = real_data / f"imagery/{place}/scene/scene.tif"
    with rasterio.open(path) as dataset:
        scene = dataset.read().transpose(1, 2, 0)
        folder = sheets.cut(
            "cut", scene, (333, 901), (257, 700), crs=dataset.crs, transform=dataset.transform
        )
    whole, cut = open_mosaic([path]), open_mosaic([folder])
    assert whole.bands[:3] == RGB
    assert cut.bands == whole.bands
    assert not any(sheet.collars or sheet.stretch for sheet in (*whole.sheets, *cut.sheets))
    full = sheets.whole(whole)
    grid = Grid(full.crs, full.transform @ Affine.translation(-9, -9), 1100, 1100)
    assert all(map(np.array_equal, whole.read(grid), cut.read(grid), strict=True))
