import json

import numpy as np
import pytest

from core.errors import EavesError
from tests.retrieval.meshes.samples import assert_same, house, read_all, read_one, saved, zipped

HOUSE = house()
FACES = HOUSE.triangles[:, None].tolist()
VERTICES = (HOUSE.vertices * 1000).astype(int).tolist()
HEADER = {
    "type": "CityJSON",
    "version": "2.0",
    "transform": {"scale": [0.001] * 3, "translate": [85000, 446000, 2]},
    "metadata": {"referenceSystem": "https://www.opengis.net/def/crs/EPSG/0/7415"},
    "CityObjects": {},
    "vertices": [],
}
SOLID = {"type": "Solid", "lod": "2.2", "boundaries": [FACES]}
COARSE = {"type": "MultiSurface", "lod": 1, "boundaries": FACES[:5]}


def entry(*geometry, type="Building", **fields):
    return {"type": type, "geometry": geometry, **fields}


def city(tmp_path, objects, **fields):
    tree = HEADER | {"CityObjects": objects, "vertices": VERTICES} | fields
    return saved(tmp_path / "town.city.json", json.dumps(tree))


def sequence(*names):
    features = [
        {"type": "CityJSONFeature", "CityObjects": {name: entry(SOLID)}, "vertices": VERTICES}
        for name in names
    ]
    return [json.dumps(line) + "\n" for line in (HEADER, *features)]


def test_a_building_is_its_outer_parts_at_their_finest(tmp_path):
    objects = {
        "a": entry(COARSE, children=["part", "room", "a"], attributes={"name": "Hall"}),
        "part": entry(COARSE, SOLID, SOLID, type="BuildingPart", parents=["a"], children=["a"]),
        "room": entry(SOLID, type="BuildingRoom", parents=["a"]),
        "tree": entry(SOLID, type="SolitaryVegetationObject"),
    }
    model = read_one(city(tmp_path, objects))
    assert_same(model.mesh, HOUSE)
    assert (model.name, model.part) == ("Hall", "a")
    assert (model.placement.longitude, model.placement.latitude) == pytest.approx(
        (4.3677, 51.998), abs=1e-3
    )


@pytest.mark.parametrize(("level", "length_m"), [("2", 24), ("0", 12)])
def test_a_coarser_body_stays_beside_a_finer_wing(tmp_path, level, length_m):
    wing = SOLID | {"boundaries": [(np.array(FACES) + len(VERTICES)).tolist()]}
    objects = {
        "a": entry(SOLID | {"lod": level}, children=["wing"]),
        "wing": entry(wing, type="BuildingPart", parents=["a"]),
    }
    vertices = VERTICES + [[x + 12_000, y, z] for x, y, z in VERTICES]
    assert read_one(city(tmp_path, objects, vertices=vertices)).mesh.size[0] == length_m


def test_a_template_is_placed(tmp_path):
    instance = {
        "type": "GeometryInstance",
        "template": 0,
        "boundaries": [0],
        "transformationMatrix": np.diag([2, 2, 2, 1]).ravel().tolist(),
    }
    templates = {"templates": [SOLID], "vertices-templates": HOUSE.vertices.tolist()}
    model = read_one(city(tmp_path, {"a": entry(instance)}, **{"geometry-templates": templates}))
    np.testing.assert_allclose(model.mesh.size, (24, 16, 18))
    assert model.placement.latitude == pytest.approx(51.998, abs=1e-3)


def test_a_bad_building_is_listed_and_the_rest_load(tmp_path):
    objects = {
        "bad": entry(SOLID | {"boundaries": [[[[0, 1, 99]]]]}),
        "bare": entry(),
        "orphan": entry(SOLID, type="BuildingPart", parents=["elsewhere"]),
    }
    models, skipped = read_all(city(tmp_path, objects))
    assert [model.part for model in models] == ["orphan"]
    assert list(skipped) == ["town.city.json, bad", "town.city.json, bare"]


def test_a_sequence_goes_on_past_a_bad_line_and_tells_repeated_ids_apart(tmp_path):
    lines = sequence("a", "b", "a")
    lines[2] = "{oops\n\n"
    models, skipped = read_all(zipped(tmp_path / "a.zip", {"a.city.jsonl": "".join(lines)}))
    assert [model.part for model in models] == ["a", "a (2)"]
    assert list(skipped) == ["a.city.jsonl, line 3"]
    assert_same(models[1].mesh, HOUSE)


@pytest.mark.parametrize(
    ("text", "message"),
    [("".join(sequence("a", "b"))[:-20], "cut short"), (sequence("a")[1], "lacks the first line")],
    ids=["end", "start"],
)
def test_a_sequence_without_an_end_is_refused(tmp_path, text, message):
    with pytest.raises(EavesError, match=message):
        read_all(saved(tmp_path / "a.jsonl", text))
