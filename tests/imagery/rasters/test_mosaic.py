import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import rasterio
from affine import Affine
from hypothesis import example, given, settings
from hypothesis import strategies as st
from pyproj import CRS
from rasterio.enums import Resampling

from core.crs import transformer
from core.errors import EavesError
from imagery.rasters import datasets, lattice
from imagery.rasters.grid import Grid
from imagery.rasters.mosaic import Mosaic, open_mosaic


def spot(transform, crs, centre, centre_crs, side=400):
    """A bright Gaussian spot on the ground, 4 m in radius."""
    columns, rows = np.meshgrid(np.arange(side) + 0.5, np.arange(side) + 0.5)
    x, y = transformer(CRS(crs), centre_crs).transform(*(transform @ (columns, rows)))
    light = np.exp(-((x - centre[0]) ** 2 + (y - centre[1]) ** 2) / 32)
    return np.round(70 + 170 * light).astype(np.uint8)


def centroid(pixels, valid, grid):
    weights = np.where(valid, pixels[..., 0] - 70.0, 0)
    rows, columns = np.indices(weights.shape) + 0.5
    return grid.transform @ (
        np.average(columns, weights=weights),
        np.average(rows, weights=weights),
    )


def test_its_own_grid_gives_the_pixels_back_exactly(sheets):
    scene = sheets.scene()
    mosaic = open_mosaic([sheets.write("a.tif", scene)])
    pixels, valid = mosaic.read(sheets.grid(scene))
    assert (pixels == scene).all()
    assert valid.all()
    assert mosaic.crs == mosaic.metric_crs == sheets.crs
    assert mosaic.metres_per_pixel == pytest.approx(0.5, rel=1e-3)
    assert mosaic.footprint(sheets.crs).area == pytest.approx(150 * 180)


def test_ground_beside_the_sheets_is_invalid_and_does_not_darken_their_edge(sheets):
    mosaic = open_mosaic([sheets.write("a.tif", np.full((100, 100, 3), 200, np.uint8))])
    for metres in (0.13, 0.4, 1.7):
        grid = Grid.covering((499_990.07, 5_499_940, 500_060, 5_500_010.3), sheets.crs, metres)
        pixels, valid = mosaic.read(grid)
        assert valid.sum() * metres**2 == pytest.approx(2500, abs=100 * metres)
        assert sheets.difference(pixels[valid], 200).max() <= 3
        assert not pixels[~valid].any()
    for far in ((0, 0, 90, 90), (9e8, 9e8, 9e8 + 90, 9e8 + 90)):
        assert not mosaic.read(Grid.covering(far, CRS(32601), 1))[1].any()


@given(
    system=st.sampled_from([(32633, 1), (4326, 1e-5), (3857, 1.5), (3035, 1), (2263, 3.28)]),
    source_metres=st.floats(0.15, 1),
    grid_metres=st.floats(0.2, 2),
    degrees=st.sampled_from([0, 25, 90, 200]),
    aspect=st.sampled_from([1, -1, 0.7, 1.6]),
    overviews=st.booleans(),
)
def test_a_spot_on_the_ground_stays_where_it_is(
    new_sheets, system, source_metres, grid_metres, degrees, aspect, overviews
):
    sheets, (code, unit) = new_sheets(), system
    place, utm = ((-74, 40.7), CRS(32618)) if code == 2263 else ((15.9, 50), CRS(32633))
    centre = transformer(CRS(4326), utm).transform(*place)
    transform = (
        Affine.translation(*transformer(CRS(4326), CRS(code)).transform(*place))
        @ Affine.rotation(degrees)
        @ Affine.scale(source_metres * unit, -source_metres * unit * aspect)
        @ Affine.translation(-190.3, -207.8)
    )
    pixels = spot(transform, code, centre, utm, side=401)
    path = sheets.write("a.tif", pixels, crs=CRS(code), transform=transform)
    if overviews:
        with rasterio.open(path, "r+") as dataset:
            dataset.build_overviews([2, 4], Resampling.average)
    x, y = centre
    grid = Grid.covering((x - 17.3, y - 18, x + 18, y + 17.9), utm, grid_metres)
    found = centroid(*open_mosaic([path]).read(grid), grid)
    assert found == pytest.approx(centre, abs=0.1 * max(source_metres, grid_metres))


