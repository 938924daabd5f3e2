import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from core.errors import EavesError
from retrieval.descriptors.description import MODEL_SIZES, RANKINGS, VIEW_SIZES, classes, describe
from retrieval.meshes.alignment import turned
from retrieval.meshes.mesh import Mesh
from retrieval.meshes.read import read_models
from tests.retrieval.descriptors.solids import (
    BUILDINGS,
    COURT,
    box,
    church,
    disc,
    mesh_of,
    prism,
    solid_of,
)

DESCRIBED = {name: describe(mesh) for name, (mesh, *_) in BUILDINGS.items()}


def distance(first, second, by):
    return np.linalg.norm(first.vectors[by] - second.vectors[by])


def assert_same(description, name):
    assert (description.top, description.side) == BUILDINGS[name][1:]
    for by in RANKINGS:
        others = [distance(DESCRIBED[name], each, by) for n, each in DESCRIBED.items() if n != name]
        assert distance(description, DESCRIBED[name], by) < min(others) / 5


def without(mesh, unwanted):
    return Mesh(mesh.vertices, mesh.triangles[~unwanted(solid_of(mesh).face_normals)])


@pytest.mark.parametrize("name", BUILDINGS)
def test_the_classes_and_the_vectors_are_as_promised(name):
    mesh, *expected = BUILDINGS[name]
    description = DESCRIBED[name]
    assert [description.top, description.side] == list(classes(mesh)) == expected
    assert len(description.views) == 5
    for holder, sizes in [
        (description, MODEL_SIZES),
        *((v, VIEW_SIZES) for v in description.views),
    ]:
        assert {by: len(vector) for by, vector in holder.vectors.items()} == sizes
        assert all(vector.dtype == np.float32 for vector in holder.vectors.values())


@given(st.sampled_from(list(BUILDINGS)), st.floats(0, 7), st.floats(-3, 3), st.booleans())
def test_turning_scaling_moving_and_mirroring_change_nothing(name, radians, magnitude, mirrored):
    mesh = turned(BUILDINGS[name][0], radians)
    vertices = mesh.vertices * 10**magnitude * (-1 if mirrored else 1, 1, 1) + (4e5, 6e6, 30)
    assert_same(describe(Mesh(vertices, mesh.triangles)), name)


@pytest.mark.parametrize("name", BUILDINGS)
def test_other_triangles_mixed_winding_and_no_floor_change_nothing(name):
    rng = np.random.default_rng(0)
    solid = solid_of(BUILDINGS[name][0])
    solid = solid.subdivide(np.arange(0, len(solid.faces), 3)).subdivide()
    kept = solid.triangles[solid.triangles[:, :, 2].max(axis=1) > 0]
    soup = rng.permuted(np.arange(kept.size // 3).reshape(-1, 3), axis=1)
    assert_same(describe(turned(Mesh(kept.reshape(-1, 3), soup), 1)), name)


@pytest.mark.parametrize("name", ["shed", "court", "u block"])
def test_walls_with_no_roof_or_floor_keep_their_classes(name):
    walls = without(BUILDINGS[name][0], lambda normals: abs(normals[:, 2]) > 0.5)
    assert classes(turned(walls, 0.4)) == BUILDINGS[name][1:]


def test_hairline_cracks_neither_part_a_building_nor_open_its_court():
    halves = COURT - shapely.box(24.95, -1, 25.05, 41)
    assert_same(describe(mesh_of(*(prism(half, 18) for half in halves.geoms))), "court")


def test_a_slit_behind_a_screen_wall_is_no_hole():
    screen = shapely.box(-0.3, -0.3, 30.3, 8.3) - shapely.box(-0.29, -0.29, 30.29, 8.29)
    assert classes(mesh_of(box(0, 0, 30, 8, 20), prism(screen, 20)))[0] == "convex"


@pytest.mark.parametrize("axis", [0, 1])
def test_a_terraced_house_without_its_party_walls_is_whole(axis):
    house = mesh_of(box(0, 0, 12, 10, 9))
    tunnel = turned(without(house, lambda normals: abs(normals[:, axis]) > 0.5), 2)
    assert classes(tunnel) == ("convex", "convex")
    assert distance(describe(tunnel), describe(house), "form") < 0.01


def test_a_floor_under_an_arch_makes_no_hole():
    paved = mesh_of(solid_of(BUILDINGS["arch"][0]), box(0, 0, 44, 20, 0.01))
    assert_same(describe(paved), "arch")


def test_a_thin_roof_between_two_towers_makes_a_hole():
    towers = box(0, 0, 10, 10, 40), box(20, 0, 30, 10, 40), box(0, 0, 30, 10, 8)
    assert classes(turned(mesh_of(*towers, box(0, 0, 30, 10, 40, 39.99)), 1)) == ("convex", "hole")


def test_a_kiosk_beside_a_hall_does_not_separate_it():
    assert classes(mesh_of(box(0, 0, 60, 40, 20), box(80, 0, 83, 3, 3))) == ("convex", "convex")


def test_vertices_that_no_triangle_uses_are_ignored():
    mesh = BUILDINGS["church"][0]
    assert_same(describe(Mesh(np.vstack([mesh.vertices, [900] * 3]), mesh.triangles)), "church")


def test_a_class_comes_first_by_topology_and_proportions_by_form():
    query = describe(mesh_of(prism(disc(10) - disc(3), 40)))
    assert min(DESCRIBED, key=lambda name: distance(query, DESCRIBED[name], "topology")) == "court"
    assert min(DESCRIBED, key=lambda name: distance(query, DESCRIBED[name], "form")) == "silo"


@pytest.mark.parametrize("by", RANKINGS)
def test_within_a_class_the_more_alike_comes_first(by):
    sheds = [describe(mesh_of(box(0, 0, 30, 12, top))) for top in (8, 12, 25, 60, 150)]
    churches = [describe(church(*size)) for size in ((62, 57), (70, 70), (90, 120))]
    for name, others in (("shed", sheds), ("church", churches)):
        assert (np.diff([distance(DESCRIBED[name], other, by) for other in others]) > 0).all()


@given(st.lists(st.tuples(*[st.integers(0, 2)] * 3), min_size=3, max_size=6, unique=True))
def test_sheets_and_lines_get_finite_vectors(points):
    triangles = np.arange(len(points) - 2)[:, None] + np.arange(3)
    description = describe(Mesh(np.array(points, float), triangles))
    for holder in (description, *description.views):
        assert all(np.isfinite(vector).all() for vector in holder.vectors.values())


@pytest.mark.parametrize("triangles", [np.zeros((0, 3), int), np.array([(0, 1, 2)])])
def test_a_model_with_no_extent_is_refused(triangles):
    with pytest.raises(EavesError, match="no surface"):
        describe(Mesh(np.ones((3, 3)), triangles))


def test_the_five_forms_of_one_building_give_one_descriptor(real_data):
    files = sorted((real_data / "formats" / "mesh").glob("ublock*"))
    first, *others = (describe(next(read_models(file)).mesh) for file in files)
    assert len(others) == 4
    for other in others:
        assert (other.top, other.side) == (first.top, first.side) == ("concave", "convex")
        assert max(distance(first, other, by) for by in RANKINGS) < 0.02
