import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from imagery.changes.comparison import Tolerances, compare
from imagery.changes.ground import ground_searched
from imagery.detection.offsets import moved

X, Y = np.mgrid[0:300:30, 0:150:30].reshape(2, -1)
WIDTH, DEPTH = np.random.default_rng(0).uniform(8, 14, (2, len(X)))
HOUSES = shapely.box(X, Y, X + WIDTH, Y + DEPTH)
TERRACE = shapely.box(np.arange(0, 30, 6), -30, np.arange(6, 36, 6), -20)


def changes(footprints, roofs, observed=None, confidences=None, **options):
    confidences = np.ones(len(roofs)) if confidences is None else confidences
    return compare(footprints, np.array(roofs), confidences, observed, Tolerances(), **options)


def flagged(cases):
    return {at: change for at, change in enumerate(cases.change) if change != "unchanged"}


@given(st.floats(0, 3), st.floats(0, 7), st.sampled_from([0, 0.1, 0.5, 0.8]))
def test_changes_are_found_under_any_offset_and_overhang(metres, angle, overhang):
    step = metres * np.array([np.cos(angle), np.sin(angle)])
    truth = HOUSES.copy()
    truth[7] = truth[7] | shapely.box(X[7] + 1, Y[7] - 5, X[7] + 6, Y[7])
    roofs = shapely.buffer(np.delete(truth, 3), overhang, join_style="mitre")
    cases = changes(moved(HOUSES[:-1], np.tile(-step, (49, 1))), roofs)
    assert flagged(cases) == {3: "demolished", 7: "modified", 49: "new"}
    assert cases.gained_m2[7] == pytest.approx(25, abs=3)
    assert cases.offset_m[0] == pytest.approx(step, abs=0.4)


def test_a_terrace_under_one_roof_and_a_hall_in_pieces_are_unchanged():
    block = shapely.union_all(TERRACE)
    assert not flagged(changes(np.r_[HOUSES, TERRACE], [*HOUSES, block]))
    assert not flagged(changes(np.r_[HOUSES, [block]], [*HOUSES, *TERRACE]))


def test_within_a_terrace_only_the_house_that_changed_is_flagged():
    extended = shapely.union_all(TERRACE[:4]) | shapely.box(7, -35, 11, -30)
    cases = changes(np.r_[HOUSES, TERRACE], [*HOUSES, extended])
    assert flagged(cases) == {51: "modified", 54: "demolished"}


def test_nothing_is_demolished_where_a_roof_shows_weakly_or_no_ground_shows():
    observed = shapely.box(-10, -10, 265, 200)
    cases = changes(HOUSES, HOUSES[3:45], observed, evidence=lambda _: np.array([0, 0.8, np.nan]))
    assert flagged(cases) == {0: "demolished"} | dict.fromkeys([2, *range(45, 50)], "not_observed")


def test_an_unsure_roof_is_no_new_building():
    confidences = np.r_[np.full(48, 0.9), 0.95, 0.65]
    assert changes(HOUSES[:48], HOUSES, confidences=confidences).new_roofs.tolist() == [48]


def test_a_building_that_is_left_out_is_not_observed_and_hides_no_roof():
    left_out = np.isin(np.arange(50), [1, 5])
    cases = changes(HOUSES, np.delete(HOUSES, 1), left_out=left_out)
    assert flagged(cases) == {1: "not_observed", 5: "not_observed", 50: "new"}


def test_without_imagery_the_roofs_say_how_far_the_flight_went():
    assert ground_searched(HOUSES, HOUSES[1:]) is None
    ground = ground_searched(HOUSES, HOUSES[:25])
    assert shapely.contains(ground, HOUSES).tolist() == [True] * 25 + [False] * 25


@pytest.mark.parametrize(("below", "above"), [(1, 1), (1, 5), (5, 1)])
def test_a_handful_of_buildings(below, above):
    cases = changes(HOUSES[:below], HOUSES[:above])
    assert len(flagged(cases)) == abs(below - above)
