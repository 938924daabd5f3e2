from types import SimpleNamespace

import pytest

from buildings.districts.residents import Assumed, Basis, Group, Rate, floor_areas, rates


def total(population, covered=1.0, complete=None):
    return SimpleNamespace(population=population, covered=covered, complete=complete)


def rate_beside_a_whole_district(floor_m2, edge):
    """The other district has 80 m² a person."""
    return rates({1: 160_000, 2: floor_m2}, {1: total(2000), 2: edge}, None)[2]


@pytest.mark.parametrize(
    ("floor_m2", "edge", "m2_per_person", "basis"),
    [
        (20_000, total(1000, covered=0.3), 80, Basis.PART_OF_DISTRICT),
        (70_000, total(1000, covered=0.3), 70, Basis.DISTRICT_TOTAL),  # The rest is mountain.
        (20_000, total(1000, covered=1.0), 20, Basis.DISTRICT_TOTAL),  # It is crowded.
        (20_000, total(1000, covered=0.3, complete=True), 20, Basis.DISTRICT_TOTAL),
        (70_000, total(1000, covered=1.0, complete=False), 80, Basis.PART_OF_DISTRICT),
        (90_000, total(1000, covered=1.0, complete=False), 90, Basis.DISTRICT_TOTAL),
    ],
)
def test_a_total_is_spread_unless_the_layer_lacks_homes(floor_m2, edge, m2_per_person, basis):
    expected = Rate(pytest.approx(1 / m2_per_person), basis)
    assert rate_beside_a_whole_district(floor_m2, edge) == expected


def test_a_hamlet_is_no_yardstick_for_other_districts():
    found = rates({1: 9000, 2: 40_000}, {1: total(10), 2: total(1000, covered=0.5)}, None)
    assert found[2].basis == Basis.DISTRICT_TOTAL
    assert found.area_per_person == Assumed(50, "usual")


@pytest.mark.parametrize(("chosen", "expected"), [(None, (80, "measured")), (30, (30, "set"))])
def test_where_there_is_no_total_people_live_as_in_the_whole_districts(chosen, expected):
    found = rates({1: 160_000, 2: 500}, {1: total(2000), 2: total(None)}, chosen)
    assert found.area_per_person == Assumed(*expected)
    assert found[2] == found[None] == Rate(1 / expected[0], Basis.AREA_PER_PERSON)


def test_missing_floors_are_the_median_of_the_type_if_enough_are_recorded():
    def homes(use_type, floors, count):
        return Group(None, "residential", use_type, floors, 100 * count, count)

    groups = [homes("house", 1, 15), homes("house", 3, 5), homes("house", None, 7)]
    groups += [homes("apartments", 30, 2), homes("apartments", None, 1)]
    found = floor_areas(groups, {"house": None, "apartments": None})
    assert found.assumed == {"house": Assumed(1, "measured"), "apartments": Assumed(4, "usual")}
    assert [found.lived_in_m2(group) for group in groups] == [1500, 1500, 700, 6000, 400]
    assert floor_areas(groups, {"house": 1.5, "apartments": None}).lived_in_m2(groups[2]) == 1050
