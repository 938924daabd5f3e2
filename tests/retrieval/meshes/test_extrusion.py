"""From a footprint to a block, and back onto the map."""

import numpy as np
import pytest
import shapely
import trimesh
from hypothesis import given
from hypothesis import strategies as st

from core.errors import EavesError
from retrieval.meshes.extrusion import extrude
from retrieval.meshes.mesh import Placement
from retrieval.meshes.placing import outline_on_map, solid_on_map, to_degrees
from tests.retrieval.meshes.samples import box

PLAN = (shapely.box(0, 0, 40, 30) - shapely.box(10, 10, 25, 20)) | shapely.box(50, 0, 60, 10)


def on_map(plan, placement):
    return shapely.transform(plan, lambda points: to_degrees(points, placement))


@given(st.floats(-180, 180), st.floats(-80, 80), st.floats(0, 360), st.booleans())
def test_a_block_is_closed_true_to_size_and_lands_on_its_footprint(
    longitude, latitude, heading, flip
):
    outline = on_map(PLAN.reverse() if flip else PLAN, Placement(longitude, latitude, heading))
    mesh, placement = extrude(outline, 12)
    solid = trimesh.Trimesh(mesh.vertices, mesh.triangles)
    assert solid.is_volume
    assert solid.volume == pytest.approx(12 * PLAN.area)
    np.testing.assert_allclose(mesh.bounds.sum(axis=0), (0, 0, 12), atol=0.01)
    back = outline_on_map(mesh, placement)
    assert (back ^ outline).area < 0.001 * outline.area


@pytest.mark.parametrize(("outline", "height"), [(PLAN, 0), (PLAN, np.nan), (shapely.Polygon(), 9)])
def test_a_block_needs_an_outline_and_a_height(outline, height):
    with pytest.raises(EavesError, match="height above zero"):
        extrude(outline, height)


def test_the_solid_keeps_heights_and_follows_the_heading():
    solid = solid_on_map(box((2, 200, 15), (0, 100, 0)), Placement(0, 0, heading=90))
    points = shapely.get_coordinates(solid, include_z=True)
    assert (solid.geom_type, len(solid.geoms)) == ("MultiPolygon", 12)
    np.testing.assert_allclose(points.max(axis=0), (200 / 111_319.5, 1 / 110_574.3, 15), rtol=1e-5)


def test_walls_alone_have_an_outline():
    block = box((20, 10, 5))
    walls = block.keeping(block.normals()[:, 2] == 0)
    placement = Placement(25, 60)
    whole = outline_on_map(block, placement)
    assert outline_on_map(walls, placement).area == pytest.approx(whole.area, rel=0.02)
