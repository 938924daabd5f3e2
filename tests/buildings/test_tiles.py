"""Tiles, decoded by GDAL."""

import math

import pyogrio
import pytest
import shapely

from buildings import tiles
from buildings.models import Building

LONGITUDE, LATITUDE = 24.945, 60.171


def address(z, longitude=LONGITUDE, latitude=LATITUDE):
    x = (longitude / 360 + 0.5) * 2**z
    y = (0.5 - math.asinh(math.tan(math.radians(latitude))) / 2 / math.pi) * 2**z
    return z, int(x), int(y)


@pytest.fixture
def fetch(api, tmp_path):
    def fetch(layer, zoom, kind="tiles", **query):
        z, x, y = address(zoom)
        response = api.get(
            f"{layer}{kind}/{z}/{x}/{y}.mvt", query, HTTP_ACCEPT="application/x-protobuf"
        )
        path = tmp_path / f"{z}-{x}-{y}.pbf"
        path.write_bytes(response.content)
        return pyogrio.read_arrow(path)[1].to_pylist()

    return fetch


def test_no_building_is_lost_at_any_zoom(load, helsinki, fetch, monkeypatch):
    layer = load(helsinki)
    for zoom in range(tiles.OUTLINES_FROM_ZOOM - 2):
        assert sum(dots["buildings"] for dots in fetch(layer, zoom)) == 446

    dots = shapely.from_wkb([row["wkb_geometry"] for row in fetch(layer, 10)])
    monkeypatch.setattr(tiles, "OUTLINES_FROM_ZOOM", 8)  # Where many are finer than the grid.
    outlines = fetch(layer, 8, revision="uncached")
    assert {row["mvt_id"] for row in outlines} == set(Building.objects.values_list("id", flat=True))
    drawn = shapely.from_wkb([row["wkb_geometry"] for row in outlines])
    assert shapely.total_bounds(dots) == pytest.approx(shapely.total_bounds(drawn), abs=300)

    roles = {row["role"] for row in fetch(layer, 14, "background")}
    assert {"street", "green", "path"} <= roles


def test_a_crowded_tile_turns_to_dots(register, fetch, monkeypatch):
    monkeypatch.setattr(tiles, "MAX_OUTLINES", 4)
    assert sum(dots["buildings"] for dots in fetch(register, 13)) == 5


def test_a_tile_follows_the_filter(register, fetch):
    assert sorted(row["shape"] for row in fetch(register, 13, shape=["L", "U"])) == ["L", "U"]


def test_a_tile_is_cached_until_its_layer_changes(
    api, register, finish, fetch, django_assert_num_queries
):
    url = "{}tiles/{}/{}/{}.mvt".format(register, *address(13))
    tag = api.get(url)["ETag"]
    with django_assert_num_queries(1):
        assert api.get(url).content
    assert api.get(url, HTTP_IF_NONE_MATCH=tag).status_code == 304

    Building.objects.update(recorded_use="residential")
    finish(api.post(f"{register}classify/"))
    assert api.get(url, HTTP_IF_NONE_MATCH=tag).status_code == 200
    assert {row["use"] for row in fetch(register, 13)} == {"residential"}


@pytest.mark.parametrize("tile", ["2/4/0", "17/0/0", "99999999999/0/0"])
def test_a_tile_that_cannot_exist_is_not_found(api, register, tile):
    assert api.get(f"{register}tiles/{tile}.mvt").status_code == 404
