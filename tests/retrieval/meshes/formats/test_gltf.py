import json
from base64 import b64encode

import DracoPy
import numpy as np
import pytest
import trimesh

from core.errors import EavesError, LimitError
from retrieval.meshes.formats import gltf
from retrieval.meshes.mesh import Mesh, joined
from tests.retrieval.meshes.samples import area, assert_same, house, moved, read_one, saved, zipped

HOUSE = house()
TYPES = {"f": 5126, "I": 5125, "h": 5122}


def document(*arrays, primitive=None, **fields):
    """The arrays are accessors. By default they are the house's vertices and indices."""
    arrays = [HOUSE.vertices.astype("f"), HOUSE.triangles.astype("I").reshape(-1, 1), *arrays]
    starts = np.cumsum([0, *(array.nbytes for array in arrays)]).tolist()
    tree = {
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [primitive or {"attributes": {"POSITION": 0}, "indices": 1}]}],
        "buffers": [{}],
        "bufferViews": [
            {"buffer": 0, "byteOffset": start, "byteLength": array.nbytes}
            for start, array in zip(starts, arrays, strict=False)
        ],
        "accessors": [
            {
                "bufferView": number,
                "count": len(array),
                "componentType": TYPES.get(array.dtype.char),
                "type": "SCALAR" if array.shape[1] == 1 else f"VEC{array.shape[1]}",
            }
            for number, array in enumerate(arrays)
        ],
    }
    return tree | fields, b"".join(array.tobytes() for array in arrays)


def parsed(tree, binary):
    return gltf.parse(gltf.pack(tree, binary), fetch={}.get)


def test_nested_transforms_and_instances_agree_with_trimesh():
    turn = [0.1, 0.5, -0.3, np.sqrt(0.65)]
    matrix = trimesh.transformations.euler_matrix(0.3, 0.2, 0.1)
    matrix[:3, 3] = 4, 5, 6
    nodes = [
        {"children": [1, 2], "rotation": turn, "scale": [2, 1, 3], "translation": [9, 0, 1]},
        {"mesh": 0, "matrix": matrix.T.ravel().tolist()},
        {"mesh": 0, "translation": [30, 0, 0]},
        {"mesh": 0},
    ]
    tree, binary = document(nodes=nodes, scenes=[{"nodes": [0]}])
    tree["buffers"] = [{"byteLength": len(binary)}]
    peer = trimesh.load_mesh(trimesh.util.wrap_as_stream(gltf.pack(tree, binary)), "glb")
    assert_same(parsed(tree, binary), Mesh(peer.vertices, peer.faces))


def test_gpu_instances_are_placed():
    extension = {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": 2}}}
    nodes = [{"mesh": 0, "extensions": extension}]
    mesh = parsed(*document(np.float32([(0, 0, 0), (20, 0, 0)]), nodes=nodes))
    assert_same(mesh, joined([HOUSE, moved(HOUSE, (20, 0, 0))]))


def test_a_node_on_a_national_grid_keeps_its_centimetres():
    mesh = parsed(*document(nodes=[{"mesh": 0.0, "translation": [390645.21, 0, -5817963.33]}]))
    assert_same(mesh, moved(HOUSE, (390645.21, 0, -5817963.33)))


def test_quantised_and_interleaved_positions():
    padded = np.pad(HOUSE.vertices * 1000, ((0, 0), (0, 1))).astype("h")
    primitive = {"attributes": {"POSITION": 2}, "indices": 1}
    tree, binary = document(padded, primitive=primitive, nodes=[{"mesh": 0, "scale": [32.767] * 3}])
    tree["accessors"][2] |= {"type": "VEC3", "normalized": True}
    tree["bufferViews"][2]["byteStride"] = 8
    assert_same(parsed(tree, binary), HOUSE)


def test_sparse_positions():
    tree, binary = document(np.uint32([[0]]), np.float32([(0, 0, 50)]))
    indices = {"bufferView": 2, "componentType": 5125}
    tree["accessors"][0]["sparse"] = {"count": 1, "indices": indices, "values": {"bufferView": 3}}
    assert parsed(tree, binary).bounds[1, 2] == 50


@pytest.mark.parametrize(
    ("mode", "order", "expected"),
    [(5, [0, 1, 3, 2], 4), (6, [0, 1, 2, 3], 4), (1, [0, 1, 2, 3], 0)],
)
def test_strips_and_fans_count_and_lines_do_not(mode, order, expected):
    square = np.float32([(0, 0, 0), (2, 0, 0), (2, 2, 0), (0, 2, 0)])[order]
    primitive = {"attributes": {"POSITION": 2}, "mode": mode}
    assert area(parsed(*document(square, primitive=primitive))) == expected


def test_draco():
    packed = np.frombuffer(DracoPy.encode(HOUSE.vertices, HOUSE.triangles), "B")[:, None]
    tree, binary = document(packed)
    tree["meshes"][0]["primitives"][0]["extensions"] = {gltf.DRACO: {"bufferView": 2}}
    del tree["accessors"][0]["bufferView"], tree["accessors"][1]["bufferView"]
    assert_same(parsed(tree, binary), HOUSE, within=0.01)


def test_instances_are_counted_before_they_are_made():
    nodes = [{"children": [number + 1] * 10} for number in range(12)] + [{"mesh": 0}]
    with pytest.raises(LimitError, match="triangles"):
        parsed(*document(nodes=nodes))


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"nodes": [{"children": [0]}], "scenes": [{"nodes": [0]}]}, "damaged"),
        ({"nodes": [{"mesh": -1}]}, "meshes that is not there"),
        ({"asset": {"version": "1.0"}}, "glTF 2.0"),
        ({"extensionsRequired": ["EXT_meshopt_compression"]}, "meshopt"),
    ],
)
def test_refusals(tmp_path, fields, message):
    with pytest.raises(EavesError, match=message):
        read_one(saved(tmp_path / "a.glb", gltf.pack(*document(**fields))))


def with_buffer(uri):
    return json.dumps(document(buffers=[{"uri": uri}])[0])


def test_a_buffer_may_be_embedded_beside_or_zipped(tmp_path):
    binary = document()[1]
    saved(tmp_path / "old hall.bin", binary)
    paths = [
        saved(tmp_path / "a.gltf", with_buffer(f"data:;base64,{b64encode(binary).decode()}")),
        saved(tmp_path / "b.gltf", "\ufeff" + with_buffer("old%20hall.bin")),
        zipped(tmp_path / "c.zip", {"a/c.gltf": with_buffer("..\\b\\c.bin"), "B/C.BIN": binary}),
    ]
    for path in paths:
        assert_same(read_one(path, up="z").mesh, HOUSE)


@pytest.mark.parametrize("uri", ["../a.bin", "%2E%2E/a.bin", "{}", "file://{}", "link.bin"])
def test_a_buffer_stays_within_the_folder_or_zip(tmp_path, uri):
    outside = saved(tmp_path / "a.bin", document()[1])
    (folder := tmp_path / "model").mkdir()
    (folder / "link.bin").symlink_to(outside)
    text = with_buffer(uri.format(outside))
    for path in saved(folder / "a.gltf", text), zipped(folder / "a.zip", {"a.gltf": text}):
        with pytest.raises(EavesError, match="which is not with it"):
            read_one(path)
