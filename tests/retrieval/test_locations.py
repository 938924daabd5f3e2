import pytest
import shapely
from pyogrio.raw import read

from benchmarks.server import tile_at
from buildings.models import Building
from retrieval.meshes.mesh import Mesh
from tests import town
from tests.retrieval.descriptors.solids import BUILDINGS, save

pytestmark = pytest.mark.django_db


def features(api, tmp_path, place, zoom, layer):
    path = tmp_path / "tile.mvt"
    path.write_bytes(api.get(f"/api/library/tiles/{tile_at(*place, zoom)}.mvt").content)
    meta, _, _, columns = read(path, layer=layer)
    return [dict(zip(meta["fields"], row, strict=True)) for row in zip(*columns, strict=True)]


def test_a_model_is_linked_to_whichever_footprint_is_under_it(
    api, add, gallery, load, model_file, register_file
):
    first = load(register_file, columns=town.MEANINGS)
    school = Building.objects.get(name="Koulu")
    longitude, latitude = school.geometry.centroid.coords
    api.delete(first)
    entry = f"/api/library/{add(model_file('court.glb'))['models'][0]}/"
    placed = api.put(f"{entry}location/", {"longitude": longitude, "latitude": latitude}).data
    assert (placed["location"]["height_m"], placed["footprint"]) == (18, None)

    second = load(register_file, columns=town.MEANINGS)
    footprint = api.get(entry).data["footprint"]
    assert (footprint["name"], f"/api/layers/{footprint['layer']}/") == ("Koulu", second)
    assert list(gallery(building=footprint["id"])) == ["court"]
    assert not gallery(building=footprint["id"] - 1)
    api.delete(second)
    api.patch(first, {"deleted": False})
    assert api.get(entry).data["footprint"]["id"] == school.pk
    api.delete(f"{entry}location/")
    assert (api.get(entry).data["location"], api.get(entry).data["footprint"]) == (None, None)


def test_a_model_of_unknown_unit_is_scaled_and_turned(api, add, tmp_path):
    shed = BUILDINGS["shed"][0]
    (id,) = add(save(Mesh(shed.vertices / 20, shed.triangles), tmp_path / "toy.obj"), up="z")[
        "models"
    ]
    location, place = f"/api/library/{id}/location/", {"longitude": 0, "latitude": 0}
    assert "Give its height" in api.put(location, place).data["detail"]
    for wrong in ({"latitude": 91}, {"longitude": "NaN"}, {"height_m": 0}):
        assert api.put(location, {**place, "height_m": 14, **wrong}).status_code == 400
    api.put(location, {**place, "height_m": 14, "heading": -270})
    found = api.get(location).json()
    west, south, east, north = shapely.geometry.shape(found["outline"]).bounds
    metres = [(east - west) * 111_320, (north - south) * 110_574]
    assert (metres, found["heading"]) == (pytest.approx([24, 60], abs=0.1), 90)
    heights = shapely.get_coordinates(shapely.geometry.shape(found["solid"]), include_z=True)[:, 2]
    assert [heights.min(), heights.max()] == pytest.approx([0, 14], abs=0.001)


def test_a_footprint_is_a_query_and_is_added_once(api, register, tmp_path):
    school, depot = (Building.objects.get(source_id=id).pk for id in ("005", "002"))
    answers = [api.post("/api/library/footprints/", {"building": school}) for _ in range(2)]
    assert [answer.status_code for answer in answers] == [201, 200]
    entry = answers[1].data
    assert (entry["name"], entry["top"], entry["licence"]) == ("Koulu", "hole", "City of Test")
    assert entry["size"][2] == 12
    assert (entry["height_basis"], entry["original"]) == ("The recorded levels: 4 of 3 m.", None)
    assert entry["footprint"]["id"] == school

    itself = api.post("/api/queries/", {"building": school, "height_m": 40}).data
    other = api.post("/api/queries/", {"building": depot}).data
    assert (itself["state"], itself["models"][0]["size"][2]) == ("ready", 40)
    assert api.get(f"/api/queries/{itself['id']}/matches/").data == []
    assert api.get(f"/api/queries/{other['id']}/matches/").data[0]["model"]["id"] == entry["id"]

    taller = api.post(f"/api/queries/{itself['id']}/keep/").data
    assert (taller["id"], taller["location"]["height_m"]) == (entry["id"], 40)
    plain = api.post("/api/queries/", {"building": school}).data
    assert api.post(f"/api/queries/{plain['id']}/keep/").data["location"]["height_m"] == 40
    for order, metres in (({}, 40), ({"height_m": 25}, 25)):
        again = api.post("/api/library/footprints/", {"building": school, **order}).data
        assert (again["size"][2], again["height_basis"]) == (
            metres,
            f"A given height of {metres} m.",
        )

    place = entry["location"]["longitude"], entry["location"]["latitude"]
    before = api.get("/api/library/summary/").data
    assert [each["name"] for each in features(api, tmp_path, place, 15, "outlines")] == ["Koulu"]
    api.post(f"/api/queries/{other['id']}/keep/")
    after = api.get("/api/library/summary/").data
    assert (before["located"], after["located"], before["tiles"] != after["tiles"]) == (1, 2, True)
    assert shapely.box(*after["bounds"]).contains(shapely.Point(place))
    assert [each["models"] for each in features(api, tmp_path, place, 5, "places")] == [2]
    assert [each["models"] for each in features(api, tmp_path, place, 13, "places")] == [1, 1]
