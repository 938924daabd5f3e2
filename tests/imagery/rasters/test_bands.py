import numpy as np
import pytest
import rasterio
from affine import Affine

from core.errors import ChoiceError
from imagery.rasters.bands import RGB, parse_bands
from imagery.rasters.mosaic import open_mosaic


def with_plants(sheets):
    """Red, green, blue and near-infrared of grey ground whose left half is grass."""
    light = sheets.scene(bands=1) / 220
    colours = np.where(np.arange(360)[:, None] < 180, (110, 140, 100, 250), (200, 200, 200, 170))
    return (light * colours).astype(np.uint8)


@pytest.mark.parametrize(
    ("text", "roles"),
    [
        ("rgb", RGB),
        ("BGRN", ("blue", "green", "red", "nir")),
        ("cir", ("nir", "red", "green")),
        ("pan", ("pan",)),
        ("none, red, green, blue, none", ("none", *RGB, "none")),
        ("r,g,b,a", (*RGB, "alpha")),
    ],
)
def test_bands_are_named_as_people_type_them(text, roles):
    assert parse_bands(text) == roles


@pytest.mark.parametrize("text", ["red,red,blue", "1,2,3", "nir", "true colour", ","])
def test_other_names_are_explained(text):
    with pytest.raises(ChoiceError, match="such as") as raised:
        parse_bands(text)
    assert raised.value.option == "bands"


def test_infrared_that_gdal_tagged_as_alpha_hides_nothing(sheets):
    scene = sheets.scene(bands=4)
    scene[100:150, 100:150, 3] = 0
    mosaic = open_mosaic([sheets.write("a.tif", scene)])
    pixels, valid = mosaic.read(sheets.grid(scene), ("nir", "red"))
    assert mosaic.bands == (*RGB, "nir")
    assert valid.all()
    assert (pixels == scene[..., [3, 0]]).all()


@pytest.mark.parametrize("options", [{}, {"photometric": "minisblack"}])
def test_a_fourth_band_that_is_a_mask_hides_what_it_says(sheets, options):
    scene = sheets.scene(bands=4)
    scene[..., 3] = 255
    scene[100:150, 100:150, 3] = 0
    mosaic = open_mosaic([sheets.write("a.tif", scene, **options)])
    assert mosaic.bands == (*RGB, "alpha")
    assert (mosaic.read(sheets.grid(scene))[1] == (scene[..., 3] > 0)).all()


@pytest.mark.parametrize("value", [0, 1, 100, 255])
def test_a_constant_fourth_band_is_neither_infrared_nor_a_hole(sheets, value):
    scene = sheets.scene(bands=4)
    scene[..., 3] = value
    mosaic = open_mosaic([sheets.write("a.tif", scene)])
    assert mosaic.read(sheets.grid(scene))[1].all()
    with pytest.raises(ChoiceError, match="no nir band"):
        mosaic.read(sheets.grid(scene), ("nir",))


def test_descriptions_overrule_default_colour_tags_and_the_user_overrules_both(sheets):
    scene = sheets.scene(bands=4)
    path = sheets.write("a.tif", scene, names=("Blue", "Green", "Red", "Near-infrared"))
    assert (open_mosaic([path]).read(sheets.grid(scene))[0] == scene[..., 2::-1]).all()
    assert (open_mosaic([path], bands="nrgb").read(sheets.grid(scene))[0] == scene[..., 1:]).all()
    assert open_mosaic([path], bands="rgb").bands == (*RGB, "none")


def test_false_colour_is_recognised_and_shown_in_natural_colour(sheets):
    scene = with_plants(sheets)
    assert open_mosaic([sheets.write("true.tif", scene[..., :3])]).bands == RGB
    assert open_mosaic([sheets.write("4.tif", scene[..., [3, 0, 1, 2]])]).bands == ("nir", *RGB)
    mosaic = open_mosaic([sheets.write("false.tif", scene[..., [3, 0, 1]])])
    assert mosaic.bands == ("nir", "red", "green")
    assert sheets.difference(mosaic.read(sheets.grid(scene))[0], scene[..., :3]).max() <= 10


def test_many_unnamed_bands_need_a_choice(sheets):
    scene = np.dstack([sheets.scene(bands=4)] * 2)
    path = sheets.write("a.tif", scene)
    with pytest.raises(ChoiceError, match="8 bands"):
        open_mosaic([path])
    mosaic = open_mosaic([path], bands="none,blue,green,none,red,none,nir,none")
    assert (mosaic.read(sheets.grid(scene))[0] == scene[..., [4, 2, 1]]).all()
    with pytest.raises(ChoiceError, match="3 bands, not 4") as raised:
        open_mosaic([sheets.write("b.tif", scene[..., :3])], bands="rgbn")
    assert "rgb" in raised.value.choices


def test_one_band_is_grey_and_a_palette_is_colour(sheets):
    scene = sheets.scene(bands=1)
    path = sheets.write("a.tif", scene)
    assert (open_mosaic([path]).read(sheets.grid(scene))[0] == scene.repeat(3, axis=2)).all()
    assert open_mosaic([path]).read(sheets.whole(open_mosaic([path]), 3), ["pan"])[0].shape[2] == 1
    with rasterio.open(path, "r+") as dataset:
        dataset.write_colormap(1, {n: (n, 255 - n, 90, 255) for n in range(256)})
    pixels, _ = open_mosaic([path]).read(sheets.grid(scene))
    assert (pixels == np.dstack([scene, 255 - scene, np.full_like(scene, 90)])).all()


@pytest.mark.parametrize(
    ("dtype", "gain", "nodata"),
    [
        ("uint16", 8, None),
        ("uint16", 257, 65535),
        ("int16", 8, -9999),
        ("uint32", 1000, 0),
        ("float32", 1 / 255, np.nan),
        ("float32", 1 / 255, float(np.finfo("f4").min)),
        ("float64", 1e-4, -9999),
    ],
)
def test_any_depth_is_stretched_alike_by_its_valid_pixels(sheets, dtype, gain, nodata):
    scene = sheets.scene()
    plain = open_mosaic([sheets.write("plain.tif", scene[:, :260].astype(np.uint16))])
    deep = (scene * float(gain)).astype(dtype)
    deep[:, 260:] = nodata or 0
    pixels, valid = open_mosaic([sheets.write("a.tif", deep, nodata=nodata)]).read(
        sheets.grid(deep)
    )
    expected, expected_valid = plain.read(sheets.grid(deep))
    assert (valid == expected_valid).all()
    assert sheets.difference(pixels, expected).max() <= 1
    assert (pixels[valid].min(), pixels[valid].max()) == (0, 255)


def test_sheets_with_and_without_alpha_share_one_stretch(sheets):
    scene = sheets.scene().astype(np.uint16)
    sheets.write("a.tif", scene)
    brighter = np.dstack([scene * 2, np.full(scene.shape[:2], 65535, np.uint16)])
    beside = sheets.transform @ Affine.translation(360, 0)
    sheets.write("b.tif", brighter, transform=beside, photometric="rgb", alpha="yes")
    one, other = open_mosaic([sheets.folder]).sheets
    assert one.stretch == other.stretch[:3]


def test_8_bits_are_stretched_only_when_very_dark(sheets):
    for divisor, brightest in ((2, sheets.scene().max() // 2), (4, 255)):
        scene = sheets.scene() // divisor
        mosaic = open_mosaic([sheets.write(f"{divisor}.tif", scene)])
        assert mosaic.read(sheets.grid(scene))[0].max() == brightest
