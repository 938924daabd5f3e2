import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from retrieval.descriptors import silhouettes
from retrieval.descriptors.silhouettes import SIZE_PX, SPAN_PX, five_views, framed, projections
from retrieval.meshes.mesh import Mesh
from tests.retrieval.descriptors.solids import BUILDINGS, mesh_of, solid_of

corner = st.tuples(*[st.integers(0, 12)] * 3)


@given(st.lists(st.tuples(corner, corner, corner), min_size=1, max_size=3))
def test_a_pixel_is_set_if_and_only_if_a_triangle_touches_it(triangles):
    """Corners on a coarse grid give many level edges, lines and points."""
    vertices = np.array([[(0, 0, 0)] * 3, [(12, 12, 12)] * 3, *triangles], float).reshape(-1, 3)
    front = projections(Mesh(vertices, np.arange(len(vertices)).reshape(-1, 3)))[1]

    points = (vertices[:, ::2] - 6) * (1, -1) * SPAN_PX / 12 + SIZE_PX / 2
    shape = shapely.union_all(shapely.convex_hull(shapely.multipoints(points.reshape(-1, 3, 2))))
    rows, columns = np.random.default_rng(0).integers(SIZE_PX, size=(2, 1500))

    def touched(margin):
        cells = shapely.box(
            columns - margin, rows - margin, columns + 1 + margin, rows + 1 + margin
        )
        return shapely.intersects(shape, cells)

    assert (touched(-0.01) <= front[rows, columns]).all()
    assert (front[rows, columns] <= touched(0.01)).all()


@pytest.mark.parametrize("name", ["church", "pierced drum"])
def test_finer_triangles_in_many_batches_give_the_same_pixels(name, monkeypatch):
    mesh = BUILDINGS[name][0]
    expected = five_views(mesh)
    monkeypatch.setattr(silhouettes, "TRIANGLES_AT_ONCE", 500)
    views = five_views(mesh_of(solid_of(mesh).subdivide().subdivide()))
    assert np.not_equal(views, expected).sum() <= 5


def test_the_first_row_is_north_from_above_and_the_sky_from_the_side():
    top, front, *_ = five_views(BUILDINGS["u block"][0])
    assert top[-20, SIZE_PX // 2]
    assert not top[20, SIZE_PX // 2]
    front = five_views(BUILDINGS["castle"][0])[1]
    assert front[50].sum() < front[-50].sum() / 3


def test_a_framed_picture_lies_as_a_view_does():
    view = five_views(BUILDINGS["church"][0])[1]
    picture = np.pad(view.repeat(3, axis=0).repeat(3, axis=1), [(10, 300), (200, 7)])
    assert (framed(picture) != view).sum() < 0.03 * view.sum()
