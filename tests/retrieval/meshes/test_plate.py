import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from retrieval.meshes.alignment import turned
from retrieval.meshes.mesh import Mesh, joined
from retrieval.meshes.plate import without_plate
from tests.retrieval.meshes.grounds import disc, quad, slab, standing_on, terrain
from tests.retrieval.meshes.samples import assert_same, box, church, moved, sheet

YARD = joined(
    [box((40, 0.4, 2.2), (0, y, 0)) for y in (-20, 20)]
    + [box((0.4, 40, 2.2), (x, 0, 0)) for x in (-20, 20)]
    + [box((10, 10, 20))]
)
NO_PLATE = {
    "podium": joined([box((20, 20, 60)), box((100, 100, 4))]),
    "mall": joined([box((20, 20, 100)), box((200, 200, 5))]),
    "low wing": joined([box((15, 15, 40), (-40, 0, 0)), box((100, 40, 3))]),
    "plinth": joined([box((20, 20, 50)), box((23, 23, 1.5))]),
    "canopy": joined([box((4, 4, 25)), box((30, 30, 0.3), (0, 0, 4)), box((1, 1, 4), (12, 12, 0))]),
    "walled yard": YARD,
    "hill alone": sheet(50, 50, 10, lambda x, y: -0.004 * (x * x + y * y)),
}


@given(
    st.sampled_from([quad, slab, disc, terrain]),
    st.integers(0, 2**32),
    st.sampled_from([1, 1000, None]),
)
def test_the_building_comes_back_whole(ground, seed, scale):
    rng = np.random.default_rng(seed)
    heading = rng.uniform(0, 2 * np.pi)
    clean, standing = (
        moved(turned(mesh, heading), scale=scale or 0.01)
        for mesh in (church(), standing_on(ground, church(), rng))
    )
    assert_same(without_plate(standing, scale and 1 / scale), clean)


@pytest.mark.parametrize("name", NO_PLATE)
@pytest.mark.parametrize("heading", [0, 0.6])
def test_a_model_with_no_plate_is_untouched(name, heading):
    mesh = turned(NO_PLATE[name], heading)
    assert without_plate(mesh, 1.0) is mesh


@pytest.mark.parametrize(
    ("building", "ground"),
    [
        (YARD, sheet(80, 80)),
        (NO_PLATE["podium"], box((200, 200, 1), (0, 0, -1))),
        (box((10, 8, 12), (0, 0, -3)), sheet(30, 30)),
        (box((10, 8, 7), (9, 10, 0)), sheet(30, 30)),
        (box((10, 8, 7)), sheet(2000, 2000)),
        (box((10, 8, 4), (0, 0, -0.5)), sheet(100, 100, 20, lambda x, y: 0.1 * x)),
        (
            box((10, 8, 8)),
            joined([box((20, 20, 0.2), (0, 0, -0.2)), box((60, 60, 1), (0, 0, -1.2))]),
        ),
    ],
    ids=["yard", "podium", "basement", "in a corner", "vast", "slope", "two layers"],
)
def test_only_the_ground_goes(building, ground):
    assert_same(without_plate(joined([ground, building]), 1.0), building)


def test_a_courtyard_is_cut_out_of_one_welded_surface():
    def height(x, y):
        ring = np.maximum(abs(x), abs(y))
        return 12.0 * ((ring > 8) & (ring < 20))

    bare = without_plate(sheet(80, 80, 80, height), 1.0)
    ring = np.abs(bare.vertices[:, :2]).max(axis=1)
    assert (ring.min(), ring.max(), bare.size[2]) == (8, 20, 12)


def test_a_large_mesh_is_judged_by_its_sketch():
    fine = Mesh(*trimesh.remesh.subdivide_to_size(church().vertices, church().triangles, 0.4))
    assert len(fine.triangles) > 30_000
    bare = without_plate(joined([fine, moved(sheet(60, 60, 100), (0, 0, -0.01))]), 1.0)
    assert len(bare.triangles) == len(fine.triangles)
