"""Small files that would take gigabytes are refused by what they state."""

import json

import pytest

from core.errors import EavesError, LimitError
from retrieval.meshes import limits
from retrieval.meshes.formats import gltf
from tests.retrieval.meshes.formats import test_citygml as citygml
from tests.retrieval.meshes.formats import test_cityjson as cityjson
from tests.retrieval.meshes.formats.test_collada import dae
from tests.retrieval.meshes.formats.test_gltf import document
from tests.retrieval.meshes.samples import read_all, read_one, saved


def test_millions_of_copies_of_one_triangle(tmp_path):
    tree, binary = document(nodes=[{"mesh": 0}, *({"children": [n, n]} for n in range(24))])
    tree["accessors"][1]["count"] = 3
    with pytest.raises(LimitError, match="copies of parts"):
        read_one(saved(tmp_path / "a.glb", gltf.pack(tree, binary)))


def test_millions_of_vertices_with_no_data(tmp_path):
    tree, binary = document()
    tree["accessors"][0] = {"count": 50_000_000, "componentType": 5126, "type": "VEC3"}
    with pytest.raises(EavesError, match="no data for most of its vertices"):
        read_one(saved(tmp_path / "a.glb", gltf.pack(tree, binary)))


@pytest.mark.parametrize(
    ("limit", "name", "content"),
    [
        ("MAX_TRIANGLES", "a.obj", "v never parsed" + "\nf 1 2 3" * 9),
        ("MAX_VERTICES", "a.obj", "v never parsed\n" * 9 + "f 1 2 3"),
        ("MAX_JSON_LISTS", "a.json", "[" * 9),
        ("MAX_XML_ELEMENTS", "a.dae", dae()),
        ("MAX_XML_ELEMENTS", "a.gml", "<a>" * 9),
    ],
)
def test_a_text_is_counted_before_it_is_parsed(tmp_path, monkeypatch, limit, name, content):
    monkeypatch.setattr(limits, limit, 8)
    with pytest.raises(LimitError, match="more than 8 "):
        read_one(saved(tmp_path / name, content))


def test_a_city_may_have_more_elements_than_one_building(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_XML_ELEMENTS", 1500)
    path = citygml.city(tmp_path, *[citygml.solid(citygml.polygons())] * 30)
    assert path.read_text().count("</") > 1500
    assert len(read_all(path)[0]) == 30


def test_a_name_keeps_only_what_a_database_can_hold(tmp_path):
    name = json.loads(r'"Hall\u0000\ud800"')
    objects = {name: cityjson.entry(cityjson.SOLID, attributes={"name": name})}
    model = read_one(cityjson.city(tmp_path, objects))
    assert (model.name, model.part) == ("Hall", "Hall")
