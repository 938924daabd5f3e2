import json

import cv2
import numpy as np
import pytest
import trimesh

from retrieval.meshes.alignment import turned
from retrieval.meshes.display import display_glb, mesh_of_glb
from retrieval.meshes.mesh import Mesh, joined
from retrieval.meshes.simplification import simplified
from retrieval.meshes.thumbnail import thumbnail
from tests.retrieval.meshes.samples import area, assert_same, box, church, sheet


def picture(mesh):
    return cv2.imdecode(np.frombuffer(thumbnail(mesh), np.uint8), cv2.IMREAD_UNCHANGED).astype(int)


def test_the_glb_is_y_up_for_other_readers_and_comes_back():
    data = display_glb(church())
    peer = trimesh.load_mesh(trimesh.util.wrap_as_stream(data), "glb")
    assert peer.bounds.tolist() == [[-11, 0, -4], [11, 25, 4]]
    assert_same(mesh_of_glb(data), church())


def test_the_glb_says_how_to_turn_it_like_its_thumbnail():
    def turn(mesh):
        data = display_glb(mesh)
        return json.JSONDecoder().raw_decode(data[20:].decode("latin-1"))[0]["scenes"][0]["extras"][
            "turn"
        ]

    assert (turn(church()) - turn(turned(church(), 1.0))) % (2 * np.pi) == pytest.approx(
        1, abs=1e-3
    )


@pytest.mark.parametrize(
    "mesh",
    [
        sheet(60, 60, 60, lambda x, y: 30 - np.hypot(x, y)),
        joined([box((1.9, 1.9, 20), (2 * x, 2 * y, 0)) for x in range(25) for y in range(25)]),
    ],
    ids=["one surface", "loose pieces"],
)
def test_a_simplified_mesh_keeps_its_form(mesh):
    lighter = simplified(mesh, 500)
    assert 50 < len(lighter.triangles) <= 500
    np.testing.assert_allclose(lighter.size, mesh.size, rtol=0.15)
    assert area(lighter) > 0.8 * mesh.size[:2].prod()


def test_the_thumbnail_is_shaded_and_stands_clear_of_its_frame():
    image = picture(church())
    solid = image[..., 3] == 255
    assert image.shape == (288, 384, 4)
    assert 0.1 < solid.mean() < 0.6
    assert np.ptp(np.percentile(image[solid, 1], [10, 95])) > 60
    assert image[[0, -1], :, 3].max() == image[:, [0, -1], 3].max() == 0


def test_the_thumbnail_ignores_winding_and_heading():
    mesh = church()
    mixed = mesh.triangles.copy()
    mixed[::2] = mixed[::2, ::-1]
    assert (
        np.abs(picture(turned(Mesh(mesh.vertices, mixed), 1.0)) - picture(mesh))[..., 3].mean() < 1
    )
    assert np.abs(picture(Mesh(mesh.vertices, mixed)) - picture(mesh)).mean() < 0.5
