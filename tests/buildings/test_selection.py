import pytest
import shapely
from pyproj import CRS

from core.crs import WGS84, reproject
from tests import town


def ids(api, layer, **query):
    return [row["source_id"] for row in api.get(f"{layer}buildings/", query).data["results"]]


def test_search_finds_ids_names_and_addresses_however_they_are_typed(api, register):
    expected = {
        "003": ["003"],
        "cafe oljy": ["001"],
        "ÖLJY": ["001"],
        "12 alku": ["002"],
        "loppu 2": ["004"],
        "<b>Depot": ["002"],
        "%": [],
        "_": [],
        "'; --": [],
    }
    assert {text: ids(api, register, search=text) for text in expected} == expected


def test_a_hidden_class_keeps_its_count_while_the_other_legends_narrow(api, register):
    summary = api.get(f"{register}summary/", {"shape": ["O"]}).data
    assert summary["total"] == 2
    assert {shape: n for shape, n in summary["shape"].items() if n} == {
        "O": 2,
        "I": 1,
        "L": 1,
        "U": 1,
    }
    assert summary["use"] == {"residential": 1, "non_residential": 1}
    assert ids(api, register, shape=["O", "I"], use=["non_residential"]) == ["002", "005"]


def test_an_area_takes_what_it_touches_even_if_it_is_drawn_crossing_itself(api, register):
    corners = [(-5, -5), (70, 15), (70, -5), (-5, 15)]
    bow_tie = shapely.Polygon([(town.EAST + x, town.NORTH + y) for x, y in corners])
    area = reproject(shapely.get_parts(bow_tie), CRS(town.CRS), WGS84)[0]
    assert ids(api, register, area=area.wkt) == ["001", "002"]


@pytest.mark.parametrize(
    "query",
    [
        {"use": "castle"},
        {"search": "a\0b"},
        {"area": "POINT (1 2)"},
        {"area": "POLYGON ((0 0, 1 1"},
        {"area": "CURVEPOLYGON ((0 0, 1 0, 1 1, 0 0))"},
        {"area": "POLYGON ((0 0, 385900 0, 1 1, 0 0))"},
    ],
)
def test_a_bad_filter_is_refused(api, register, query):
    assert list(api.get(f"{register}summary/", query).data) == list(query)
