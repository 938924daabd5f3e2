import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from buildings.districts.geography import CELL_DEGREES, covered_shares, locate

# On a coarse grid, so that many points fall on borders and many districts overlap.
places = st.tuples(st.integers(0, 6), st.integers(0, 6))
sides = st.integers(1, 4)
boxes = st.builds(lambda at, w, h: shapely.box(*at, at[0] + w, at[1] + h), places, sides, sides)


@given(st.lists(places, min_size=1), st.lists(boxes, max_size=6))
def test_a_point_goes_to_the_first_of_the_smallest_districts_there(coordinates, districts):
    points = shapely.points(coordinates)
    for point, found in zip(points, locate(points, np.array(districts, object)), strict=True):
        there = [index for index, district in enumerate(districts) if district.intersects(point)]
        assert found == min(there, key=lambda index: districts[index].area, default=len(districts))


def test_cover_spans_a_park_but_neither_the_next_town_nor_a_district_within():
    grid = np.mgrid[0:50, 0:50].reshape(2, -1).T
    built = grid[(abs(grid - 12) > 4).any(axis=1)]
    districts = shapely.box(
        *CELL_DEGREES
        * np.array(
            [(5, 5, 20, 20), (30, 0, 70, 20), (60, 30, 70, 40), (0, 30, 20, 40), (0, 30, 5, 40)]
        ).T
    )
    shares = covered_shares(districts, shapely.points(built * CELL_DEGREES))
    assert shares == pytest.approx([1, 0.5, 0, 0.75, 1], abs=0.01)


def test_a_layer_with_no_building_covers_nothing():
    assert covered_shares(np.array([shapely.box(0, 0, 1, 1)]), np.array([], object)) == [0]
