import numpy as np
import pytest
import shapely
from hypothesis import example, given
from hypothesis import strategies as st
from shapely import affinity

from buildings.use.indicators import INDICATORS, shape_indicators
from buildings.use.walls import Walls

L_SHAPE = shapely.Polygon([(0, 0), (30, 0), (30, 10), (10, 10), (10, 15), (0, 15)])


def indicators(outline):
    outlines = np.array([outline])
    columns = shape_indicators(outlines, Walls.of(outlines))
    return {name: columns[name][0] for name in INDICATORS}


def test_the_thirteen_of_an_l_shape():
    assert indicators(L_SHAPE) == pytest.approx(
        {
            "area": 350,
            "perimeter": 90,
            "rectangularity": 350 / 450,
            "mean_side": 15,
            "longest_side": 30,
            "shortest_side": 5,
            "outlier": 2,
            "compactness": 4 * np.pi * 350 / 90**2,
            "convexity": 350 / 400,
            "elongation": 2,
            "right_angles": 1,
            "orientation": 0,
            "granularity": 6 / 90,
        }
    )


@given(st.floats(1, 179), st.floats(0.5, 40), st.integers(0, 5), st.booleans())
@example(2.0, 2.5, 3, True)
def test_only_orientation_depends_on_how_it_was_drawn(degrees, step, start, clockwise):
    corners = shapely.get_coordinates(shapely.segmentize(L_SHAPE, step))[:-1]
    drawn = shapely.Polygon(np.roll(corners, start, axis=0)[:: -1 if clockwise else 1])
    moved = affinity.translate(affinity.rotate(drawn, degrees), 4e4, -7e4)
    assert indicators(moved) == pytest.approx(indicators(L_SHAPE) | {"orientation": degrees})


def test_sides_come_from_the_largest_part_and_area_from_all():
    measured = indicators(shapely.MultiPolygon([shapely.box(-9, 0, -7, 2), L_SHAPE]))
    assert (measured["area"], measured["shortest_side"]) == (354, 5)
