import numpy as np
import shapely
from hypothesis import given
from hypothesis import strategies as st

from retrieval.meshes import raster


@given(st.integers(0, 2**32))
def test_it_agrees_with_a_test_of_each_pixel_against_each_triangle(seed):
    points = np.random.default_rng(seed).uniform(-5, 25, (18, 3))
    triangles = np.arange(18).reshape(-1, 3)
    y, x = np.indices((16, 20)) + 0.5
    layers = []
    for corners in points[triangles]:
        a, b, c = np.linalg.solve(np.c_[corners[:, :2], np.ones(3)], corners[:, 2])
        inside = shapely.contains_xy(shapely.Polygon(corners), x, y)
        layers.append(np.where(inside, a * x + b * y + c, -np.inf))
    covered = np.isfinite(layers).any(axis=0)
    depth, seen = raster.nearest(points, triangles, (16, 20))
    np.testing.assert_array_equal(seen, np.where(covered, np.argmax(layers, axis=0), -1))
    np.testing.assert_allclose(depth, np.where(covered, np.max(layers, axis=0), np.nan), atol=1e-6)


def test_batches_change_nothing(monkeypatch):
    points = np.random.default_rng(0).uniform(0, 30, (60, 3))
    triangles = np.arange(60).reshape(-1, 3)
    whole = raster.nearest(points, triangles, (30, 30))
    monkeypatch.setattr(raster, "TRIANGLES_AT_ONCE", 7)
    monkeypatch.setattr(raster, "PIXELS_AT_ONCE", 11)
    np.testing.assert_array_equal(raster.nearest(points, triangles, (30, 30)), whole)
