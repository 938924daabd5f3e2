import json

import pytest
import shapely

from buildings.formats.write import FORMATS
from tests import town


def test_the_source_comes_back_unchanged_beside_our_columns(register, download):
    path = download(register)
    rows, geometry, crs = town.read(path)
    assert crs == town.CRS
    assert shapely.equals_exact(geometry, town.geometry(), 0).all()
    for name, values in town.COLUMNS.items():
        assert [row["shape_src" if name == "shape" else name] for row in rows] == values
    assert [row["shape"] for row in rows] == ["O", "I", "L", "U", "O"]
    assert b"City of Test" in path.read_bytes()


def test_a_download_takes_the_filter_and_the_chosen_crs(register, download):
    rows, geometry, crs = town.read(download(register, shape=["L"], crs="EPSG:3879"))
    assert ([row["ref"] for row in rows], crs) == (["003"], "EPSG:3879")
    assert geometry[0].bounds[0] == pytest.approx(25_497_000, abs=1000)


@pytest.mark.parametrize("format", FORMATS)
def test_every_format_imports_again_and_predictions_never_become_labels(
    api, register, download, load, format
):
    def facts(layer):
        rows = api.get(f"{layer}buildings/").data["results"]
        names = ("source_id", "name", "use_source", "use_type_source", "area_m2")
        return sorted([row[name] for name in names] for row in rows)

    assert facts(load(download(register, format=format))) == facts(register)


def test_an_empty_or_impossible_download_is_refused(api, register, finish):
    assert (
        "No building matches" in finish(api.post(f"{register}export/", {"shape": ["Y"]}))["error"]
    )
    assert "not a known" in api.post(f"{register}export/", {"crs": "EPSG:1"}).data["crs"][0]


def test_a_misspelt_option_is_refused(api, register):
    assert "crs" in api.post(f"{register}export/", {"to_crs": "3067"}).data["to_crs"][0]


def test_an_edit_counts_if_it_is_marked_as_corrected_and_is_listed_if_not(
    api, register, download, load
):
    path = download(register, format="geojson")
    export = json.loads(path.read_text())
    for feature, mark in zip(export["features"][2:4], ("corrected", "predicted"), strict=True):
        (other,) = {"residential", "non_residential"} - {feature["properties"]["use"]}
        feature["properties"] |= {"use": other, "use_source": mark}
    path.write_text(json.dumps(export))
    again = load(path)
    rows = api.get(f"{again}buildings/").data["results"]
    assert [row["use_source"] for row in rows[2:4]] == ["corrected", "predicted"]
    assert [flaw["id"] for flaw in api.get(f"{again}flaws/").data["results"]] == ["004"]
