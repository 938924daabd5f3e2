from io import BytesIO

import pytest

from retrieval import side_files
from retrieval.side_files import SideFiles

FILES = {
    "a/hall.gltf": b'{"buffers": [{"uri": "hall.bin"}], "images": [{"uri": "..\\/my%20wall.png"}]}',
    "a/hall_v2.gltf": b'{"buffers": [{"uri": "hall.bin"}, {"uri": "data:,AAAA"}]}',
    "a/barn.glb": b'glTF{"buffers": [{"uri" : "data/7.bin"}]}',
    "b/h1.obj": b"mtllib h1.mtl\n",
    "b/h2.obj": b"v 0 0 0\r\nmtllib gone.mtl H1.mtl\r\n",
    "b/h1.mtl": b"map_Kd -s 1 1 1 C:\\old\\roof tiles.dds\nbump T\xf6\xf6l\xf6.png\nrefl h1.mtl",
    "c/kirk.dae": b"<image><init_from>R&amp;D.jpg</init_from></image>",
    **dict.fromkeys(["a/hall.bin", "a/data/7.bin", "a/data/8.bin", "my wall.png"], b""),
    **dict.fromkeys(["a/roof tiles.dds", "b/x/roof tiles.dds", "b/Töölö.png", "c/R&D.jpg"], b""),
}
MATERIALS = ["b/h1.mtl", "b/Töölö.png", "b/x/roof tiles.dds"]


@pytest.mark.parametrize("block_bytes", [7, side_files.BLOCK_BYTES])
def test_a_model_has_what_it_refers_to_and_no_more(block_bytes, monkeypatch):
    monkeypatch.setattr(side_files, "BLOCK_BYTES", block_bytes)
    sides = SideFiles(FILES, lambda path: BytesIO(FILES[path]))
    expected = {
        "a/hall.gltf": ["a/hall.bin", "my wall.png"],
        "a/hall_v2.gltf": ["a/hall.bin"],
        "a/barn.glb": ["a/data/7.bin"],
        "b/h1.obj": MATERIALS,
        "b/h2.obj": MATERIALS,
        "c/kirk.dae": ["c/R&D.jpg"],
    }
    assert {model: sides.of(model) for model in expected} == expected
