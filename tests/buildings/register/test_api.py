from datetime import date

import numpy as np
import pytest
import shapely
from pyproj import CRS

from buildings.footprints import ReadOptions
from buildings.formats.read import read_footprints
from buildings.formats.write import FORMATS
from buildings.models import Building, Layer
from buildings.register.alterations import create, flag, reshape
from buildings.register.altering import alter
from buildings.retraining.layers import count_known
from buildings.store import load_buildings
from core.crs import WGS84, reproject
from tests import town


@pytest.fixture
def step(api, register):
    def step(name, *buildings, **more):
        response = api.post(f"{register}alter/", {"step": name, "buildings": buildings, **more})
        assert response.status_code == 201, response.data
        return response.data

    return step


def test_a_retired_building_is_left_out_everywhere_and_still_opens(
    api, register, layer, ids, step, download
):
    home = ids[0]

    def tile(**query):
        return api.get(f"{register}tiles/0/0/0.mvt", query).content

    def listed(**query):
        return [each["id"] for each in api.get(f"{register}buildings/", query).data["results"]]

    def seen():
        alike = api.post(
            "/api/lookalikes/", {"layer": layer.pk, "building": ids[1], "same_size": False}
        )
        return {
            "count": api.get(register).data["building_count"],
            "legend": api.get(f"{register}summary/").data["total"],
            "list": len(listed()),
            "search": len(listed(search="00")),
            "export": len(town.read(download(register))[0]),
            "alike": len(alike.data["matches"]) + 1,
            "classified": len(load_buildings(layer)[0]),
            "known uses": count_known()[0]["residential"] + 4,
        }

    def homes():
        return api.get(f"{register}residents/").data["homes"]

    whole, all_homes = tile(), homes()
    assert set(seen().values()) == {5}
    step("demolished", home, note="Burnt down")
    assert set(seen().values()) == {4}
    assert homes() == all_homes - 1
    assert tile() != whole
    assert tile(status="retired")
    assert listed(status="retired") == [home]
    assert [row["ref"] for row in town.read(download(register, status="retired"))[0]] == ["001"]
    assert api.get(f"{register}register/").data == {"flagged": 0, "retired": 1}
    assert api.get(f"/api/buildings/{home}/").data["retired"] == "demolished"
    (edit,) = api.get(f"/api/buildings/{home}/history/").data["results"]
    assert (edit["kind"], edit["change"]["note"]) == ("retired", "Burnt down")
    refusal = api.post(f"/api/buildings/{home}/correct/", {"field": "shape", "value": "L"})
    assert "Restore it first" in str(refusal.data)
    order = {"field": "shape", "value": "L", "selection": {"status": "retired"}}
    assert api.post(f"{register}correct/", order).status_code == 400

    step("restore", home)
    assert set(seen().values()) == {5}
    assert tile() == whole


def test_a_layer_can_lose_all_its_buildings_and_get_them_back(api, register, ids, step, finish):
    change = step("wrong_entry", *ids)
    assert change["after"] == {"wrong_entry": 5}
    assert api.get(f"{register}summary/").data["total"] == 0
    assert api.get(f"{register}breakdown/").status_code == 200
    api.post(f"/api/changes/{change['id']}/undo/")
    assert api.get(register).data["building_count"] == 5


def test_flagged_buildings_keep_their_outline_and_can_be_found_and_cleared(
    api, register, ids, step, do, ell
):
    address = f"/api/buildings/{ids[1]}/"
    before = api.get(address).data
    do(flag(ids[1:2], ell()))
    after = api.get(address).data
    assert after["geometry"] == before["geometry"]
    assert shapely.geometry.shape(after["proposed_outline"]) == ell()[0]
    assert api.get(f"{register}summary/", {"status": "flagged"}).data["total"] == 1
    step("clear", ids[1])
    assert api.get(address).data == before


def test_the_export_and_the_history_have_the_new_outlines(
    api, register, layer, ids, do, ell, download, load, finish
):
    api.post(f"/api/buildings/{ids[0]}/correct/", {"field": "use_type", "value": "civic"})
    new = create(layer, ell(2))
    do(new, reshape(layer, ids[:1], ell()), imagery_date=date(2025, 5, 3), model_version="m 2")
    finish()

    path = download(register)
    rows, outlines, crs = town.read(path)
    assert crs == town.CRS
    expected = reproject(ell(), WGS84, CRS(town.CRS))[0]
    assert shapely.equals_exact(outlines[0], expected, 1e-6)
    assert list(outlines[1:5]) == town.geometry()[1:]
    kept = {"source_id": "001", "name": "Café Öljy", "use_type": "civic", "shape": "L"}
    assert kept.items() <= rows[0].items()
    own_id = rows[5]["source_id"]
    assert own_id.startswith("eaves-")
    assert (rows[5]["ref"], rows[5]["shape"], rows[5]["use_source"]) == (None, "L", "predicted")

    edit = api.get(f"/api/buildings/{ids[0]}/history/").data["results"][0]
    grounds = {"user": "admin", "imagery_date": "2025-05-03", "model_version": "m 2"}
    assert grounds.items() <= edit["change"].items()
    assert round(edit["before"]["area_m2"]) == 100
    assert shapely.geometry.shape(edit["after"]["geometry"]) == ell()[0]

    load(path, columns={"id": "ref"})
    assert Building.objects.order_by("id").last().source_id == own_id


@pytest.mark.filterwarnings("ignore:Layer 'solid' has been declared")
def test_a_flat_outline_joins_multipolygons_with_heights_in_every_format(load, download, tmp_path):
    solid = [shapely.force_3d(shapely.MultiPolygon([each]), 12) for each in town.OUTLINES.values()]
    path = town.write_features(tmp_path / "solid.gpkg", solid[:2], ref=[1, 2])
    register = load(path, columns={"id": "ref"})
    layer = Layer.objects.get()
    alter(layer, [create(layer, np.array([shapely.box(24.95, 60.17, 24.9502, 60.1701)]))], None)
    for format in FORMATS:
        back = read_footprints(download(register, format=format), ReadOptions())
        assert list(back.ids[:2]) == ["1", "2"], format
        assert back.ids[2].startswith("eaves-"), format
        assert back.outlines[2].bounds == pytest.approx((24.95, 60.17, 24.9502, 60.1701), abs=1e-6)
