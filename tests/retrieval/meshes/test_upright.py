import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from retrieval.meshes.alignment import turned
from retrieval.meshes.mesh import UP_AXES, joined
from retrieval.meshes.upright import TO_Z_UP, find_up, stood_on
from tests.retrieval.meshes.samples import box, church, house, moved, sheet

BUILDINGS = {
    "house": house(),
    "church": church(),
    "tower": box((20, 20, 90)),
    "floorless shed": box((30, 10, 5)).keeping(box((30, 10, 5)).normals()[:, 2] >= 0),
    "podium": joined([box((60, 40, 8)), box((20, 20, 50))]),
    "on a plate": joined([box((30, 10, 12)), sheet(60, 60)]),
}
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


def test_only_strong_evidence_overrules_the_format():
    assert find_up(box((30, 10, 12)), "y") == "y"
    assert find_up(turned(church(), 0.5), "y") == "z"
    assert find_up(church(), "x") == "x"
