import subprocess
import sys

import numpy as np
import pyogrio
import pytest
import shapely

from core.crs import WGS84, parse_crs, reproject
from imagery.detection.offsets import moved
from tests.scenes import CRS, write_scene


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """A register in degrees, 2 m off its roofs, with one building too few and three too many."""
    folder = tmp_path_factory.mktemp("compare")
    roofs = write_scene(folder / "flight.tif")
    roofs = roofs[np.argsort(-shapely.area(roofs))]
    x, y = np.mgrid[500_020:500_140:5, 4_999_860:4_999_980:5].reshape(2, -1)
    lawns = shapely.box(x, y, x + 6, y + 6)
    lawn = lawns[shapely.distance(lawns, shapely.union_all(roofs)).argmax()]
    more = moved(np.array([lawn] * 3), np.array([[0, 0], [0, 0], [900.0, 0]]))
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
    command = [
        sys.executable,
        "-m",
        "eaves",
        "compare",
        "roofs.gpkg",
        "register.gpkg",
        *words.split(),
    ]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True)


def test_each_case_comes_with_the_registers_own_columns(folder):
    done = compare(folder, "-o cases.gpkg --imagery flight.tif --leave-out change=planned")
    assert "-1.5 m east and -1.5 m north" in done.stderr
    about, table = pyogrio.read_arrow(folder / "cases.gpkg")
    assert about["crs"] == "EPSG:4326"
    changes = table["change"].to_pylist()
    assert changes[-4:] == ["demolished", "not_observed", "not_observed", "new"]
    assert set(changes[:-4]) <= {"unchanged", "not_observed"}
    assert table["change_src"].to_pylist()[-3:] == ["Planned", "built", None]


@pytest.mark.parametrize(
    ("words", "message"),
    [("-o register.gpkg", "replace an input"), ("-o out.gpkg --leave-out state=x", "no text or")],
)
def test_a_wrong_order_is_refused(folder, words, message):
    assert message in compare(folder, words).stderr
    assert not (folder / "out.gpkg").exists()
