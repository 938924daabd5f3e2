import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from pyproj import CRS

from buildings.models import Layer
from buildings.ogc.systems import EPSG, systems_of
from core.crs import WGS84, reproject

HELMERT = "446.448,-125.157,542.06,0.15,0.247,0.842,-20.489"
BOUND = CRS(27700).to_wkt("WKT1_GDAL").replace('"7001"]]', f'"7001"]],TOWGS84[{HELMERT}]', 1)


def own_of(wkt):
    return next((each for each in systems_of(Layer(crs=wkt)).values() if each.is_own), None)


@pytest.mark.parametrize(
    ("wkt", "code", "north_first"),
    [
        (CRS(2180).to_wkt(), 2180, True),
        (CRS(2180).to_wkt("WKT1_ESRI"), 2180, True),
        (CRS(31467).to_wkt("WKT1_GDAL"), 31467, True),
        (CRS(4258).to_wkt("WKT1_ESRI"), 4258, True),
        (CRS(2263).to_wkt("WKT1_ESRI"), 2263, False),
        (CRS(7415).to_wkt(), 28992, False),
        (BOUND, 27700, False),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_layer_has_its_code_however_its_file_spelt_the_system(wkt, code, north_first):
    own = own_of(wkt)
    assert own.uri == EPSG.format(code)
    (point,) = own.written(shapely.points([(1, 2, 3)]))
    assert point.coords[0] == ((2, 1) if north_first else (1, 2))


@pytest.mark.parametrize(
    "text", ["EPSG:4326", "OGC:CRS84", "+proj=tmerc +lon_0=24.3 +x_0=500000 +datum=WGS84"]
)
def test_wgs_84_and_a_system_with_no_code_add_nothing(text):
    assert own_of(CRS(text).to_wkt()) is None


@given(st.tuples(*[st.floats(-200_000, 200_000)] * 4))
def test_a_box_keeps_its_sides_in_degrees(offsets):
    corners = np.sort(np.reshape(offsets, (2, 2)), axis=0) + np.array([400_000, 7_000_000])
    ground = own_of(CRS(3067).to_wkt()).ground(corners.ravel().tolist(), (15, 58, 35, 68))
    (back,) = reproject(np.array([shapely.segmentize(ground, 0.002)]), WGS84, CRS(3067))
    assert back.bounds == pytest.approx(corners.ravel(), abs=1)
