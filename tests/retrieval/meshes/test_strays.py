import pytest
import trimesh

from retrieval.meshes.alignment import turned
from retrieval.meshes.mesh import Mesh, joined
from retrieval.meshes.strays import without_strays
from tests.retrieval.meshes.samples import assert_same, box, house, moved

BLOCK = box((60, 40, 30))


def figure(x, y):
    return box((0.5, 0.2, 1.7), (x, y, 0))


def tidied(mesh):
    return without_strays(mesh)[0]


@pytest.mark.parametrize(
    ("building", "strays"),
    [
        (moved(house(), (10, 8, 0)), [figure(0, 0)]),
        (BLOCK, [figure(35, 0)]),
        (BLOCK, [figure(-500, 0), figure(0, 40)]),
    ],
    ids=["at the origin", "near", "two"],
)
@pytest.mark.parametrize(("heading", "scale"), [(0, 1), (0.6, 0.01), (2, 1000)])
def test_a_figure_goes(building, strays, heading, scale):
    clean, whole = (
        moved(turned(mesh, heading), scale=scale)
        for mesh in (building, joined([building, *strays]))
    )
    assert_same(tidied(whole), clean)


@pytest.mark.parametrize(
    "part",
    [
        box((4, 4, 20), (45, 0, 0)),
        box((0.5, 0.5, 12), (45, 0, 0)),
        box((4, 3, 2.5), (45, 0, 0)),
        box((0.2, 0.2, 4), (0, 0, 30)),
    ],
    ids=["bell tower", "chimney", "shed", "aerial"],
)
def test_a_small_part_stays(part):
    mesh = joined([BLOCK, part])
    assert tidied(mesh) is mesh


def test_a_chimney_near_the_origin_is_no_figure():
    mesh = joined([box((40, 40, 40)), box((0.8, 0.8, 12), (23, 0, 0))])
    assert tidied(mesh) is mesh


def test_a_sketch_hides_neither_a_figure_nor_a_mast():
    fine = Mesh(*trimesh.remesh.subdivide_to_size(BLOCK.vertices, BLOCK.triangles, 1))
    assert len(fine.triangles) > 30_000
    building = joined([fine, box((0.01, 0.01, 4), (0, 0, 30))])
    whole = joined([building, box((0.1, 0.1, 0.1), (50, 0, 0))])
    assert len(tidied(whole).triangles) == len(building.triangles)
