import datetime
import logging
import stat
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

import numpy as np
import pytest
import rasterio
from affine import Affine
from hypothesis import given
from hypothesis import strategies as st
from pyproj import CRS
from rasterio.enums import Resampling

from core import archives
from core.errors import ChoiceError, EavesError, LimitError
from imagery.rasters import limits
from imagery.rasters.files import NOT_READ
from imagery.rasters.mosaic import open_mosaic

FORMS = {
    "raw.tif": {},
    "deflate.tif": {"compress": "deflate"},
    "tiled.tif": {"tiled": True},
    "cog.tif": {"driver": "COG", "compress": "jpeg", "quality": 95},
    "a.jpg": {"driver": "JPEG", "quality": 95},
    "a.png": {"driver": "PNG"},
    "a.jp2": {"driver": "JP2OpenJPEG", "quality": 100},
}


def assert_shows(sheets, mosaic, scene):
    pixels, valid = mosaic.read(sheets.grid(scene))
    assert valid.all()
    assert sheets.difference(pixels, scene).mean() < 2
    assert mosaic.crs.to_epsg() == 32633


def vrt_of(path):
    bands = "".join(
        f'<VRTRasterBand dataType="Byte" band="{band}"><SimpleSource><SourceFilename>{path}'
        f"</SourceFilename><SourceBand>{band}</SourceBand></SimpleSource></VRTRasterBand>"
        for band in (1, 2, 3)
    )
    return f'<VRTDataset rasterXSize="90" rasterYSize="75">{bands}</VRTDataset>'


@pytest.mark.parametrize("name", FORMS)
def test_each_format_is_read(sheets, name):
    scene = sheets.scene()
    assert_shows(sheets, open_mosaic([sheets.write(name, scene, **FORMS[name])]), scene)


