import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from shapely import affinity, box

from imagery.detection.overlaps import separate


def test_the_less_confident_gives_way():
    polygons = np.array(
        [box(0, 0, 10, 10), box(8, 0, 20, 10), box(12, 2, 14, 4), box(20, 0, 30, 9)]
    )
    first, second, inside, touching = separate(polygons, np.array([0.5, 0.9, 0.6, 0.1]))
    assert first.equals(box(0, 0, 8, 10))
    assert second is polygons[1]
    assert inside.is_empty
    assert touching.equals(polygons[3])


def test_a_polygon_cut_in_two_keeps_its_larger_part():
    polygons = np.array([box(0, 0, 20, 5), box(5, -5, 8, 10)])
    assert separate(polygons, np.array([0.5, 0.9]))[0].equals(box(8, 0, 20, 5))


def test_nothing_gives_nothing():
    assert len(separate(np.array([], object), np.array([]))) == 0


@given(seed=st.integers(0, 2**32))
def test_no_overlap_remains_whatever_the_order(seed):
    rng = np.random.default_rng(seed)
    corners, sizes = rng.uniform(0, 50, (30, 2)) + np.array([5e5, 5e6]), rng.uniform(2, 15, (30, 2))
    boxes = box(*corners.T, *(corners + sizes).T)
    polygons = np.array([affinity.rotate(each, rng.uniform(0, 90)) for each in boxes])
    confidences = rng.uniform(size=30).round(1)

    left = separate(polygons, confidences)
    assert (shapely.get_type_id(left) == shapely.GeometryType.POLYGON).all()
    assert shapely.is_valid(left).all()
    assert shapely.area(left).sum() == pytest.approx(shapely.union_all(left).area)
    assert shapely.area(shapely.difference(left, polygons)).max() < 1e-6
    order = rng.permutation(30)
    assert shapely.equals_identical(
        separate(polygons[order], confidences[order]), left[order]
    ).all()
