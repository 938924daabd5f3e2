import tracemalloc

import numpy as np
import pytest
import rasterio
import rasterio.shutil
import shapely
from pyproj import Transformer
from rasterio.transform import from_origin

from buildings.night_light import sample_night_light
from buildings.use.features import light_classes
from core.errors import EavesError

CELLS = np.array([[[1, 2], [3, -9]]], dtype="float32")
DEGREES = {"crs": "EPSG:4326", "transform": from_origin(8, 50, 1, 1)}


def write(path, **profile):
    with rasterio.open(path, "w", "GTiff", 2, 2, 1, dtype="float32", nodata=-9, **profile) as file:
        file.write(CELLS)
    return path


def houses(x, y):
    return shapely.buffer(shapely.points(x, y), 1e-4)


@pytest.mark.parametrize("crs", ["EPSG:4326", "EPSG:25832", "EPSG:31467", "ESRI:54009"])
def test_reads_the_cell_under_each_building(tmp_path, crs):
    west, north = Transformer.from_crs(4326, crs, always_xy=True).transform(8.6, 49.4)
    size = 0.01 if crs == "EPSG:4326" else 500
    path = write(tmp_path / "light.tif", crs=crs, transform=from_origin(west, north, size, size))
    x = west + size * np.array([0.5, 1.5, 0.5, 1.5, -0.5])
    y = north - size * np.array([0.5, 0.5, 1.5, 1.5, 0.5])
    outlines = houses(*Transformer.from_crs(crs, 4326, always_xy=True).transform(x, y))
    np.testing.assert_array_equal(sample_night_light(path, outlines), [1, 2, 3, np.nan, np.nan])


def test_reads_little_of_a_global_raster(tmp_path):
    path, grid = tmp_path / "world.tif", from_origin(-180, 90, 1 / 240, 1 / 240)
    options = {"dtype": "uint8", "tiled": True, "sparse_ok": True}
    with rasterio.open(path, "w", "GTiff", 86400, 43200, 1, "EPSG:4326", grid, **options) as file:
        file.write(np.full((1, 240, 240), 7), window=((0, 240), (0, 240)))
    tracemalloc.start()
    radiance = sample_night_light(path, houses([-179.5, 170], [89.5, -40]))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert radiance.tolist() == [7, 0]
    assert peak < 10e6


@pytest.mark.parametrize("place", [(20, 20), (9.5, 48.5)], ids=["elsewhere", "nodata"])
def test_refuses_a_raster_that_lights_no_building(tmp_path, place):
    with pytest.raises(EavesError, match="no night light at any"):
        sample_night_light(write(tmp_path / "light.tif", **DEGREES), houses([place[0]], [place[1]]))


@pytest.mark.filterwarnings("ignore::rasterio.errors.NotGeoreferencedWarning")
def test_a_world_file_is_not_opened(tmp_path):
    (tmp_path / "light.tfw").write_text("1\n0\n0\n-1\n8.5\n49.5\n")
    with pytest.raises(EavesError, match="does not say where"):
        sample_night_light(write(tmp_path / "light.tif", crs="EPSG:4326"), houses([8.5], [49.5]))


def test_refuses_what_is_not_a_whole_geotiff(tmp_path):
    whole = write(tmp_path / "whole.tif", **DEGREES)
    (tmp_path / "cut.tif").write_bytes(whole.read_bytes()[:-8])
    rasterio.shutil.copy(whole, tmp_path / "virtual.tif", driver="VRT")
    for name in ("cut.tif", "virtual.tif", "absent.tif"):
        with pytest.raises(EavesError, match="cannot be read"):
            sample_night_light(tmp_path / name, houses([8.5], [49.5]))


def test_heidelberg_is_brighter_than_its_forest(real_data):
    path = real_data / "vector/nightlight/viirs-vnl-v2-2020-heidelberg.tif"
    x, y = np.mgrid[8.58:8.78:30j, 49.36:49.45:20j].reshape(2, -1)
    outlines = houses([8.68, 8.76, *x], [49.407, 49.39, *y])
    centre, forest = light_classes(sample_night_light(path, outlines))[:2]
    assert (centre, forest) == (5, 2)
