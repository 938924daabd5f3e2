import pytest
import shapely
from pyproj import CRS
from shapely.affinity import translate

from core.models import Job
from imagery.models import Collection
from imagery.review import undoing
from imagery.training.reviewed import decisions_on
from tests import town
from tests.imagery import blocks
from tests.imagery.handover.conftest import case_in, compared, layer, on_globe, plot  # noqa: F401

pytestmark = pytest.mark.usefixtures("layer")
# ruff: noqa: F811

OFFSET = (2, -1)
NEW, DRAWN, CAR, LARGER = plot(0, 40), plot(0, 40, 12), plot(30, 40), plot(0, 0, 15)
VISIT, OPEN = plot(60, 40), plot(90, 40)
HOME, DEPOT, GONE, STANDS, _ = town.geometry()


def flight(date):
    return Collection.objects.create(date=date, job=Job.objects.create(title="Read"))


def same(outlines, *expected):
    expected = [translate(each, *OFFSET) for each in expected]
    return len(outlines) == len(expected) and all(
        shapely.hausdorff_distance(outlines, each).min() < 0.01 for each in expected
    )


@pytest.fixture
def spring(compared, case_in):
    comparison = compared(flight("2024-05-31"))
    case_in(comparison, "new", None, NEW, OFFSET, outline=on_globe(DRAWN)[0])
    case_in(comparison, "modified", "001", LARGER, OFFSET, effect="survey")
    case_in(comparison, "demolished", "003", None, OFFSET, effect="survey")
    case_in(comparison, "new", None, CAR, OFFSET, verdict="rejected")
    case_in(comparison, "demolished", "004", None, OFFSET, verdict="rejected")
    case_in(comparison, "ambiguous", "002", plot(60, 0), OFFSET, effect="survey")
    case_in(comparison, "new", None, VISIT, OFFSET, verdict="visit")
    case_in(comparison, "new", None, OPEN, OFFSET)
    return comparison


def labels(collection, comparison):
    return decisions_on(collection, comparison.register, CRS(town.CRS))


def test_decisions_are_buildings_ground_or_doubt_where_the_imagery_shows_them(spring):
    decided = labels(spring.collection, spring)
    assert same(decided.roofs, DRAWN, LARGER, STANDS)
    assert same(decided.places, DRAWN, LARGER, GONE, CAR, STANDS)
    assert same(decided.unsure, DEPOT, VISIT)


def test_a_decision_holds_only_for_its_own_imagery(spring):
    for date in ("2020-05-01", None):
        earlier = labels(flight(date), spring)
        assert not earlier.places.size
        assert same(earlier.unsure, DRAWN, LARGER, GONE, DEPOT)
    later = labels(flight("2026-05-01"), spring)
    assert (later.places.size, later.unsure.size) == (0, 0)


def test_the_latest_decision_counts_and_an_undone_one_does_not(spring, compared, case_in):
    again = compared(spring.collection)
    case = case_in(again, "new", None, CAR, OFFSET, verdict="accepted")
    decided = labels(spring.collection, spring)
    assert (len(decided.places), same(decided.roofs, DRAWN, LARGER, STANDS, CAR)) == (5, True)
    undoing.undo(case.decision.batch, None)
    assert same(labels(spring.collection, spring).roofs, DRAWN, LARGER, STANDS)


def test_a_set_says_how_many_decisions_it_used(
    api, finish, collect, orthophoto, layer, compared, case_in
):
    collection = Collection.objects.get(pk=collect(orthophoto).split("/")[-2])
    comparison = compared(collection)
    for outline in blocks.OUTLINES[:18]:
        case_in(comparison, "new", None, outline, verdict="accepted")
    order = {"collection": collection.pk, "layer": layer.pk, "train": None}
    finish(response := api.post("/api/training-sets/", order))
    stored = api.get(f"/api/training-sets/{response.data['id']}/").data
    assert (stored["job"]["state"], stored["decided_cases"]) == ("succeeded", 18)
