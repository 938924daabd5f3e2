import numpy as np
import pytest
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from retrieval.meshes.alignment import turned
from retrieval.meshes.mesh import Mesh, joined
from retrieval.meshes.plate import without_plate
from tests.retrieval.meshes.grounds import disc, quad, slab, standing_on, terrain
from tests.retrieval.meshes.samples import (
    arch,
    assert_same,
    box,
    church,
    courtyard,
    hull,
    moved,
    sheet,
    twins,
)

YARD = joined(
    [box((40, 0.4, 2.2), (0, y, 0)) for y in (-20, 20)]
    + [box((0.4, 40, 2.2), (x, 0, 0)) for x in (-20, 20)]
    + [box((10, 10, 20))]
)
NO_PLATE = {
    "podium": joined([box((20, 20, 60)), box((100, 100, 4))]),
    "mall": joined([box((20, 20, 100)), box((200, 200, 5))]),
    "low wing": joined([box((15, 15, 40), (-40, 0, 0)), box((100, 40, 3))]),
    "low wings on three sides": joined(
        [box((100, 30, 60), (0, 35, 0)), box((100, 10, 4), (0, -45, 0))]
        + [box((10, 60, 4), (x, -10, 0)) for x in (-45, 45)]
    ),
    "plinth": joined([box((20, 20, 50)), box((23, 23, 2.5))]),
    "thin podium": joined([box((30, 30, 150), (0, 0, 5)), box((100, 100, 5))]),
    "low podium": joined([box((85, 50, 6), (0, 0, 4)), box((100, 60, 4))]),
    "barn and silo": joined(
        [hull([*box((30, 50, 2.2)).vertices, (0, -25, 8), (0, 25, 8)]), box((6, 6, 30), (10, 0, 0))]
    ),
    "tent and mast": joined([hull([*sheet(100, 100).vertices, (0, 0, 10)]), box((2, 2, 60))]),
    "canopy": joined([box((4, 4, 25)), box((30, 30, 0.3), (0, 0, 4)), box((1, 1, 4), (12, 12, 0))]),
    "walled yard": YARD,
    "hill alone": sheet(50, 50, 10, lambda x, y: -0.004 * (x * x + y * y)),
}


@given(
    st.sampled_from([quad, slab, disc, terrain]),
    st.integers(0, 2**32),
    st.sampled_from([0.01, 1, 1000]),
)
def test_the_building_comes_back_whole(ground, seed, scale):
    rng = np.random.default_rng(seed)
    heading = rng.uniform(0, 2 * np.pi)
    clean, standing = (
        moved(turned(mesh, heading), scale=scale)
        for mesh in (church(), standing_on(ground, church(), rng))
    )
    assert_same(without_plate(standing), clean)


@given(
    building=st.sampled_from([arch(), courtyard(), twins(), box((100, 60, 8)), box((20, 20, 90))]),
    width=st.floats(1.1, 4),
    thickness=st.floats(0.001, 0.05),
    sunk=st.sampled_from([0, 0.3]),
    heading=st.floats(0, 6.3),
    scale=st.sampled_from([0.01, 1, 2, 1000]),
)
def test_a_plate_goes_by_its_proportions(building, width, thickness, sunk, heading, scale):
    thickness *= building.size.max()
    plate = box((*building.size[:2] * width, thickness), (0, 0, (sunk - 1) * thickness))
    clean, standing = (
        moved(turned(mesh, heading), scale=scale) for mesh in (building, joined([building, plate]))
    )
    assert_same(without_plate(standing), clean)


@pytest.mark.parametrize("building", [arch(), courtyard(), twins(), box((100, 60, 8))])
def test_a_thin_plate_goes_wherever_it_lies(building):
    thickness = 0.02 * building.size.max()
    plate = box((*building.size[:2] * 1.25, thickness), (0, 0, -thickness))
    assert_same(without_plate(moved(joined([building, plate]), 50)), moved(building, 50))


@pytest.mark.parametrize("name", NO_PLATE)
@pytest.mark.parametrize(("heading", "scale"), [(0, 1), (0.6, 1), (0, 100)])
def test_a_model_with_no_plate_is_untouched(name, heading, scale):
    mesh = moved(turned(NO_PLATE[name], heading), scale=scale)
    assert without_plate(mesh) is mesh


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
    assert_same(without_plate(joined([ground, building])), building)


def test_a_courtyard_is_cut_out_of_one_welded_surface():
    def height(x, y):
        ring = np.maximum(abs(x), abs(y))
        return 12.0 * ((ring > 8) & (ring < 20))

    bare = without_plate(sheet(80, 80, 80, height))
    ring = np.abs(bare.vertices[:, :2]).max(axis=1)
    assert (ring.min(), ring.max(), bare.size[2]) == (8, 20, 12)


def test_a_large_mesh_is_judged_by_its_sketch():
    fine = Mesh(*trimesh.remesh.subdivide_to_size(church().vertices, church().triangles, 0.4))
    assert len(fine.triangles) > 30_000
    bare = without_plate(joined([fine, moved(sheet(60, 60, 100), (0, 0, -0.01))]))
    assert len(bare.triangles) == len(fine.triangles)
