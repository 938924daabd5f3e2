"""The `classify` command, run as a user runs it."""

import numpy as np
import pytest
import rasterio
import shapely

from buildings.labels import TYPES_OF_USE
from tests import town
from tests.installed import eaves

NAMED_COLUMNS = ["--id-column=ref", "--use-column=kind", "--residential=home,flats"]


@pytest.fixture
def register(tmp_path):
    return town.write_register(tmp_path / "register.gpkg")


def test_an_extract_is_classified_with_no_database_django_or_torch(helsinki, tmp_path):
    result = eaves(
        "classify",
        helsinki,
        "-o",
        tmp_path / "out.gpkg",
        data_dir=tmp_path / "data",
        PYTHONPROFILEIMPORTTIME="1",
    )
    assert (result.returncode, result.stdout) == (0, "")
    imported = {line.rpartition("|")[2].strip() for line in result.stderr.splitlines()}
    assert "shapely" in imported
    assert not imported & {"django", "torch", "pandas.core", "sklearn.base"}
    assert [path.name for path in tmp_path.iterdir()] == ["out.gpkg"]

    rows, _, _ = town.read(tmp_path / "out.gpkg")
    assert len({row["source_id"] for row in rows}) == 446
    assert {row["source_id"].partition("/")[0] for row in rows} == {"way", "relation"}
    assert sum(row["use_source"] == "recorded" for row in rows) == 112
    assert {row["use"] for row in rows if row["building"] == "apartments"} == {"residential"}
    assert {row["use_type"] for row in rows if row["building"] == "church"} == {"civic"}
    for row in rows:
        assert row["use_type"] in TYPES_OF_USE[row["use"]]
        assert 0 < row["shape_confidence"] <= 1
        if row["use_source"] == "predicted":
            assert (row["use"] == "residential") == (row["p_residential"] >= 0.5)


def test_a_register_is_classified_with_context_and_night_light(register, helsinki, tmp_path):
    light = tmp_path / "light.tif"
    grid = {"crs": "EPSG:4326", "transform": rasterio.Affine(0.01, 0, 24.9, 0, -0.01, 60.2)}
    with rasterio.open(light, "w", "GTiff", 10, 10, 1, dtype="float32", **grid) as raster:
        raster.write(np.arange(100).reshape(1, 10, 10))

    alone, informed = tmp_path / "alone.fgb", tmp_path / "informed.geojson"
    eaves("classify", register, "-o", alone, *NAMED_COLUMNS)
    surroundings = ["--context", helsinki, "--night-light", light]
    eaves("classify", register, "-o", informed, *NAMED_COLUMNS, *surroundings, "--to-crs=4326")

    by_id = {
        path: {row["source_id"]: row for row in town.read(path)[0]} for path in (alone, informed)
    }
    assert [row["shape"] for row in by_id[informed].values()] == ["O", "I", "L", "U", "O"]
    assert by_id[informed]["001"]["shape_src"] == "a"
    assert by_id[informed]["003"]["p_residential"] != by_id[alone]["003"]["p_residential"]
    assert shapely.total_bounds(town.read(informed)[1])[:2] == pytest.approx(
        [24.94, 60.17], abs=0.01
    )
    assert "OpenStreetMap" in informed.read_text()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["-o", "{}/out.docx"], ".gpkg"),
        (["-o", "{}/register.gpkg"], "replace the input"),
        (["--to-crs", "EPSG:1"], "not a known"),
        (["--id-column", "nope"], "--id-column with: fid, ref, name"),
        (["--use-column", "kind", "--residential", "hmoe"], "--residential with: home"),
        (["--use-column", "kind", "--residential", "home,schol"], "but it has 'school'"),
        (["--model", "{}"], "is not a model"),
        (["--context", "{}/missing.osm.pbf"], "missing.osm.pbf"),
        (["--crs", "EPSG:32718", "--context", "HELSINKI"], "does not cover"),
    ],
)
def test_a_refusal_is_one_plain_message_and_writes_nothing(
    register, helsinki, tmp_path, arguments, message
):
    arguments = [helsinki if each == "HELSINKI" else each.format(tmp_path) for each in arguments]
    result = eaves("classify", register, "-o", tmp_path / "out.gpkg", *arguments)
    assert result.returncode == 1
    assert message in result.stderr.splitlines()[-1]
    assert "Traceback" not in result.stderr
    assert list(tmp_path.iterdir()) == [register]


def test_more_unknown_values_add_to_the_usual_ones(register, tmp_path):
    eaves("classify", register, "-o", tmp_path / "out.gpkg", *NAMED_COLUMNS, "--unknown=works")
    sources = [row["use_source"] for row in town.read(tmp_path / "out.gpkg")[0]]
    assert sources == ["recorded", "predicted", "predicted", "predicted", "recorded"]
