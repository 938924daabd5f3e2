"""Previewing, importing, classifying and editing layers, through the API."""

from datetime import timedelta

import pytest

from buildings import background, store
from buildings.labels import TYPES_OF_USE
from buildings.models import Building, Feature, Layer
from core import uploads
from tests import town


def rows(api, layer, **query):
    return api.get(f"{layer}buildings/", {"limit": 1000, **query}).data["results"]


def test_a_preview_shows_where_a_file_lands_and_imports_nothing(api, upload, finish, register_file):
    job = finish(api.post("/api/previews/", {"upload": upload(register_file)}))
    preview = api.get(f"/api/previews/{job['id']}/").data
    assert preview["bounds"][:2] == pytest.approx([24.944, 60.170], abs=0.002)
    assert "EPSG:3067" in preview["crs_name"]
    assert "accurate to" in preview["transformation"]
    assert len(preview["outlines"]["geometries"]) == preview["building_count"] == 5
    streets = next(column for column in preview["source_columns"] if column["name"] == "street")
    assert streets["values"] == [{"value": "Loppu", "count": 3}, {"value": "Alku", "count": 2}]
    assert not Layer.objects.exists()


@pytest.mark.filterwarnings("ignore:'crs' was not provided")
def test_a_file_with_no_crs_asks_for_one(api, upload, finish, tmp_path):
    order = {"upload": upload(town.write_register(tmp_path / "bare.gpkg", crs=None))}
    assert finish(api.post("/api/previews/", order))["question"]["option"] == "crs"
    answered = {**order, "options": {"crs": "3067"}}
    assert finish(api.post("/api/previews/", answered))["state"] == "succeeded"


def test_a_register_is_imported_with_what_its_columns_mean(api, register):
    buildings = rows(api, register)
    column = lambda name: [building[name] for building in buildings]  # noqa: E731
    assert column("source_id") == town.COLUMNS["ref"]
    assert column("address") == ["Alku 1", "Alku 12", "Loppu 1", "Loppu 2", "Loppu"]
    assert column("floors") == [2, 1, 3.5, None, 4]
    assert column("use_source") == ["recorded", "recorded", "predicted", "predicted", "recorded"]
    assert column("use")[:2] == ["residential", "non_residential"]
    assert column("use_type_source") == ["predicted", "recorded", *["predicted"] * 2, "recorded"]
    assert column("use_type")[1::3] == ["industrial", "civic"]
    assert all(row["use_type"] in TYPES_OF_USE[row["use"]] for row in buildings)
    assert column("shape") == ["O", "I", "L", "U", "O"]
    assert column("area_m2") == pytest.approx([100, 320, 320, 496, 800], rel=0.002)
    assert column("courtyards") == [0, 0, 0, 0, 1]


def test_a_building_says_where_each_value_came_from(api, register, django_assert_num_queries):
    id = rows(api, register)[0]["id"]
    with django_assert_num_queries(1):
        building = api.get(f"/api/buildings/{id}/").data
    assert (building["recorded_use"], building["confidence"]) == ("residential", "known")
    assert sum(building["shape_probabilities"].values()) == pytest.approx(1, abs=0.001)
    assert building["classification"]["use_version"]
    assert [each["name"] for each in building["attributes"]] == ["fid", *town.COLUMNS]
    assert building["geometry"]["type"] == "Polygon"
    assert 1 <= len(building["reasons"]) <= 3


def test_a_type_follows_a_corrected_use(api, register):
    Building.objects.update(corrected_use="residential")
    assert {row["use_type"] for row in rows(api, register)} <= set(TYPES_OF_USE["residential"])
    assert {row["use_type_source"] for row in rows(api, register)} == {"predicted"}
    Building.objects.update(corrected_use="non_residential")
    assert {row["use_type"] for row in rows(api, register)} <= set(TYPES_OF_USE["non_residential"])
    assert rows(api, register)[4]["use_type_source"] == "recorded"


def test_a_failed_import_leaves_no_half_layer(api, upload, finish, helsinki, monkeypatch):
    def fail(context):
        assert Building.objects.count() == 446
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(background, "roles", fail)
    job = finish(api.post("/api/layers/", {"upload": upload(helsinki)}))
    assert "disk is full" in job["error"]
    assert [model.objects.count() for model in (Layer, Building, Feature)] == [0, 0, 0]


def test_a_register_takes_its_context_from_an_extract_loaded_before_or_after(
    api, load, register, register_file, helsinki
):
    alone = [building["p_residential"] for building in rows(api, register)]
    assert api.get(register).data["context"] is None

    extract = api.get(load(helsinki)).data
    later = load(register_file, columns=town.MEANINGS)
    assert api.get(register).data["context"] == api.get(later).data["context"] == extract["id"]
    informed = [building["p_residential"] for building in rows(api, register)]
    assert informed == [building["p_residential"] for building in rows(api, later)] != alone
    assert api.get(register).data["credits"] == f"City of Test; {extract['attribution']}"

    without = load(register_file, context=None)
    load(helsinki)
    assert api.get(without).data["context"] is None


def test_context_from_elsewhere_is_refused_and_deleted_context_is_dropped(
    api, load, finish, register, register_file, helsinki
):
    extract = load(helsinki)
    far_away = load(register_file, options={"crs": "EPSG:32718"})
    job = finish(api.post(f"{far_away}classify/", {"context": api.get(extract).data["id"]}))
    assert "does not cover" in job["error"]

    api.delete(extract)
    finish(api.post(f"{register}classify/"))
    assert api.get(register).data["context"] is None


def test_classifying_again_keeps_ids_and_known_uses_and_learns_nothing_from_predictions(
    api, register, finish
):
    Building.objects.filter(source_id="001").update(corrected_use="non_residential")
    before = rows(api, register)
    assert finish(api.post(f"{register}classify/"))["state"] == "succeeded"
    kept = ("id", "use", "use_source")
    for old, new in zip(before, rows(api, register), strict=True):
        assert [old[key] for key in kept] == [new[key] for key in kept]
    _, _, records = store.load_buildings(Layer.objects.get())
    assert list(records.use_source) == ["corrected", "recorded", "", "", "recorded"]


def test_a_bad_night_light_file_changes_nothing(api, register, register_file, upload, finish):
    before = api.get(register).data
    job = finish(api.post(f"{register}classify/", {"night_light": upload(register_file)}))
    assert "GeoTIFF" in job["error"]
    assert api.get(register).data == before

    finish(
        api.post(
            "/api/layers/", {"upload": upload(register_file), "night_light": upload(register_file)}
        )
    )
    assert Layer.objects.count() == 1


def test_history_keeps_who_changed_what_and_a_deleted_layer_comes_back(api, register):
    assert api.patch(register, {"name": "Centre"}).data["name"] == "Centre"
    assert api.delete(register).status_code == 204
    assert api.get(f"{register}buildings/").status_code == 404
    uploads.discard_unused(timedelta(days=-1))
    api.patch(register, {"deleted": False})
    assert len(rows(api, register)) == 5
    assert Layer.objects.get().upload.gdal_path().exists()

    history = api.get(f"{register}history/").data["results"][::-1]
    assert [change["action"] for change in history] == ["imported", "classified", *["edited"] * 3]
    assert (history[2]["before"], history[2]["after"]) == ({"name": "register"}, {"name": "Centre"})
    assert {change["user"] for change in history} == {"admin"}


def test_listing_layers_takes_the_same_queries_however_many(
    api, load, register, register_file, django_assert_num_queries
):
    load(register_file)
    with django_assert_num_queries(3):
        assert api.get("/api/layers/").data["count"] == 2
