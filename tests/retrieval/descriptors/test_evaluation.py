import numpy as np
import pytest

from core.errors import EavesError
from retrieval.descriptors.evaluation import COPIES, Trial, precision_at_hits, score
from tests.retrieval.descriptors.solids import BUILDINGS, mesh_of, solid_of

A, B, C = ("convex", "convex"), ("hole", "convex"), ("hole", "hole")


def trials(place, said, damaged_at=None):
    def answer(at):
        return {"method": (said, np.array([at]))}

    copies = dict.fromkeys(["original", *COPIES], answer(place))
    return Trial(copies | {"decimated": answer(damaged_at or place)}, not damaged_at)


def test_precision_is_taken_at_each_hit_with_the_query_left_out():
    precisions = precision_at_hits(np.array([0.3, 0, 0.1, 0.2, 0.9]), np.array([0, 0, 0, 1, 1]), 1)
    assert precisions.tolist() == [1, 2 / 3]


def test_the_scores_are_those_worked_out_by_hand():
    """Along a line: A at 0 and 1, B at 1.5 and 4, and a C with no partner at 20."""
    models = [trials(0, A), trials(1, A, 1.4), trials(1.5, A), trials(4, B), trials(20, C)]
    scores = score(models, [A, A, B, B, C], np.ones(5, bool))
    method = scores["method"]
    assert method.nearest_neighbour == 0.5
    assert method.mean_average_precision == pytest.approx((1 + 1 / 2 + 1 / 3 + 1) / 4)
    assert method.precisions == pytest.approx([method.mean_average_precision] * 10)
    assert method.class_accuracy == 0.8
    assert method.finds_original == {
        "turned": 1,
        "decimated": 0.8,
        "holed": 1,
        "cut": 1,
        "decimated, the 4 intact": 1,
    }
    assert scores["Chance"].class_accuracy == 0.4

    some = score(models, [A, A, B, B, C], np.array([True, False, False, True, False]))["method"]
    assert (some.nearest_neighbour, some.class_accuracy, some.finds_original["decimated"]) == (
        1,
        1,
        1,
    )


def test_labels_that_no_two_models_share_are_refused():
    with pytest.raises(EavesError, match="Label more models"):
        score([trials(0, A), trials(1, B)], [A, B], np.ones(2, bool))


@pytest.mark.parametrize(("copy", "kept"), [("decimated", 0.5), ("holed", 0.8), ("cut", 0.9)])
def test_a_copy_loses_its_share_of_triangles(copy, kept):
    mesh = mesh_of(solid_of(BUILDINGS["church"][0]).subdivide().subdivide())
    damaged = COPIES[copy](mesh, np.random.default_rng(0))
    assert len(damaged.triangles) / len(mesh.triangles) == pytest.approx(kept, abs=0.01)
