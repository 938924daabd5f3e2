import sqlite3
import subprocess
import sys
from argparse import ArgumentParser
from contextlib import chdir, closing

import numpy as np
import pyarrow as pa
import pyogrio
import pytest
import rasterio.features
import shapely

from buildings.formats.write import FORMATS, write_layer
from core.crs import WGS84, parse_crs, reproject
from core.errors import EavesError
from eaves.commands import compare as command
from imagery.changes.cases import CHANGES
from imagery.detection.offsets import moved
from tests.imagery.changes.towns import lawn_among
from tests.scenes import CRS, write_scene


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A register in degrees, 2 m off its roofs, with one building too few and three too many."""
    folder = tmp_path_factory.mktemp("compare")
    roofs = write_scene(folder / "flight.tif")
    roofs = roofs[np.argsort(-shapely.area(roofs))]
    more = moved(np.array([lawn_among(roofs)] * 3), np.array([[0, 0], [0, 0], [900.0, 0]]))
    register = np.r_[np.delete(roofs, 4), more]
    register = reproject(moved(register, np.full((len(register), 2), 1.5)), parse_crs(CRS), WGS84)
    status = np.array([*["built"] * (len(register) - 2), "Planned", "built"], object)
    options = {"geometry_type": "Unknown"}
    pyogrio.raw.write(folder / "roofs.gpkg", shapely.to_wkb(roofs), [], [], crs=CRS, **options)
    wkb = shapely.to_wkb(register)
    pyogrio.raw.write(
        folder / "register.gpkg", wkb, [status], ["change"], crs="EPSG:4326", **options
    )
    return folder


def compare(folder, words):
    words = [
        sys.executable,
        "-m",
        "eaves",
        "compare",
        "roofs.gpkg",
        "register.gpkg",
        *words.split(),
    ]
    return subprocess.run(words, cwd=folder, capture_output=True, text=True)


def test_each_case_comes_with_the_registers_own_columns(folder):
    done = compare(folder, "-o cases.gpkg --imagery flight.tif --leave-out change=planned")
    assert "-1.5 m east and -1.5 m north" in done.stderr
    about, table = pyogrio.read_arrow(folder / "cases.gpkg", layer=0)
    assert about["crs"] == "EPSG:4326"
    changes = table["change"].to_pylist()
    assert changes[-4:] == ["demolished", "not_observed", "not_observed", "new"]
    assert set(changes[:-4]) <= {"unchanged", "not_observed"}
    assert table["change_src"].to_pylist()[-3:] == ["Planned", "built", None]
    assert table["confidence"][-4].as_py() > 0.5
    assert "left out" in table["reason"][-3].as_py()
    with closing(sqlite3.connect(folder / "cases.gpkg")) as file:
        (style,) = file.execute("SELECT styleQML FROM layer_styles WHERE useAsDefault").fetchone()
    assert 'attr="change"' in style
    assert all(f'value="{change}"' in style for change in CHANGES)


def run_here(folder, words):
    command.add_arguments(parser := ArgumentParser())
    with chdir(folder):
        command.run(parser.parse_args(words.split()))
    return pyogrio.read_arrow(folder / "here.gpkg", layer=0)[1]


def test_heights_and_leaving_out_by_size(folder):
    roofs = shapely.from_wkb(pyogrio.raw.read(folder / "roofs.gpkg")[2])
    with rasterio.open(folder / "flight.tif") as flight:
        heights = 700 * rasterio.features.rasterize(
            roofs, flight.shape, transform=flight.transform, dtype="int16"
        )
        profile = flight.meta | {"count": 1, "dtype": "int16"}
    with rasterio.open(folder / "ndsm.tif", "w", **profile) as ndsm:
        ndsm.write(heights, 1)
    words = "--ndsm ndsm.tif --height-unit cm --leave-out-below 40"
    table = run_here(folder, f"roofs.gpkg register.gpkg -o here.gpkg {words}")
    assert table["change"].to_pylist()[-4:] == [*["not_observed"] * 3, "new"]
    assert table["height_m"].to_pylist()[-4:] == [0, 0, None, 7]


@pytest.mark.parametrize("format", FORMATS.values(), ids=FORMATS)
def test_an_empty_detection_is_an_answer_where_the_ground_was_searched(folder, format):
    crs, nothing = parse_crs(CRS), folder / f"nothing{format.suffix}"
    write_layer(nothing, pa.table({"confidence": np.empty(0)}), np.empty(0, object), crs)
    area = np.array([shapely.box(499_990, 4_999_830, 500_170, 5_000_010)])
    write_layer(folder / "area.gpkg", pa.table({"number": [1]}), area, crs)
    table = run_here(folder, f"{nothing.name} register.gpkg -o here.gpkg --area area.gpkg")
    assert table["change"].to_pylist()[-2:] == ["demolished", "not_observed"]
    with pytest.raises(EavesError, match="which ground was searched"):
        run_here(folder, f"{nothing.name} register.gpkg -o here.gpkg")


@pytest.mark.parametrize(
    ("words", "message"),
    [("-o register.gpkg", "replace an input"), ("-o out.gpkg --leave-out state=x", "no text or")],
)
def test_a_wrong_order_is_refused(folder, words, message):
    assert message in compare(folder, words).stderr
    assert not (folder / "out.gpkg").exists()
