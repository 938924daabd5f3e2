from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from threading import Barrier

import pytest
import shapely
from django.db import connection
from django.db.models import F
from shapely.affinity import translate

from buildings.models import Building
from imagery.review import api as views
from imagery.review.models import Case, Decision
from tests.imagery.review import street

EXTENDED = street.HOUSES[street.EXTENDED] | street.WING


def state_of(layer):
    return set(layer.buildings.values_list("id", "source_geometry", "flagged"))


def building(case):
    return Building.with_retired.get(pk=case["decision"]["building"])


def undo(api, batch, status=200, **order):
    response = api.post(f"/api/batches/{batch['id']}/undo/", order)
    assert response.status_code == status, response.data
    return response.json()


def at_once(*calls):
    """Run each in a transaction of its own, and give the responses."""
    together = Barrier(len(calls))

    def run(call):
        try:
            together.wait()
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


def test_by_default_a_roof_replaces_no_outline_and_all_can_be_undone(
    api, layer, cases, decide, reread
):
    before = state_of(layer)
    batches = [decide(case, "accepted", note="Seen") for case in cases.values()]
    new, gone, extended = (building(reread(cases[k])) for k in ("new", "demolished", "modified"))
    assert street.in_metres(new.geometry).hausdorff_distance(street.NEW_HOUSE) < 0.2
    assert gone.retired == "demolished"
    assert (extended.flagged, extended.area_m2) == (True, pytest.approx(18 * 12, abs=1))
    assert street.in_metres(extended.proposed_outline).hausdorff_distance(EXTENDED) < 0.5
    assert {change.note for change in layer.changes.all()} == {"Seen"}
    assert "Undo that" in str(
        decide(cases["new"], "rejected", 400, replaces=reread(cases["new"])["decision"]["id"])
    )

    for batch in batches:
        assert undo(api, batch)["count"] == 1
    assert state_of(layer) == before
    again = reread(cases["new"])
    assert (again["state"], again["decision"], again["outdated"]) == ("open", None, "")
    assert again["history"][0]["undone_by"] == "admin"
    assert "already" in undo(api, batches[0], 400)["detail"]


def test_the_reviewer_chooses_what_accepting_does(cases, decide, reread):
    assert "Give one of" in str(decide(cases["demolished"], "accepted", 400, effect="create"))
    decide(cases["new"], "rejected", 400, effect="create")
    for kind, effect in (("new", "survey"), ("demolished", "wrong_entry"), ("modified", "reshape")):
        decide(cases[kind], "accepted", effect=effect)
    assert building(reread(cases["new"])).flagged
    assert building(reread(cases["demolished"])).retired == "wrong_entry"
    assert building(reread(cases["modified"])).area_m2 == pytest.approx(EXTENDED.area, rel=0.05)


def test_a_drawn_outline_is_checked_and_goes_in_exactly(cases, decide, reread):
    x, y = street.HOUSES[street.EXTENDED].bounds[:2]
    bow_tie = shapely.Polygon([(x, y), (x + 9, y + 9), (x + 9, y), (x, y + 9)])
    for outline, cause in [
        (street.geojson(bow_tie), "crosses itself"),
        (street.geojson(shapely.box(x, y, x + 0.5, y + 0.5)), "must enclose"),
        (street.geojson(translate(EXTENDED, 500)), "far from this case"),
        (street.geojson(shapely.Point(x, y)), "Polygon"),
        (shapely.geometry.mapping(EXTENDED), "degrees"),
        ({"type": "Polygon", "coordinates": [[[25, 60], [25.1, 60]]]}, "Polygon"),
        ("POLYGON", "Polygon"),
    ]:
        assert cause in str(decide(cases["modified"], "accepted", 400, outline=outline))
    decide(cases["modified"], "accepted", outline=street.geojson(EXTENDED))
    decided = reread(cases["modified"])
    assert decided["decision"]["effect"] == "reshape"
    assert decided["current"] == decided["decision"]["outline"] == street.geojson(EXTENDED)


def test_a_missed_building_can_be_drawn_but_not_twice(api, layer, comparison, decide, reread):
    def draw(walls):
        roof = street.geojson(translate(walls, *street.OFFSET_M))
        return api.post(f"{comparison}cases/", {"outline": roof})

    shed = street.beside(3, 0, -15, 5, 5)
    first, second = draw(shed).json(), draw(shed).json()
    assert layer.buildings.count() == 36
    both = {"verdict": "accepted", "selection": {"id": [first["id"], second["id"]]}}
    assert api.post(f"{comparison}decide/count/", both).data == {"count": 1, "skipped": 1}
    decide(first, "accepted")
    assert street.in_metres(building(reread(first)).geometry).hausdorff_distance(shed) < 0.2
    decide(second, "accepted")
    assert layer.buildings.count() == 37
    assert "H3" in draw(street.HOUSES[3]).data["outdated"]
    assert draw(translate(shed, 90_000)).status_code == 400


def test_a_site_visit_is_decided_later_and_undo_goes_back_a_step(api, cases, decide, reread):
    case = cases["demolished"]
    visit = decide(case, "visit", note="Under a tree")
    assert "admin has already marked" in decide(case, "accepted", 409)["detail"]
    acceptance = decide(case, "accepted", replaces=reread(case)["decision"]["id"])
    undo(api, visit, 400)
    undo(api, acceptance)
    again = reread(case)
    assert (again["state"], again["decision"]["note"]) == ("visit", "Under a tree")


