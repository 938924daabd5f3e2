import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from core.errors import EavesError
from imagery.changes.finding import LeaveOut, find_changes
from imagery.changes.ground import ground_searched
from imagery.detection.offsets import moved
from tests.imagery.changes.towns import (
    HOUSES,
    TERRACE,
    X,
    Y,
    changes,
    flagged,
    in_degrees,
    in_metres,
    side,
)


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

    # The proposals lie where the register does, and no surveyed corner moves.
    extended, new = (in_metres(cases.proposed[case]) for case in (7, 49))
    wanted = moved(truth[[7, 49]], np.tile(-step, (2, 1)))
    assert shapely.hausdorff_distance([extended, new], wanted).max() < 0.6
    corners = shapely.points(shapely.get_coordinates(HOUSES[7]) - step)
    assert shapely.dwithin(corners, shapely.extract_unique_points(extended), 1e-6).all()
    assert extended.geom_type == "Polygon"
    assert sum(outline is not None for outline in cases.proposed) == 2


def test_a_terrace_under_one_roof_and_a_hall_in_pieces_are_unchanged():
    block = shapely.union_all(TERRACE)
    assert not flagged(changes(np.r_[HOUSES, TERRACE], [*HOUSES, block]))
    assert not flagged(changes(np.r_[HOUSES, [block]], [*HOUSES, *TERRACE]))


def test_within_a_terrace_only_the_house_that_changed_is_flagged():
    extended = shapely.union_all(TERRACE[:4]) | shapely.box(7, -35, 11, -30)
    cases = changes(np.r_[HOUSES, TERRACE], [*HOUSES, extended])
    assert flagged(cases) == {51: "modified", 54: "demolished"}
    assert cases.footprints_of(51).tolist() == [50, 51, 52, 53]
    assert (cases.roofs_of(51).tolist(), cases.roofs_of(54).tolist()) == ([50], [])
    assert cases.reason[51] == "The roof reaches 20 m² beyond the footprint."
    assert cases.confidence[54] > 0.8 > cases.confidence[50] == 0


def test_a_lost_wing_is_cut_off_with_no_sliver_left():
    winged = HOUSES[7] | shapely.box(X[7] + 1, Y[7] - 6, X[7] + 6, Y[7])
    cases = changes([*HOUSES[:7], winged, *HOUSES[8:]], moved(HOUSES, np.full((50, 2), 2.0)))
    assert flagged(cases) == {7: "modified"}
    assert cases.lost_m2[7] == pytest.approx(30, abs=1)
    assert in_metres(cases.proposed[7]).hausdorff_distance(HOUSES[7]) < 0.01


def test_a_roof_that_lies_askew_is_ambiguous_and_is_itself_proposed():
    hall, roof = shapely.box(0, -50, 20, -30), shapely.box(13, -50, 33, -30)
    cases = changes([*HOUSES, hall], [*HOUSES, roof])
    assert flagged(cases) == {50: "ambiguous"}
    assert in_metres(cases.proposed[50]).hausdorff_distance(roof) < 0.01


@given(st.integers(0, 2**16))
def test_proposals_are_valid_and_overlap_nothing(seed):
    random = np.random.default_rng(seed)
    x, y = np.c_[X, Y][:20].T + random.uniform(-12, 14, (2, 20))
    extra = shapely.buffer(shapely.points(x, y), random.uniform(2, 9, 20), quad_segs=2)
    cases = changes(HOUSES, [*HOUSES[5:], *extra])
    drawn = np.flatnonzero(np.isin(cases.change, ["new", "modified", "ambiguous"]))
    after = np.r_[HOUSES, np.full(len(cases) - 50, None)]
    after[drawn] = [in_metres(outline) for outline in cases.proposed[drawn]]
    assert shapely.is_valid(cases.proposed[drawn]).all()
    assert shapely.union_all(after).area == pytest.approx(shapely.area(after).sum(), abs=0.01)


def test_nothing_is_demolished_where_no_ground_was_searched():
    cases = changes(HOUSES, HOUSES[1:45], shapely.box(-10, -10, 265, 200))
    assert flagged(cases) == {0: "demolished"} | dict.fromkeys(range(45, 50), "not_observed")


def test_no_roofs_at_all_are_an_answer_only_if_the_ground_was_searched():
    cases = changes(HOUSES, [], shapely.box(-10, -10, 20, 20))
    assert cases.change.tolist() == ["demolished", *["not_observed"] * 49]
    with pytest.raises(EavesError, match="which ground was searched"):
        changes(HOUSES, [])
    assert set(changes([], HOUSES).change) == {"new"}


def test_two_runs_are_compared_where_both_looked_and_by_their_sure_roofs():
    doubted = np.where(np.arange(45) == 11, 0.61, 0.9)
    earlier = side(HOUSES[:45], doubted, shapely.box(-10, -10, 265, 200))
    roofs = [*np.delete(HOUSES, [10, 11])[5:], shapely.box(106, 16, 116, 26)]
    cases = find_changes(earlier, side(roofs, area=shapely.box(25, -10, 400, 200)))
    assert flagged(cases) == dict.fromkeys(range(5), "not_observed") | {10: "demolished", 45: "new"}


def test_leaving_out_by_size_and_area_makes_no_new_buildings():
    shed, other = shapely.box(20, 20, 24, 24), shapely.box(50, 20, 54, 24)
    (within,) = in_degrees([shapely.box(-5, -5, 20, 50)])
    leave_out = LeaveOut(below_m2=20, within=within)
    cases = changes([*HOUSES[1:], shed], [*HOUSES, other], leave_out=leave_out)
    assert flagged(cases) == {0: "not_observed", 49: "not_observed"}
    assert "left out" in cases.reason[0]


def test_an_unsure_roof_is_no_new_building():
    confidences = np.r_[np.full(48, 0.9), 0.95, 0.65]
    assert changes(HOUSES[:48], HOUSES, confidences=confidences).new_roofs.tolist() == [48]


def test_a_building_that_is_left_out_is_not_observed_and_hides_no_roof():
    left_out = np.isin(np.arange(50), [1, 5])
    cases = changes(HOUSES, np.delete(HOUSES, 1), leave_out=LeaveOut(left_out))
    assert flagged(cases) == {1: "not_observed", 5: "not_observed", 50: "new"}


def test_without_imagery_the_roofs_say_how_far_the_flight_went():
    assert ground_searched(HOUSES, HOUSES[1:]) is None
    ground = ground_searched(HOUSES, HOUSES[:25])
    assert shapely.contains(ground, HOUSES).tolist() == [True] * 25 + [False] * 25


@pytest.mark.parametrize(("below", "above"), [(1, 1), (1, 5), (5, 1)])
def test_a_handful_of_buildings(below, above):
    cases = changes(HOUSES[:below], HOUSES[:above])
    assert len(flagged(cases)) == abs(below - above)


def test_where_a_rough_run_misses_small_roofs_only_a_large_one_is_demolished():
    x, y = np.mgrid[0:600:30, 0:300:30].reshape(2, -1)
    sides = np.linspace(7, 20, 200)
    houses = shapely.box(x, y, x + sides, y + sides)
    rims = np.random.default_rng(0).normal(0, 0.35, 200)
    roofs = np.delete(shapely.buffer(houses, rims, join_style="mitre"), [*range(0, 50, 2), 180])
    assert flagged(changes(houses, roofs)) == {180: "demolished"}
