import os
import re
import subprocess
import sys

import numpy as np
import pyarrow as pa
import pytest
import rasterio
import shapely
from affine import Affine
from pyproj import CRS

from buildings.formats.datums import describe_shift
from buildings.formats.write import write_layer
from core.errors import EavesError

GRID = "de_adv_BETA2007.tif"
PREVIEW = """
import sys, pathlib
from buildings.formats.read import read_footprints
from buildings.preview import describe
preview = describe(read_footprints(pathlib.Path(sys.argv[1])), "buildings", "a")
print(preview["transformation"], preview["bounds"][0], sep="\\n")
"""


@pytest.mark.parametrize(
    ("crs", "point", "words"),
    [
        (4326, (5, 50), "^$"),
        (32633, (5e5, 4e6), "^$"),
        (28992, (85_000, 447_000), "^Amersfoort to WGS 84 .*, accurate to 1 m$"),
        (31467, (3.5e6, 5.4e6), f"accurate to 3 m. For 1 m, put {GRID} into /"),
        ("+proj=utm +zone=30 +ellps=intl", (5e5, 4e6), "of unknown accuracy"),
    ],
)
def test_the_shift_is_named(crs, point, words):
    assert re.search(words, describe_shift(CRS(crs), shapely.Point(point)))


def test_a_grid_in_the_users_folder_is_used(by_gdal, houses, tmp_path):
    """This grid moves everything 36 seconds east, which no other way to WGS 84 would."""
    shape = {"width": 20, "height": 20, "count": 2, "dtype": "float32", "crs": "EPSG:4314"}
    with rasterio.open(tmp_path / GRID, "w", transform=Affine(1, 0, 0, 0, -1, 60), **shape) as grid:
        grid.write(np.stack([np.zeros((20, 20)), np.full((20, 20), 36)]))
    path = by_gdal("a.gpkg", shapely.to_wkb(houses(1, 3.5e6, 5.4e6)), "EPSG:31467")
    environment = os.environ | {"PROJ_USER_WRITABLE_DIRECTORY": str(tmp_path)}
    said = subprocess.check_output(
        [sys.executable, "-c", PREVIEW, path], env=environment, text=True
    )
    shift, longitude = said.splitlines()
    assert shift.endswith("accurate to 1 m")
    assert float(longitude) == pytest.approx(9.01, abs=1e-6)


@pytest.mark.parametrize(
    ("code", "fits"),
    [(2154, True), (3857, True), (25831, True), (3301, False), (2263, False), (2193, False)],
)
def test_an_export_far_outside_its_system_is_refused(tmp_path, houses, code, fits):
    path, layer = tmp_path / "a.fgb", (pa.table({}), houses(), CRS(27700))
    if fits:
        write_layer(path, *layer, to_crs=CRS(code))
    else:
        with pytest.raises(EavesError, match="lie outside"):
            write_layer(path, *layer, to_crs=CRS(code))
    assert path.exists() == fits
