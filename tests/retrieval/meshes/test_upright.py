import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from retrieval.meshes.alignment import turned
from retrieval.meshes.extrusion import extrude
from retrieval.meshes.mesh import UP_AXES, joined
from retrieval.meshes.upright import TO_Z_UP, find_up, stood_on
from tests.retrieval.meshes.samples import arch, box, church, courtyard, house, moved, sheet, twins

BUILDINGS = {
    "house": house(),
    "church": church(),
    "tower": box((20, 20, 90)),
    "floorless shed": box((30, 10, 5)).keeping(box((30, 10, 5)).normals()[:, 2] >= 0),
    "podium": joined([box((60, 40, 8)), box((20, 20, 50))]),
    "on a plate": joined([box((30, 10, 12)), sheet(60, 60)]),
    "twin towers": twins(),
    "sky bridge": joined([twins(), box((15, 8, 8), (0, 0, 50))]),
    "courtyard": courtyard(),
}
GATE = joined([moved(arch(), (0, 0, 8)), box((40, 12, 8))])
U_BLOCK = joined(
    [box((40, 10, 15), (0, -15, 0)), *(box((10, 30, 15), (x, 5, 0)) for x in (-15, 15))]
)
headings = st.sampled_from([0, 1, 2, 3]).map(lambda k: k * np.pi / 2) | st.floats(0, 6.3)


@pytest.mark.parametrize("up", UP_AXES)
def test_each_axis_is_turned_to_z_without_mirroring(up):
    axis = np.eye(3)["xyz".index(up[-1])] * (-1 if "-" in up else 1)
    assert (TO_Z_UP[up] @ axis).tolist() == [0, 0, 1]
    assert np.linalg.det(TO_Z_UP[up]) == 1


@pytest.mark.parametrize("name", BUILDINGS)
@given(heading=headings)
def test_the_form_alone_tells_the_axis(name, heading):
    mesh = moved(turned(BUILDINGS[name], heading), (70, 80, 90))
    assert (find_up(mesh, ""), find_up(stood_on(mesh, "-y"), "")) == ("z", "y")


def test_a_plain_block_stands_on_the_side_that_lies_at_zero():
    block = box((30, 10, 12))
    assert (find_up(block, ""), find_up(stood_on(block, "-y"), "")) == ("z", "y")


@pytest.mark.parametrize("prism", [arch(), GATE, U_BLOCK, courtyard()])
@pytest.mark.parametrize("usual", "yz")
def test_a_prism_stands_on_zero_whatever_the_custom(prism, usual):
    assert (find_up(prism, "", usual), find_up(stood_on(prism, "-y"), "", usual)) == ("z", "y")


@pytest.mark.parametrize("usual", "yz")
def test_a_centred_prism(usual):
    def up(mesh):
        return find_up(moved(mesh, -mesh.bounds.mean(axis=0)), "", usual)

    assert up(U_BLOCK) == up(courtyard()) == up(twins()) == "z"
    assert up(joined([GATE, box((50, 15, 1), (0, 0, -1))])) == "z"
    assert up(arch()) == usual


@pytest.mark.parametrize("usual", "yz")
def test_a_round_arch_stands_wherever_it_lies(usual):
    opening = shapely.LineString([(0, -9), (0, 16)]).buffer(11)
    wall = shapely.box(-20, 0, 20, 36) - opening
    lying, _ = extrude(shapely.transform(wall, lambda metres: metres / 111_000), 14)
    standing = moved(stood_on(lying, "y"), 70)
    assert (find_up(standing, "", usual), find_up(moved(lying, 70), "", usual)) == ("z", "y")


@pytest.mark.parametrize("at", [(20, 4, 35), (20, 4, -2)], ids=["above the sea", "basement"])
def test_a_corner_at_zero_is_not_a_base(at):
    shed = joined(
        [moved(house(), (-14, 0, 0)), box((28, 8, 2), (6, 0, 0)), box((2, 2, 1), (0, 0, 2))]
    )
    assert find_up(moved(shed, at), "") == "z"


@pytest.mark.parametrize("prism", [arch(), GATE, twins()])
def test_a_stated_axis_holds_for_a_prism(prism):
    assert find_up(moved(stood_on(prism, "-y"), 70), "y") == "y"


def test_only_strong_evidence_overrules_the_format():
    assert find_up(box((30, 10, 12)), "y") == "y"
    assert find_up(turned(church(), 0.5), "y") == "z"
    assert find_up(church(), "x") == "x"