@pytest.mark.parametrize("size", [(300, 360), (1100, 2100)])
@pytest.mark.parametrize("name", FORMS)
def test_a_file_that_is_cut_short_is_refused_at_once(sheets, name, size):
    path = sheets.write(name, sheets.scene(*size), **FORMS[name])
    path.write_bytes(path.read_bytes()[: path.stat().st_size * 9 // 10])
    with pytest.raises(EavesError, match=f"{name} is damaged or cut short"):
        open_mosaic([path])


@given(name=st.sampled_from(list(FORMS)), place=st.integers(0, 500), byte=st.integers(0, 255))
def test_a_damaged_header_is_read_or_refused_but_never_crashes(new_sheets, name, place, byte):
    sheets = new_sheets()
    scene = sheets.scene(64, 64)
    path = sheets.write(name, scene, **FORMS[name])
    content = bytearray(path.read_bytes())
    content[place] = byte
    path.write_bytes(content)
    try:
        outcome = open_mosaic([path]).read(sheets.grid(scene))[0].shape
    except EavesError as error:
        outcome = name in str(error)
    assert outcome in ((64, 64, 3), True)


@pytest.mark.parametrize(
    ("name", "world"), [("a.jpg", ".jgw"), ("A.PNG", ".PGW"), ("a.tif", ".tfw"), ("a.jpg", ".wld")]
)
def test_a_world_file_and_an_esri_prj_place_a_picture(sheets, name, world):
    scene = sheets.scene()
    path = sheets.photo(name, scene, world)
    path.with_suffix(".prj").write_text(sheets.crs.to_wkt("WKT1_ESRI"))
    assert_shows(sheets, open_mosaic([path]), scene)


@pytest.mark.parametrize("name", FORMS)
def test_any_format_without_its_own_place_takes_a_world_file(sheets, name):
    scene = sheets.scene()
    path = sheets.write(name, scene, crs=None, transform=None, **FORMS[name])
    with pytest.raises(EavesError, match="no georeferencing"):
        open_mosaic([path], crs="32633")
    sheets.photo(f"{path.stem}.bmp", scene, ".wld")
    assert_shows(sheets, open_mosaic([path], crs="32633"), scene)


def test_a_jpeg_that_promises_more_pixels_than_it_can_hold_is_refused(sheets):
    path = sheets.photo("a.jpg", sheets.scene(64, 64), ".jgw")
    path.write_bytes(path.read_bytes().replace(b"\x08\0\x40\0\x40", b"\x08\x40\0\x40\0", 1))
    with pytest.raises(EavesError, match="damaged or cut short"):
        open_mosaic([path], crs="32633")


def test_a_tiny_file_of_many_gigapixels_is_refused_unread(sheets):
    size = {"width": 100_000, "height": 100_000, "count": 3, "dtype": "uint8"}
    blocks = {"tiled": True, "blockxsize": 2048, "blockysize": 2048, "sparse_ok": True}
    rasterio.open(sheets.folder / "a.tif", "w", **size, **blocks).close()
    with pytest.raises(EavesError, match="cannot hold a picture of 100,000 by 100,000"):
        open_mosaic([sheets.folder])


def test_what_a_shell_glob_adds_is_harmless(sheets, caplog):
    scene = sheets.scene()
    path = sheets.photo("a.jpg", scene, ".jgw")
    (sheets.folder / "SHA256SUMS").write_text("")
    (sheets.folder / "a.jpg.aux.xml").write_text("<PAMDataset><SRS>EPSG:32633</SRS></PAMDataset>")
    with caplog.at_level(logging.WARNING):
        mosaic = open_mosaic([*sheets.folder.iterdir(), path, sheets.folder])
    assert len(mosaic.sheets) == 1
    assert caplog.messages == [f"SHA256SUMS was left out. {NOT_READ}"]
    assert_shows(sheets, mosaic, scene)


def test_a_missing_crs_is_asked_for_and_a_wrong_one_is_noticed(sheets):
    scene = sheets.scene()
    path = sheets.photo("a.png", scene, ".pgw")
    for crs, cause in ((None, "does not state"), ("4326", "not on Earth"), ("UTM", "not a known")):
        with pytest.raises(ChoiceError, match=cause) as raised:
            open_mosaic([path], crs=crs)
        assert raised.value.option == "crs"
    assert_shows(sheets, open_mosaic([path], crs="EPSG:32633"), scene)


def test_degrees_are_not_taken_for_metres(sheets):
    path = sheets.write("a.tif", sheets.scene(), transform=Affine(5e-6, 0, 15, 0, -5e-6, 50))
    with pytest.raises(ChoiceError, match="m across"):
        open_mosaic([path])
    assert open_mosaic([path], crs="4326").metres_per_pixel == pytest.approx(0.45, abs=0.01)


def test_a_logo_is_left_out_but_a_sheet_without_its_world_file_is_not(sheets):
    sheets.write("a.tif", sheets.scene())
    sheets.photo("logo.png", sheets.scene(40, 40))
    assert len(open_mosaic([sheets.folder]).sheets) == 1
    sheets.photo("b.jpg", sheets.scene())
    with pytest.raises(EavesError, match=r"b\.jpg has no georeferencing"):
        open_mosaic([sheets.folder])


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("a.ecw", "ECW.*gdal_translate"),
        ("a.SID", "MrSID.*gdal_translate"),
        ("a.tif", "not a GeoTIFF"),
        ("a.img", "not a GeoTIFF"),
        ("a.tfw", "no image"),
        ("a.zip", "Zip the images again"),
    ],
)
def test_other_files_get_a_cause_and_a_remedy(tmp_path, name, message):
    (tmp_path / name).write_text("something else")
    with pytest.raises(EavesError, match=message):
        open_mosaic([tmp_path / name])


def test_missing_coarse_and_oversized_imagery_is_refused(sheets):
    with pytest.raises(EavesError, match="no file or folder"):
        open_mosaic([sheets.folder / "missing.tif"])
    coarse = sheets.write("a.tif", sheets.scene(), transform=sheets.transform @ Affine.scale(20))
    with pytest.raises(EavesError, match=r"too coarse.* 10 m"):
        open_mosaic([coarse])
    wide = sheets.write("b.tif", np.ones((1, limits.MAX_SIDE_PIXELS + 1), np.uint8))
    with pytest.raises(LimitError, match="pixels a side"):
        open_mosaic([wide])


