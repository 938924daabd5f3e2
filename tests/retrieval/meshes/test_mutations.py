"""A damaged file of any format gives a model that can be shown, or a message."""

import json
from base64 import b64encode

import DracoPy
import numpy as np
import pytest

from retrieval.meshes.formats import gltf
from tests.mutations import survivors
from tests.retrieval.meshes.formats import test_citygml as citygml
from tests.retrieval.meshes.formats import test_cityjson as cityjson
from tests.retrieval.meshes.formats.test_collada import SHOWN, dae
from tests.retrieval.meshes.formats.test_gltf import document
from tests.retrieval.meshes.formats.test_ifc import CONVERSION, ifc
from tests.retrieval.meshes.samples import exported, house, read_all, saved, zipped

HOUSE = house()
DAE = dae(
    scene='<instance_node url="#n"/><translate>5 0 0</translate><rotate>0 0 1 90</rotate>',
    library=f'<node id="n"><scale>2 1 1</scale>{SHOWN}</node>',
)
KML = """<kml><Placemark><name>Hall</name><Model><Link><href>a.dae</href></Link>
<Location><longitude>13.4</longitude><latitude>52.5</latitude></Location>
<Orientation><heading>30</heading></Orientation><Scale><x>2</x></Scale></Model></Placemark></kml>"""


def instanced_gltf():
    copies = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 2}}}
    nodes = [{"children": [1], "rotation": [0, 1, 0, 0]}, {"mesh": 0, "extensions": copies}]
    tree, binary = document(np.eye(3, dtype="f"), nodes=nodes, scenes=[{"nodes": [0]}])
    rows = {"bufferView": 1, "componentType": 5125}
    tree["accessors"][0]["sparse"] = {"count": 1, "indices": rows, "values": {"bufferView": 2}}
    return json.dumps(tree | {"buffers": [{"uri": f"data:,{b64encode(binary).decode()}"}]})


def draco_glb():
    packed = DracoPy.encode(HOUSE.vertices, HOUSE.triangles)
    tree, _ = document(bufferViews=[{"buffer": 0, "byteLength": len(packed)}])
    tree["meshes"][0]["primitives"][0]["extensions"] = {gltf.DRACO: {"bufferView": 0}}
    return gltf.pack(tree, packed + bytes(-len(packed) % 4))


def city_json(folder):
    objects = {
        "a": cityjson.entry(cityjson.COARSE, children=["b"], attributes={"name": "Hall"}),
        "b": cityjson.entry(cityjson.SOLID, type="BuildingPart", parents=["a"]),
    }
    return cityjson.city(folder, objects).read_text()


FILES = {
    "a.obj": lambda _: exported(HOUSE, "obj") + b"\nf -1 -2/1 -3//1 -4 -5\n",
    "binary.stl": lambda _: exported(HOUSE, "stl"),
    "text.stl": lambda _: exported(HOUSE, "stl_ascii"),
    "binary.ply": lambda _: exported(HOUSE, "ply"),
    "text.ply": lambda _: exported(HOUSE, "ply", encoding="ascii"),
    "a.gltf": lambda _: instanced_gltf(),
    "draco.glb": lambda _: draco_glb(),
    "a.dae": lambda _: DAE,
    "doc.kml": lambda _: KML,
    "a.zip": lambda folder: zipped(folder / "b", {"a/b.stl": exported(HOUSE, "stl")}).read_bytes(),
    "a.json": city_json,
    "a.jsonl": lambda _: "".join(cityjson.sequence("a", "b")),
    "a.gml": lambda folder: citygml.city(folder, citygml.solid(citygml.polygons())).read_text(),
    "a.ifc": lambda _: ifc(["IfcWall"], conversion=CONVERSION),
}


@pytest.mark.parametrize("name", FILES)
def test_a_mutated_file_gives_models_or_a_message(tmp_path, name):
    def read(data):
        if name == "doc.kml":
            return read_all(zipped(tmp_path / "a.kmz", {name: data, "a.dae": DAE}))[0]
        return read_all(saved(tmp_path / name, data))[0]

    whole = saved(tmp_path / "whole", FILES[name](tmp_path)).read_bytes()
    assert read(whole)
    for models in survivors(whole, read):
        for model in models:
            assert np.isfinite(model.mesh.vertices[model.mesh.triangles]).all()
            assert "\0" not in (text := model.name + model.part)
            assert text.encode()
