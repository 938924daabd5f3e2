import numpy as np
import pytest
import shapely
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from retrieval.meshes.polygons import from_faces, from_rings
from tests.retrieval.meshes.samples import area

radii = st.lists(st.floats(3, 10), min_size=4, max_size=12)
poses = st.tuples(*[st.floats(0, 6.3)] * 3)


def star(lengths):
    angles = np.linspace(0, 2 * np.pi, len(lengths), endpoint=False)
    return np.column_stack([np.cos(angles), np.sin(angles)]) * np.array(lengths)[:, None]


def in_space(points, pose):
    return points @ trimesh.transformations.euler_matrix(*pose)[:2, :3] + (4e5, 6e6, 30)


@given(radii, poses)
def test_triangles_fill_a_polygon_with_a_hole_in_any_pose(lengths, pose):
    outer, hole = star(lengths), star([1, 1, 1])
    rings = [range(len(outer)), range(len(outer), len(outer) + 3)]
    mesh = from_rings(in_space(np.vstack([outer, hole]), pose), [rings])
    assert area(mesh) == pytest.approx(shapely.Polygon(outer, [hole]).area)


@given(radii, poses, st.integers(0, 3))
def test_faces_of_mixed_sizes_with_a_concave_quad(lengths, pose, start):
    faces = [star(lengths), np.roll([(0, 0), (4, 2), (0, 4), (1, 2)], start, axis=0), star([1] * 3)]
    points = in_space(np.vstack(faces), pose)
    mesh = from_faces(points, np.arange(len(points)), np.array([len(face) for face in faces]))
    assert area(mesh) == pytest.approx(sum(shapely.Polygon(face).area for face in faces))
