import json
from urllib.parse import urlsplit

import pytest
import shapely
from django.test import Client
from pyproj import Transformer

from buildings.models import Building, Layer
from buildings.ogc import query
from buildings.ogc.systems import CRS84, EPSG
from core.people.models import Token
from tests import town
from tests.imagery.review import street

OWN = EPSG.format(3067)


def refs(page):
    return [feature["properties"]["ref"] for feature in page["features"]]


def following(page):
    onward = [link["href"] for link in page["links"] if link["rel"] == "next"]
    return Client().get(onward[0]).json() if onward else None


def test_every_link_leads_on_with_the_token_and_gives_what_it_promises(gis, collection, key):
    waiting, seen = gis("/ogc/").json()["links"], set()
    while waiting:
        link = waiting.pop()
        if link["href"] not in seen:
            seen.add(link["href"])
            response = Client().get(link["href"])
            assert (response.status_code, response["Content-Type"]) == (200, link["type"])
            assert response["Referrer-Policy"] == "no-referrer"
            assert "private" in response["Cache-Control"]
            for part in (response.json(), *response.json().get("collections", [])):
                waiting += part.get("links", [])
    described = gis("/ogc/api").json()["paths"]
    assert {urlsplit(href).path for href in seen} == {
        f"/ogc{path}" for path in described if "{" not in path
    }
    assert all(href.count(key) == 1 for href in seen)


def test_links_name_the_public_address_and_no_token_that_came_in_a_header(key, settings):
    settings.PUBLIC_URL = urlsplit("https://eaves.example.org/")
    landing = Client().get("/ogc/", headers={"Authorization": f"Bearer {key}"}).json()
    assert landing["links"][-1]["href"] == "https://eaves.example.org/ogc/collections"


def test_only_a_living_read_only_token_opens_an_address(gis, collection, admin_user):
    assert gis(f"{collection}/items", token=Token.issue(admin_user).key).status_code == 401
    Token.objects.all().delete()
    assert gis(f"{collection}/items").status_code == 401


def test_features_have_the_columns_and_outlines_of_a_download(gis, register, download):
    written = json.loads(download(register, format="geojson").read_text())["features"]
    items = f"/ogc/collections/buildings_{register.split('/')[-2]}/items"
    response = gis(items, crs=OWN)
    served = response.json()["features"]
    assert response["Content-Crs"] == f"<{OWN}>"
    assert [[*each["properties"].items()] for each in served] == [
        [*each["properties"].items()] for each in written
    ]
    outlines = [shapely.geometry.shape(each["geometry"]) for each in served]
    assert shapely.equals(outlines, town.geometry()).all()
    assert all(each.geoms[0].exterior.is_ccw for each in outlines)

    one = gis(f"{items}/{served[2]['id']}", crs=OWN).json()
    assert one == served[2] | {"links": one["links"]}
    assert refs(gis(items, shape="O", use_source="recorded", use="residential").json()) == ["001"]


def test_pages_neither_repeat_nor_skip_when_the_layer_changes_between_them(gis, collection):
    page = gis(f"{collection}/items", limit=10, offset=1, f="json").json()
    assert (page["numberMatched"], page["numberReturned"]) == (36, 10)
    Building.objects.filter(source_id__in=["H3", "H20"]).update(retired="demolished")
    found = []
    while page:
        found, page = found + refs(page), following(page)
    assert found == [f"H{number}" for number in range(1, 36) if number != 20]


def test_a_limit_past_the_most_is_lowered(gis, collection, monkeypatch):
    monkeypatch.setattr(query, "MAX_LIMIT", 30)
    assert gis(f"{collection}/items", limit=10**30).json()["numberReturned"] == 30


def test_a_height_on_one_building_gives_every_page_the_column(gis, collection):
    Building.objects.filter(source_id="H30").update(height_m=6)
    (first,) = gis(f"{collection}/items", limit=1).json()["features"]
    assert first["properties"]["measured_height_m"] is None


def test_what_the_layer_does_not_count_is_left_out(gis, houses, collection):
    retired, unsure, *_ = ids = list(houses.buildings.order_by("id").values_list("id", flat=True))
    Layer.objects.update(min_confidence=0.5)
    houses.buildings.update(detection_confidence=0.9)
    Building.objects.filter(pk=unsure).update(detection_confidence=0.4)
    Building.objects.filter(pk=retired).update(retired="demolished")
    assert [each["id"] for each in gis(f"{collection}/items").json()["features"]] == ids[2:]
    strange = street.save(street.roofs()).buildings.first().pk
    for id in (retired, unsure, strange, 10**30):
        assert gis(f"{collection}/items/{id}").status_code == 404


@pytest.mark.parametrize("change", [{"deleted": True}, {"holds": "pois"}])
def test_only_living_layers_of_buildings_are_served(gis, collection, change):
    Layer.objects.update(**change)
    assert gis("/ogc/collections").json()["collections"] == []
    for part in ("", "/items", "/schema", "/tiles.json", "/tiles/0/0/0.mvt"):
        assert gis(collection + part).status_code == 404


def test_a_box_and_an_outline_follow_the_axis_order_of_their_system(gis, collection):
    listed = gis(collection).json()
    assert (listed["crs"][0], listed["storageCrs"], len(listed["crs"])) == (CRS84, OWN, 4)
    house = street.HOUSES[8]
    for uri in listed["crs"]:
        official = Transformer.from_crs(town.CRS, uri).transform
        box = ",".join(map(str, official(*house.centroid.coords[0]) * 2))
        page = gis(f"{collection}/items", bbox=box, crs=uri, **{"bbox-crs": uri}).json()
        assert refs(page) == ["H8"]
        centre = shapely.geometry.shape(page["features"][0]["geometry"]).centroid
        assert centre.coords[0] == pytest.approx(official(*house.centroid.coords[0]), rel=1e-8)


@pytest.mark.parametrize(
    ("box", "uri", "count"),
    [
        ("-1e9,-1e9,1e9,1e9", OWN, 36),
        ("0,0,1,1", OWN, 0),
        ("24,60,-5,25,61,50", CRS84, 36),
        ("20,-90,-170,90", CRS84, 36),
        ("170,-90,-170,90", CRS84, 0),
    ],
)
def test_boxes_that_are_vast_far_off_high_or_across_the_date_line(gis, collection, box, uri, count):
    page = gis(f"{collection}/items", bbox=box, datetime="../2026-01-01", **{"bbox-crs": uri})
    assert page.json()["numberMatched"] == len(page.json()["features"]) == count


def test_a_wrong_parameter_is_refused_by_name(gis, collection):
    for name, value, words in [
        ("bbox", "1,2,3", "four numbers"),
        ("bbox", "1,2,nan,4", "four numbers"),
        ("bbox", "24,61,25,60", "lower corner"),
        ("crs", "EPSG:3067", OWN),
        ("bbox-crs", EPSG.format(27700), OWN),
        ("limit", "0", "limit"),
        ("after", "9" * 30, "after"),
        ("datetime", "yesterday", "datetime"),
        ("use", "\0", "use"),
        ("colour", "red", "no such option"),
    ]:
        response = gis(f"{collection}/items", **{name: value})
        assert (response.status_code, words in response.text) == (400, True), (name, value)
