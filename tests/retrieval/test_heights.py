import pytest

from retrieval.heights import height_of


@pytest.mark.parametrize(
    ("attributes", "floors", "metres", "basis"),
    [
        ({"height": "12.5"}, 9, 12.5, "height"),
        ({"height": "12,5 m"}, None, 12.5, "height"),
        ({"height": "20;25"}, None, 20, "height"),
        ({"height": "40 ft"}, None, 12.192, "height"),
        ({"height": "33'6\""}, None, 10.2108, "height"),
        ({"HEIGHT_FT": 100}, None, 30.48, "HEIGHT_FT"),
        ({"measuredHeight": 17.25}, None, 17.25, "measuredHeight"),
        ({"HAUTEUR": 8.0, "NB_ETAGES": 5}, None, 8, "HAUTEUR"),
        ({"height": -9999, "Storeys": 3}, None, 9, "levels"),
        ({"height": "tall", "building:levels": "2,5"}, None, 7.5, "levels"),
        ({"height": "12 yards", "roof:height": "4", "min_height": "3"}, 5, 15, "levels"),
        ({"ground_height": 140, "height": 0, "floors": 999}, 0, 6, "default"),
    ],
)
def test_a_height_says_what_it_rests_on(attributes, floors, metres, basis):
    height = height_of(attributes, floors)
    assert height.metres == pytest.approx(metres)
    assert basis in height.basis