def test_a_revert_from_the_history_reopens_only_that_case(api, comparison, cases, cases_of, reread):
    api.post(f"{comparison}decide/", {"verdict": "accepted", "selection": {}})
    decision = reread(cases["new"])["decision"]
    api.post(f"/api/changes/{decision['change']}/undo/", {"buildings": [decision["building"]]})
    assert cases_of(comparison, state="open").keys() == {"new"}
    assert undo(api, {"id": decision["batch"]})["count"] == 2


@pytest.mark.parametrize("limit", [500, 1])
def test_a_selection_is_counted_decided_and_undone(
    api, layer, comparison, cases, cases_of, decide, work, monkeypatch, limit
):
    monkeypatch.setattr(views, "MAX_CASES_WITHOUT_JOB", limit)
    before = state_of(layer)
    decide(cases["modified"], "visit")
    order = {"verdict": "accepted", "selection": {}}
    assert api.post(f"{comparison}decide/count/", order).data == {"count": 2, "skipped": 0}
    unfit = order | {"effect": "wrong_entry"}
    assert api.post(f"{comparison}decide/count/", unfit).data == {"count": 1, "skipped": 1}
    assert api.post(f"{comparison}decide/", order | {"selection": {"kind": 1}}).status_code == 400

    def outcome(response, status):
        assert response.status_code == (202 if limit == 1 else status), response.data
        work()
        job = limit == 1 and api.get(f"/api/jobs/{response.data['id']}/").data
        return (job["result"] or job["error"]) if job else response.json()

    assert "not 3" in str(outcome(api.post(f"{comparison}decide/", order | {"expected": 3}), 409))
    batch = outcome(api.post(f"{comparison}decide/", order | {"expected": 2}), 201)
    assert cases_of(comparison, state="accepted").keys() == {"new", "demolished"}
    assert layer.changes.get().building_count == 2
    assert outcome(api.post(f"/api/batches/{batch['id']}/undo/"), 200)["count"] == 2
    assert state_of(layer) == before


def test_one_case_of_a_batch_can_be_undone(api, comparison, cases, cases_of):
    batch = api.post(f"{comparison}decide/", {"verdict": "rejected", "selection": {}}).data
    undo(api, batch, case=cases["new"]["id"])
    assert cases_of(comparison, state="open").keys() == {"new"}


def test_a_case_whose_building_has_changed_is_not_applied_blindly(
    api, compare, cases, cases_of, decide, reread
):
    other = compare()
    later = cases_of(other)
    first = decide(cases["modified"], "accepted", effect="reshape")
    decide(cases["demolished"], "accepted")
    assert "reshaped since" in decide(later["modified"], "accepted", 409)["detail"]
    assert reread(later["demolished"])["effects"] == ["nothing"]
    everything = {"verdict": "accepted", "selection": {}}
    assert api.post(f"{other}decide/count/", everything).data == {"count": 2, "skipped": 1}

    wider = street.geojson(EXTENDED.buffer(1, join_style="mitre"))
    decide(later["modified"], "accepted", outline=wider, despite_change=True)
    assert "changed again" in undo(api, first, 400)["detail"]
    assert reread(cases["modified"])["state"] == "accepted"


def test_a_building_found_twice_is_made_once(api, layer, compare, cases, cases_of, decide, reread):
    twin = cases_of(compare(street.roofs(offset_m=(-1, 2))))["new"]
    first = decide(cases["new"], "accepted")
    decide(twin, "accepted", 409, effect="create")
    decide(twin, "accepted")
    assert building(reread(twin)) == building(reread(cases["new"]))
    assert layer.buildings.count() == 37
    undo(api, first)
    assert (reread(twin)["state"], reread(twin)["effects"][0]) == ("open", "create")


def test_reviewers_are_offered_different_cases_until_a_hold_runs_out(
    api, colleague, comparison, cases
):
    def offered(client, **order):
        return [case["id"] for case in client.post(f"{comparison}next/", order).data]

    ids = [case["id"] for case in cases.values()]
    assert offered(api, limit=2) == offered(api, limit=2) == ids[:2]
    assert offered(colleague) == ids[2:]
    assert offered(api, limit=2, skip=ids[:1]) == ids[1:2]
    assert offered(colleague) == [ids[0], ids[2]]
    assert api.get(f"/api/cases/{ids[0]}/").data["held_by"] == "maija"
    Case.objects.update(held_until=F("held_until") - timedelta(hours=1))
    assert offered(api) == ids


@pytest.mark.django_db(transaction=True)
def test_two_reviewers_at_once_never_overwrite_each_other(
    api, colleague, layer, compare, comparison, cases, cases_of
):
    def post(client, address, **order):
        return lambda: client.post(address, order)

    offers = at_once(*(post(each, f"{comparison}next/", limit=1) for each in (api, colleague)))
    assert len({offer.data[0]["id"] for offer in offers}) == 2

    gone = f"/api/cases/{cases['demolished']['id']}/decide/"
    answers = at_once(
        post(api, gone, verdict="accepted"), post(colleague, gone, verdict="rejected")
    )
    assert sorted(answer.status_code for answer in answers) == [201, 409]
    is_accepted = Decision.objects.get().verdict == "accepted"
    assert is_accepted == (answers[0].status_code == 201)
    assert layer.buildings.count() == 36 - is_accepted

    twins = zip((api, colleague), (cases["new"], cases_of(compare())["new"]), strict=True)
    at_once(*(post(who, f"/api/cases/{c['id']}/decide/", verdict="accepted") for who, c in twins))
    effects = Decision.objects.filter(case__change="new").values_list("effect", flat=True)
    assert sorted(effects) == ["create", "nothing"]
    assert layer.buildings.count() == 37 - is_accepted
