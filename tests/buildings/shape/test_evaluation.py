import numpy as np
import pytest

from buildings.shape.evaluation import retrieval_scores, score
from eaves.commands.evaluate_shape import read_splits


@pytest.fixture(scope="module")
def scores(model, real_data):
    _, test = read_splits(real_data / "vector/shapes/building_shapes_5010.gpkg")
    return score(model, test)


def test_retrieval_scores_of_a_known_ranking():
    # Each `a` has `b` nearest and the other `a` second. The lone `b` has nothing to find.
    angles = np.array([0, 0.1, 0.2])
    found = retrieval_scores(np.c_[np.cos(angles), np.sin(angles)], np.array(["a", "b", "a"]))
    assert found == pytest.approx({"NN": 0, "FT": 0, "ST": 1, "NDCG": 1 / np.log2(3)})


def test_shipped_accuracy(scores):
    accuracy = {trial: values["accuracy"] for trial, values in scores["letters"].items()}
    assert accuracy["test"] >= 0.99
    assert accuracy["without twins"] >= 0.99
    assert min(accuracy.values()) >= 0.98


def test_shipped_model_knows_what_is_no_letter(scores):
    assert min(values["called other"] for values in scores["no letter"].values()) >= 0.9


def test_shipped_confidence_and_embeddings(scores):
    assert scores["confidence"]["test"]["calibration error"] < 0.05
    assert scores["embeddings"]["test"]["FT"] >= 0.98
    assert scores["embeddings"]["test"]["NDCG"] >= 0.998


def test_the_card_tells_the_truth(model, scores):
    for trial, values in scores["letters"].items():
        assert model.card.scores["letters"][trial] == pytest.approx(values, abs=0.002)
