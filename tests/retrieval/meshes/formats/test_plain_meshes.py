"""OBJ, STL and PLY, in the ways that programs write them."""

import struct

import numpy as np
import pytest

from core.errors import EavesError
from tests.retrieval.meshes.samples import (
    area,
    assert_same,
    exported,
    house,
    moved,
    read_one,
    saved,
)

# An L-shaped roof of 64 m², which a fan from its first corner would overfill, and a wall of 40 m².
POINTS = [
    (10, 0, 4),
    (10, 4, 4),
    (4, 4, 4),
    (4, 10, 4),
    (0, 10, 4),
    (0, 0, 4),
    (0, 0, 0),
    (10, 0, 0),
]
FACES = [[0, 1, 2, 3, 4, 5], [0, 5, 6, 7]]
VERTICES = "".join(f"v {x} {y} {z}\n" for x, y, z in POINTS)


@pytest.mark.parametrize(
    "text",
    [
        VERTICES + "f 1 2 3 4 5 6\nf 1 6 7 8",
        VERTICES
        + "vt 0 0\nvn 0 0 1\nf 1/1/1 2/1/1 3/1/1 4/1/1 5/1/1 6/1/1\nf 1//1 6//1 7//1 8//1\n",
        VERTICES + "f -8 -7 -6 -5 -4 -3\nv 99 99 99\nf -9 -4 -3 -2\nl 1 9\n",
        VERTICES + "mtllib gone.mtl\n# C:\\models\\\nf 1 2 3 \\\n 4 5 6 # roof\n\tf\t1 6 7 8\n",
        "\ufeff" + (VERTICES + "g Töölö\nf 1 2 3 4 5 6\nf 1 6 7 8\n").replace("\n", "\r\n"),
        VERTICES.replace("\n", ",0 0,5 0,5 0,5\n") + "f 1 2 3 4 5 6\nf 1 6 7 8\n",
    ],
    ids=["plain", "slashes", "backwards", "comments", "windows", "commas and colours"],
)
def test_obj(tmp_path, text):
    assert area(read_one(saved(tmp_path / "a.obj", text), up="z").mesh) == pytest.approx(104)


@pytest.mark.parametrize(("unit", "metres"), [("feet", 0.3048), ("inches", 0.0254)])
def test_an_obj_from_sketchup_states_its_unit(tmp_path, unit, metres):
    header = f"# Alias OBJ Model File\r\n# File units = {unit}\r\n".encode()
    data = header + exported(moved(house(), scale=1 / metres), "obj")
    assert_same(read_one(saved(tmp_path / "a.obj", data)).mesh, house())


def test_an_obj_cut_within_a_face_is_refused(tmp_path):
    with pytest.raises(EavesError, match="middle of a face"):
        read_one(saved(tmp_path / "a.obj", VERTICES + "f 1 6 7 8\nf 1 2"))


@pytest.mark.parametrize("form", ["ascii", "binary_little_endian", "binary_big_endian"])
def test_ply_with_mixed_faces_and_other_properties(tmp_path, form):
    header = (
        f"ply\r\ncomment format first\r\nformat {form} 1.0\r\ncomment made by a test\r\n"
        "element vertex 8\r\nproperty uchar red\r\n"
        "property double x\r\nproperty float64 y\r\nproperty float z\r\nelement face 2\r\n"
        "property list uchar int vertex_index\r\nproperty short flags\r\nend_header\r\n"
    )
    rows = [("Bddf", (7, *point)) for point in POINTS]
    rows += [(f"B{len(face)}ih", (len(face), *face, 0)) for face in FACES]
    if form == "ascii":
        body = "\r\n".join(" ".join(map(str, row)) for _, row in rows).encode()
    else:
        body = b"".join(struct.pack("<>"["big" in form] + codes, *row) for codes, row in rows)
    mesh = read_one(saved(tmp_path / "a.ply", header.encode() + body), up="z").mesh
    assert area(mesh) == pytest.approx(104)


def test_a_binary_stl_may_start_like_a_text_one(tmp_path):
    data = b"solid house".ljust(80) + exported(house(), "stl")[80:]
    assert_same(read_one(saved(tmp_path / "a.stl", data)).mesh, house())


@pytest.mark.parametrize("count", [0, 5, len(house().triangles)])
@pytest.mark.parametrize("padding", [0, 100])
def test_a_binary_stl_whose_count_is_too_low_is_read_whole(tmp_path, count, padding):
    data = bytes(80) + struct.pack("<I", count) + exported(house(), "stl")[84:] + bytes(padding)
    assert_same(read_one(saved(tmp_path / "a.stl", data)).mesh, house())


def test_a_text_stl_may_hold_several_solids(tmp_path):
    text = exported(house(), "stl_ascii").upper().replace(b"SOLID", b"SOLID VERTEX NO 1", 1)
    mesh = read_one(saved(tmp_path / "a.stl", text + b"\n" + text)).mesh
    np.testing.assert_allclose([*mesh.size, area(mesh)], [12, 8, 9, 2 * area(house())])