@pytest.mark.parametrize("metres", [1.0, 1.1, 1.6, 2.5, 4.3])
def test_stripes_too_fine_for_the_grid_turn_grey(sheets, metres):
    stripes = np.tile(np.array([50, 210], np.uint8), (200, 100))
    grid = Grid.covering((500_010.25, 5_499_910, 500_090, 5_499_990), sheets.crs, metres)
    pixels, _ = open_mosaic([sheets.write("a.tif", stripes)]).read(grid)
    assert sheets.difference(pixels, 130).max() <= 80 / 3


def test_enlarging_is_smooth(sheets):
    ramp = np.tile(np.arange(40, 240, 10, dtype=np.uint8), (20, 1))
    grid = Grid.covering((500_002, 5_499_992, 500_008, 5_499_998), sheets.crs, 0.05)
    pixels, _ = open_mosaic([sheets.write("a.tif", ramp)]).read(grid)
    assert np.abs(np.diff(pixels[..., 0].astype(int))).max() <= 2


@settings(max_examples=20)
@given(
    columns=st.sets(st.integers(1, 359), min_size=2, max_size=2).map(sorted),
    rows=st.sets(st.integers(1, 299), min_size=2, max_size=2).map(sorted),
    metres=st.floats(0.3, 5),
    deep=st.booleans(),
    degrees=st.sampled_from([0, 25]),
)
@example(columns=[1, 2], rows=[298, 299], metres=0.4, deep=True, degrees=0)
def test_nine_uneven_sheets_read_as_the_whole(new_sheets, columns, rows, metres, deep, degrees):
    sheets = new_sheets()
    scene = sheets.scene().astype(np.uint16) * 7 if deep else sheets.scene()
    place = {"crs": CRS(32632), "transform": Affine(0.5, 0, 9e5, 0, -0.5, 55e5)}
    place["transform"] @= Affine.rotation(degrees)
    whole = open_mosaic([sheets.write("whole.tif", scene, **place)])
    cut = open_mosaic([sheets.cut("cut", scene, columns, rows, **place)])
    grid = sheets.whole(whole, metres)
    (expected, expected_valid), (pixels, valid) = whole.read(grid), cut.read(grid)
    assert len(cut.sheets) == 9
    assert cut.footprint(cut.metric_crs).geom_type == "Polygon"
    assert (valid == expected_valid).all()
    assert sheets.difference(pixels, expected).max() <= 1
    assert (pixels != expected).mean() < 1e-3


@pytest.mark.parametrize("metres", [0.4, 0.9, 3.0])
def test_a_window_shows_the_same_pixels_as_a_larger_one(sheets, metres, monkeypatch):
    mosaic = open_mosaic([sheets.cut("cut", sheets.scene())])
    grid = sheets.whole(mosaic, metres)
    expected = mosaic.read(grid)[0][11:46, 17:57]
    monkeypatch.setattr(lattice, "STRIP_PIXELS", 5000)
    window = Grid(grid.crs, grid.transform @ Affine.translation(17, 11), 40, 35)
    assert sheets.difference(mosaic.read(window)[0], expected).max() <= 1


@pytest.mark.parametrize("external", [False, True])
def test_overviews_are_used_and_leave_no_gap_between_odd_sheets(sheets, external):
    folder = sheets.cut("cut", sheets.scene())
    plain = open_mosaic([folder])
    grid = Grid.covering((500_004, 5_499_854, 500_176, 5_499_996), sheets.crs, 1.5)
    expected, _ = plain.read(grid)
    for path in folder.glob("*.tif"):
        with rasterio.Env(TIFF_USE_OVR=external), rasterio.open(path, "r+") as dataset:
            dataset.build_overviews([2, 4], Resampling.average)
            dataset.write(np.full((3, *dataset.shape), 99, np.uint8))
    assert len(list(folder.glob("*.ovr"))) == 9 * external
    pixels, valid = open_mosaic([folder]).read(grid)
    assert valid.all()
    assert sheets.difference(pixels, expected).mean() < 2


