import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from pyproj import CRS, Geod

from core.crs import WGS84, metric_zones, parse_crs, reproject
from core.errors import EavesError

places = st.tuples(st.floats(-179.99, 179.99), st.floats(-80, 80))


@given(st.lists(places, min_size=1, max_size=5))
def test_an_area_anywhere_on_earth_is_measured_to_half_a_percent(corners):
    boxes = np.array([shapely.box(x, y, x + 0.001, y + 0.001) for x, y in corners])
    measured = np.zeros(len(boxes))
    for rows, crs in metric_zones(boxes):
        measured[rows] += shapely.area(reproject(boxes[rows], WGS84, crs))
    true = [Geod(ellps="WGS84").geometry_area_perimeter(box)[0] for box in boxes]
    assert measured == pytest.approx(true, rel=0.005)


def test_a_town_astride_the_date_line_is_one_zone():
    assert len(list(metric_zones(shapely.points([[179.99, -16.8], [-179.99, -16.8]])))) == 1


def test_a_northing_first_grid_still_takes_x_first_and_keeps_heights():
    warsaw = reproject(np.array([shapely.Point(637_000, 487_000, 110)]), CRS(2180), WGS84)[0]
    assert (warsaw.x, warsaw.y, warsaw.z) == pytest.approx((21.0, 52.23, 110), abs=0.02)


@pytest.mark.parametrize("text", ["EPSG:27700", "epsg:27700", " 27700 "])
def test_a_crs_is_read_as_people_type_it(text):
    assert parse_crs(text).to_epsg() == 27700


@pytest.mark.parametrize(
    "text", ["", "EPSG:0", "EPSG:5703", "32600", "IAU_2015:49900", "somewhere"]
)
def test_what_is_no_map_crs_is_refused(text):
    with pytest.raises(EavesError, match="not a known"):
        parse_crs(text)
