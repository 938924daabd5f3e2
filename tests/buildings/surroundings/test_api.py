"""A city's own layers, through the API."""

import numpy as np
import pytest
import rasterio
import shapely
from pyproj import Transformer
from rasterio.transform import from_origin

from buildings.models import Layer
from buildings.surroundings.stored import load_inputs
from core.models import Job
from tests import town
from tests.installed import eaves


@pytest.fixture
def city(tmp_path):
    return town.write_surroundings(tmp_path / "city.gpkg")


def buildings(api, layer):
    return api.get(f"{layer}buildings/").data["results"]


def probabilities(api, layer):
    return [building["p_residential"] for building in buildings(api, layer)]


def test_a_preview_says_what_the_file_holds_and_guesses_its_categories(api, upload, finish, city):
    def preview(**order):
        job = finish(api.post("/api/previews/", {"upload": upload(city), **order}))
        return api.get(f"/api/previews/{job['id']}/").data

    assert preview()["holds"] == "land_use"
    pois = preview(holds="pois")
    assert (pois["name"], pois["meanings"]["category"]) == ("city pois", "type")
    guesses = {"Bakery": "shop", "School": "education", "Pub": "food", "Bench": "none"}
    assert pois["source_columns"][-1]["categories"] == guesses


def test_districts_are_not_imported_as_buildings_unless_that_is_said(
    api, upload, finish, load, tmp_path
):
    wards = town.write_features(tmp_path / "wards.gpkg", [shapely.box(0, 0, 900, 900)])
    job = finish(api.post("/api/layers/", {"upload": upload(wards)}))
    assert "too large to be buildings" in job["error"]
    assert not Layer.objects.exists()
    assert len(buildings(api, load(wards, holds="buildings"))) == 1


def test_buildings_follow_the_layers_that_come_go_and_return(api, load, finish, register, city):
    alone = probabilities(api, register)
    pois = load(city, holds="pois", attribution="Chamber of Trade")
    informed, layer = probabilities(api, register), api.get(register).data
    assert informed[2] < alone[2]
    assert layer["surroundings"] == [api.get(pois).data["id"]]
    assert layer["credits"] == "City of Test; Chamber of Trade"
    assert "points of interest" in layer["classification"]["use_basis"]

    api.delete(pois)
    finish()
    assert probabilities(api, register) == alone
    assert api.get(register).data["credits"] == "City of Test"
    api.patch(pois, {"deleted": False})
    finish()
    assert probabilities(api, register) == informed


def test_a_layer_elsewhere_changes_nothing(api, load, register, city):
    before = api.get(register).data
    load(city, holds="roads", options={"crs": "EPSG:32633"})
    assert api.get(register).data == before
    assert Job.objects.filter(task__endswith="classify_layer").count() == 1


def test_the_command_and_the_job_agree(api, load, register_file, city, tmp_path):
    for holds in ("pois", "roads", "land_use"):
        load(city, holds=holds)
    layer = load(register_file)
    basis = api.get(layer).data["classification"]["use_basis"]
    assert "roads, land use and points of interest" in basis

    files = ["--pois", city, "--roads", city, "--land-use", city]
    result = eaves("classify", register_file, "-o", tmp_path / "out.gpkg", *files)
    assert "by type: 1 shop, 1 education, 1 food, 1 none" in result.stderr
    rows, _, _ = town.read(tmp_path / "out.gpkg")
    assert [row["p_residential"] for row in rows] == probabilities(api, layer)


def test_the_background_draws_them_until_they_are_deleted(api, load, register, city):
    tile = f"{register}background/14/9327/4742.mvt"
    assert api.get(tile).content == b""
    roads = load(city, holds="roads")
    assert b"Alku" in api.get(tile).content
    api.delete(roads)
    assert api.get(tile).content == b""


def test_a_building_lists_the_places_in_and_around_it(api, load, register, city, tmp_path):
    address = f"/api/buildings/{buildings(api, register)[2]['id']}/places/"
    assert api.get(address).data == []
    load(city, holds="pois")
    load(city, holds="pois")
    grounds = town.write_features(tmp_path / "hospitals.gpkg", [shapely.box(100, -50, 900, 90)])
    load(grounds, holds="pois")
    keys = ("name", "label", "relation", "distance_m")
    assert [tuple(map(place.get, keys)) for place in api.get(address).data] == [
        ("Leipomo", "Shop", "inside", 0),
        ("", "Health and care", "around", 0),
        ("<i>Koulu</i>", "Education", "near", 30),
    ]


def test_they_add_to_an_extract(api, load, register, city, helsinki):
    load(city, holds="pois")
    extract = api.get(load(helsinki)).data
    assert api.get(register).data["context"] == extract["id"]
    context = load_inputs(Layer.objects.get(name="register")).context
    assert (len(context), context.partial) == (pytest.approx(extract["feature_count"], 0.01), False)
    places = api.get(f"/api/buildings/{buildings(api, register)[2]['id']}/places/").data
    assert len(places) == 30
    assert "Leipomo" in {place["name"] for place in places}


def test_night_light_in_any_crs_is_added_kept_and_removed(api, upload, finish, register, tmp_path):
    crs = "ESRI:54009"
    x, y = Transformer.from_crs(town.CRS, crs, always_xy=True).transform(town.EAST, town.NORTH)
    grid = {"crs": crs, "transform": from_origin(x - 400, y + 400, 500, 800), "dtype": "uint8"}
    with rasterio.open(tmp_path / "viirs.tif", "w", "GTiff", 2, 1, 1, **grid) as raster:
        raster.write(np.array([[[3, 40]]], dtype="uint8"))
    for order, name in (
        ({"night_light": upload(tmp_path / "viirs.tif")}, "viirs.tif"),
        ({}, "viirs.tif"),
        ({"night_light": None}, None),
    ):
        assert finish(api.post(f"{register}classify/", order))["state"] == "succeeded"
        assert api.get(register).data["night_light"] == name