def test_sheets_of_different_systems_and_resolutions_join_without_a_seam(sheets):
    flat = np.full((200, 200, 3), 150, np.uint8)
    sheets.write("a.tif", flat)
    sheets.write("b.tif", flat, transform=Affine(0.7, 0, 500_100, 0, -0.7, 5_500_000.2))
    x, y = transformer(sheets.crs, CRS(4326)).transform(499_999, 5_499_901)
    sheets.write("c.tif", flat, crs=CRS(4326), transform=Affine(9e-6, 0, x, 0, -6e-6, y))
    mosaic = open_mosaic([sheets.folder])
    grid = Grid.covering((500_005.1, 5_499_870, 500_125, 5_499_995), sheets.crs, 0.4)
    pixels, valid = mosaic.read(grid)
    assert mosaic.crs == sheets.crs
    assert valid.all()
    assert sheets.difference(pixels, 150).max() <= 3


def test_the_finer_sheet_lies_on_top(sheets):
    coarse = sheets.transform @ Affine.scale(2)
    sheets.write("a.tif", np.full((50, 50, 3), 90, np.uint8), transform=coarse)
    sheets.write("b.tif", np.full((50, 50, 3), 180, np.uint8))
    pixels, _ = open_mosaic([sheets.folder]).read(Grid(sheets.crs, sheets.transform, 100, 100))
    assert (pixels[20, 20, 0], pixels[80, 80, 0]) == (180, 90)


def test_it_comes_back_from_json_after_its_folder_has_moved(sheets):
    scene = sheets.scene().astype(np.uint16) * 5
    scene[:, :70] = 0
    mosaic = open_mosaic([sheets.cut("before/cut", scene)])
    expected, expected_valid = mosaic.read(sheets.grid(scene))
    text = json.dumps(mosaic.as_json(sheets.folder / "before"), allow_nan=False)
    restored = Mosaic.from_json(json.loads(text), sheets.folder / "after")
    assert restored.footprint(sheets.crs).hausdorff_distance(mosaic.footprint(sheets.crs)) < 0.01
    with pytest.raises(EavesError, match="Cannot read"):
        restored.read(sheets.grid(scene))
    (sheets.folder / "before").rename(sheets.folder / "after")
    pixels, valid = restored.read(sheets.grid(scene))
    assert (pixels == expected).all()
    assert (valid == expected_valid).all()


def test_a_sheet_that_was_replaced_is_noticed(sheets):
    scene = sheets.scene()
    mosaic = open_mosaic([sheets.write("a.tif", scene)])
    sheets.write("a.tif", scene[:100])
    with pytest.raises(EavesError, match="has changed"):
        mosaic.read(sheets.grid(scene))


def test_threads_share_many_sheets_and_few_open_files(sheets):
    scene = sheets.scene()
    mosaic = open_mosaic([sheets.cut("cut", scene, range(30, 360, 30), range(50, 300, 50))])
    with ThreadPoolExecutor(4) as pool:
        reads = list(pool.map(mosaic.read, [sheets.grid(scene)] * 8))
    assert all((pixels == scene).all() for pixels, _ in reads)
    held = [link for link in Path("/proc/self/fd").iterdir() if link.resolve().suffix == ".tif"]
    assert len(held) <= datasets.MAX_IDLE_DATASETS < len(mosaic.sheets)


def test_a_flight_across_the_antimeridian_is_measured_beside_it(sheets):
    x, y = transformer(CRS(4326), CRS(3460)).transform(179.9995, -16.8)
    place = {"crs": CRS(3460), "transform": Affine(0.5, 0, x, 0, -0.5, y)}
    mosaic = open_mosaic([sheets.write("a.tif", sheets.scene(), **place)])
    assert mosaic.metric_crs.to_epsg() in (32760, 32701)
    assert mosaic.read(sheets.whole(mosaic))[1].mean() > 0.9


def test_importing_it_loads_no_heavy_library():
    code = "import sys, imagery.rasters.tiles; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not {"django", "pandas", "pyogrio", "scipy", "torch"} & set(loaded)
