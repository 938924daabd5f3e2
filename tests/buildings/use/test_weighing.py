import numpy as np
import pyarrow as pa
import pytest
import shapely

from buildings.clues import Clues
from buildings.use.model import UseModel


@pytest.fixture(scope="module")
def homes(town):
    return np.random.default_rng(1).random(len(town)) < 0.7


@pytest.fixture(scope="module")
def east(town):
    return shapely.bounds(town)[:, 0] >= 1000


@pytest.fixture(scope="module")
def predict(make_scene, town, homes):
    def predict(hidden, **columns):
        clues = Clues.of(pa.table(columns), "", len(town))
        scene = make_scene(town, residential=np.where(hidden, np.nan, homes), clues=clues)
        return UseModel.load().predict(scene, explain=True)

    return predict


def test_a_count_of_dwellings_is_learnt_and_given_as_the_reason(predict, homes, east):
    prediction = predict(east, dwellings=homes * 1)
    assert ((prediction.p_residential >= 0.5) == homes).all()
    assert "other columns improved it" in prediction.basis
    assert {reasons[0] for reasons in prediction.reasons[~homes]} == {"has dwellings = 0"}


@pytest.mark.parametrize("filler", [0, None])
def test_a_column_that_was_left_out_along_with_the_use_is_ignored(predict, homes, east, filler):
    dwellings = np.where(east, filler, homes * 1).tolist()
    np.testing.assert_array_equal(
        predict(east, dwellings=dwellings).p_residential, predict(east).p_residential
    )


def test_so_is_one_that_only_a_few_known_uses_fill_in(predict, homes, east):
    trade = np.where(~homes & ~east & (np.arange(len(east)) % 2 == 0), "shop", "")
    assert "other columns" not in predict(east, trade=trade).basis


def test_a_copy_of_a_complete_use_column_does_not_become_an_echo(predict, homes):
    assert "other columns" not in predict(False, code=homes * 1).basis


def test_a_column_of_noise_is_ignored(predict, east):
    noise = np.random.default_rng(2).integers(12, size=len(east))
    assert "other columns" not in predict(east, ward=noise).basis