@pytest.mark.parametrize("name", ["a.jgw", "a.jpg.aux.xml"])
def test_a_damaged_sidecar_is_named(sheets, name):
    path = sheets.photo("a.jpg", sheets.scene())
    (sheets.folder / name).write_text("0.5 0 0")
    with pytest.raises(EavesError, match=name):
        open_mosaic([path], crs="32633")


def test_the_date_is_that_of_the_flight_not_of_the_file(sheets):
    path = sheets.write("a.tif", sheets.scene())
    with rasterio.open(path, "r+") as dataset:
        dataset.update_tags(TIFFTAG_DATETIME="2026:01:01 10:00:00")
    assert open_mosaic([path]).date is None
    with rasterio.open(path, "r+") as dataset:
        dataset.update_tags(ACQUISITION_DATE="2024-05-17")
    assert open_mosaic([path]).date == datetime.date(2024, 5, 17)


def test_a_zip_with_subfolders_and_upper_case_stays_in_its_folder(sheets, tmp_path):
    scene = sheets.scene()
    path = sheets.photo("a.png", scene, ".pgw")
    with ZipFile(tmp_path / "flight.ZIP", "w") as archive:
        archive.writestr("../../Flight\\A.PNG", path.read_bytes())
        archive.writestr("../../Flight/a.pgw", path.with_suffix(".pgw").read_text())
        archive.writestr("../../Flight/A.PRJ", sheets.crs.to_wkt())
        archive.writestr("__MACOSX/Flight/._A.PNG", "junk")
        archive.writestr("readme.txt", "junk")
    assert_shows(sheets, open_mosaic([tmp_path / "flight.ZIP"]), scene)
    home = tmp_path / "deep/down/home"
    assert_shows(sheets, open_mosaic([tmp_path / "flight.ZIP"], unpack_to=home), scene)
    unpacked = [file for file in (tmp_path / "deep").rglob("*") if file.is_file()]
    assert [file.is_relative_to(home) for file in unpacked] == [True] * 3


def test_a_link_in_a_zip_is_not_followed(sheets, tmp_path):
    link = ZipInfo("a.tif")
    link.external_attr = (stat.S_IFLNK | 0o777) << 16
    with ZipFile(tmp_path / "a.zip", "w") as archive:
        archive.writestr(link, str(sheets.write("private.tif", sheets.scene())))
    with pytest.raises(EavesError, match="not a GeoTIFF"):
        open_mosaic([tmp_path / "a.zip"])


def test_a_zip_bomb_is_refused_before_anything_is_written(tmp_path, monkeypatch):
    monkeypatch.setattr(archives, "ALWAYS_UNPACKED_BYTES", 1000)
    with ZipFile(tmp_path / "a.zip", "w", ZIP_DEFLATED) as archive:
        archive.writestr("a.tif", bytes(5_000_000))
    with pytest.raises(LimitError, match="bytes when unpacked"):
        open_mosaic([tmp_path / "a.zip"], unpack_to=tmp_path / "home")
    assert not (tmp_path / "home").exists()


@pytest.mark.parametrize("name", ["a.vrt", "a.tif"])
def test_a_vrt_is_refused_under_any_name(sheets, name):
    (sheets.folder / name).write_text(vrt_of(sheets.write("private/p.tif", sheets.scene())))
    with pytest.raises(EavesError, match="not a GeoTIFF"):
        open_mosaic([sheets.folder / name])


@pytest.mark.parametrize("sidecar", ["a.tif.ovr", "a.tif.msk", "a.tif.aux.xml"])
def test_a_sidecar_cannot_bring_in_another_file(sheets, sidecar):
    private = sheets.write("private/p.tif", np.zeros((75, 90, 3), np.uint8))
    path = sheets.write("a.tif", np.full((300, 360, 3), 150, np.uint8))
    reference = f'<Metadata domain="OVERVIEWS"><MDI key="OVERVIEW_FILE">{private}</MDI></Metadata>'
    content = f"<PAMDataset>{reference}</PAMDataset>" if "xml" in sidecar else vrt_of(private)
    (sheets.folder / sidecar).write_text(content)
    mosaic = open_mosaic([path])
    assert len(mosaic.sheets[0].levels) == 1
    assert (mosaic.read(sheets.whole(mosaic, 3))[0][1:-1, 1:-1] == 150).all()


