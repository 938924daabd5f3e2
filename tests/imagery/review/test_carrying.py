import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from shapely.affinity import translate

from imagery.review import recurrence
from imagery.review.models import Decision
from tests.imagery.review import street

ALL_REJECTED = dict.fromkeys(("new", "demolished", "modified"), "rejected")
SIDES_M = st.floats(4, 60)


@pytest.fixture
def states(cases_of):
    return lambda comparison: {kind: case["state"] for kind, case in cases_of(comparison).items()}


@pytest.fixture
def rejected(api, comparison):
    return api.post(f"{comparison}decide/", {"verdict": "rejected", "selection": {}}).data


def test_a_rejection_holds_for_another_flight_and_outlives_its_comparison(
    api, comparison, rejected, compare, states
):
    assert api.delete(comparison).status_code == 204
    assert api.get("/api/comparisons/").data["count"] == 0
    rougher = translate(street.NEW_HOUSE.buffer(0.8), 1, 0.5)
    later = compare(street.roofs(new=[rougher], offset_m=(-2, 1)))
    assert states(later) == ALL_REJECTED
    assert api.post(f"{later}next/").data == []
    assert api.get(later).data["findings"]["carried"] == Decision.objects.count() == 3

    api.patch(comparison, {"deleted": False})
    assert states(comparison) == ALL_REJECTED
    api.post(f"/api/batches/{rejected['id']}/undo/")
    assert {*states(later).values(), *states(comparison).values()} == {"open"}


def test_a_rejected_case_comes_back_when_the_ground_changes(rejected, compare, states):
    doubled = street.beside(20, 0, -16, 28, 10)
    wings = street.WING | street.beside(street.EXTENDED, 0, 12, 18, 8)
    later = compare(street.roofs(new=[doubled], wing=wings))
    assert states(later) == {"new": "open", "modified": "open", "demolished": "rejected"}


def test_a_roof_that_is_seen_and_then_gone_again_is_news(rejected, compare, states):
    assert "demolished" not in states(compare(street.roofs(gone=[])))
    assert states(compare()) == ALL_REJECTED | {"demolished": "open"}


def test_a_flag_for_survey_is_not_asked_about_again(cases, decide, compare, states):
    for case in cases.values():
        decide(case, "accepted")
    assert states(compare()) == {"modified": "accepted"}


def test_site_visits_stay_due_and_are_answered_once(
    comparison, cases, decide, compare, cases_of, states
):
    for case in cases.values():
        decide(case, "visit", note="Go and see")
    later = cases_of(compare(street.roofs(gone=[], new=[street.beside(20, 0, -16, 28, 10)])))
    assert {kind: case["origin"] for kind, case in later.items()} == {
        "new": "found",
        "modified": "found",
        "demolished": "carried",
    }
    assert {case["decision"]["note"] for case in later.values()} == {"Go and see"}
    decide(later["demolished"], "rejected", replaces=later["demolished"]["decision"]["id"])
    assert states(comparison) == {"new": "visit", "modified": "visit", "demolished": "rejected"}
    decide(cases["demolished"], "accepted", 409, replaces=later["demolished"]["decision"]["id"])


def holds(judged, found, rise_m=np.nan):
    sides = (recurrence.disputed(np.array([None]), np.array([each])) for each in (judged, found))
    return recurrence.is_unchanged(*sides, np.array([rise_m]))[0]


@given(SIDES_M, SIDES_M, st.floats(-1.3, 1.3), st.floats(-1.3, 1.3))
def test_drift_is_no_change_but_growth_and_height_are(width, depth, east, north):
    judged = shapely.box(0, 0, width, depth)
    drifted = translate(judged, east, north)
    assert holds(judged, drifted)
    assert holds(judged, drifted, rise_m=1)
    assert not holds(judged, drifted, rise_m=3)
    assert not holds(judged, shapely.box(0, 0, 2 * width + 4, depth))


def test_a_house_on_a_rejected_car_park_is_news():
    assert not holds(shapely.box(0, 0, 50, 40), shapely.box(10, 10, 22, 20))