@pytest.mark.parametrize("name", ["a.tif", "a.tif.ovr"])
def test_a_tag_cannot_bring_in_another_file(sheets, name):
    private = sheets.write("private/p.tif", sheets.scene(40, 40))
    path = sheets.write("a.tif", sheets.scene())
    with rasterio.Env(TIFF_USE_OVR=True), rasterio.open(path, "r+") as dataset:
        dataset.build_overviews([2], Resampling.average)
    with rasterio.open(sheets.folder / name, "r+") as dataset:
        dataset.update_tags(ns="OVERVIEWS", OVERVIEW_FILE=str(private))
    with pytest.raises(EavesError, match="refers to another file"):
        open_mosaic([path])


def test_a_crs_cannot_name_a_file(sheets):
    path = sheets.photo("a.png", sheets.scene(), ".pgw")
    definition = f"+proj=utm +zone=33 +ellps=bessel +nadgrids={sheets.folder}/private.gsb"
    path.with_suffix(".prj").write_text(definition)
    with pytest.raises(ChoiceError, match="refers to another file"):
        open_mosaic([path])


def test_a_compound_crs_loses_only_its_height(sheets):
    path = sheets.write("a.tif", sheets.scene(), crs=CRS("EPSG:25833+7837"))
    assert open_mosaic([path]).crs.to_epsg() == 25833


def test_a_height_model_does_not_hide_the_photograph(sheets):
    scene = sheets.scene()
    sheets.write("flight/dsm.tif", sheets.scene(bands=1).astype("float32"))
    sheets.write("flight/orthophoto.tif", scene)
    beside = sheets.transform @ Affine.translation(scene.shape[1], 0)
    sheets.write("flight/grey.tif", sheets.scene(bands=1), transform=beside)
    mosaic = open_mosaic([sheets.folder / "flight"])
    assert [sheet.path.name for sheet in mosaic.sheets] == ["grey.tif", "orthophoto.tif"]


def test_each_file_that_is_left_out_is_named_with_its_reason(sheets):
    flight = sheets.write("flight/a.tif", sheets.scene()).parent
    sheets.write("flight/dsm.tif", sheets.scene(bands=1))
    sheets.write("flight/index.tif", sheets.scene(), transform=sheets.transform @ Affine.scale(20))
    sheets.photo("flight/logo.png", sheets.scene(40, 40))
    for name in ("a.tif.ovr", "b.img", "readme.txt"):
        (flight / name).write_text("something else")
    with ZipFile(flight / "north.zip", "w") as archive:
        archive.write(sheets.write("c.tif", sheets.scene()), "c.tif")
        archive.writestr("more.zip", "")
    left_out = {}
    mosaic = open_mosaic([flight], skip=left_out.__setitem__)
    assert sorted(sheet.path.name for sheet in mosaic.sheets) == ["a.tif", "c.tif"]
    causes = {
        "a.tif.ovr": "not a TIFF",
        "b.img": "not a GeoTIFF",
        "dsm.tif": "one band",
        "index.tif": "too coarse",
        "logo.png": "no georeferencing",
        "more.zip": "within north.zip",
    }
    assert left_out.keys() == causes.keys()
    assert all(causes[name] in reason for name, reason in left_out.items())


def test_a_folder_gives_its_zipped_and_linked_sheets_once(sheets):
    flight = sheets.write("flight/a.tif", sheets.scene()).parent
    for path in (flight / "a.tif", sheets.write("b.tif", sheets.scene())):
        with ZipFile(flight / f"{path.stem}.zip", "w") as archive:
            archive.write(path, path.name)
    (flight / "north").symlink_to(sheets.write("elsewhere/c.tif", sheets.scene()).parent)
    (flight / "loop").symlink_to(flight)
    names = sorted(sheet.path.name for sheet in open_mosaic([flight]).sheets)
    assert names == ["a.tif", "b.tif", "c.tif"]
