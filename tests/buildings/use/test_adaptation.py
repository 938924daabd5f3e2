import numpy as np
import pytest
import shapely

from buildings.use.adaptation import adapt
from buildings.use.features import measure
from buildings.use.model import UseModel


@pytest.fixture(scope="module")
def accuracy_where_hidden(make_scene, town):
    def accuracy(use, hidden, **fields):
        scene = make_scene(town, residential=np.where(hidden, np.nan, use), **fields)
        prediction = UseModel.load().predict(scene)
        assert "improved it" in prediction.basis
        return ((prediction.p_residential >= 0.5) == use)[hidden].mean()

    return accuracy


def test_a_local_rule_carries_to_blocks_with_no_recorded_use(accuracy_where_hidden, town):
    east = shapely.bounds(town)[:, 0] >= 1000
    assert accuracy_where_hidden(shapely.area(town) > 200, east) > 0.9


def test_neighbours_fill_scattered_gaps(accuracy_where_hidden, town):
    x, y = shapely.bounds(town)[:, :2].T
    chequered = (x // 300 + y // 300) % 2 == 0
    assert accuracy_where_hidden(chequered, np.random.default_rng(1).random(len(x)) < 0.2) > 0.8


def test_night_light_counts_once_uses_are_recorded(accuracy_where_hidden, town):
    dark = np.random.default_rng(1).random(len(town)) < 0.5
    east = shapely.bounds(town)[:, 0] >= 1000
    assert accuracy_where_hidden(dark, east, radiance=np.where(dark, 2.0, 40.0)) > 0.95


def test_answers_do_not_echo_the_recorded_use(make_scene, town):
    noise = np.random.default_rng(1).integers(2, size=len(town)).astype(float)
    features = measure(make_scene(town, residential=noise))
    adaptation = adapt(features, np.zeros(len(town)))
    assert ((adaptation.log_odds >= 0) == features.residential).mean() < 0.57


def test_a_model_that_is_already_right_is_kept(make_scene, town):
    model = UseModel.load()
    plain = model.predict(make_scene(town))
    agreeing = model.predict(make_scene(town, residential=(plain.p_residential >= 0.5) * 1.0))
    assert "did not improve" in agreeing.basis
    assert agreeing.version == plain.version
    np.testing.assert_array_equal(agreeing.p_residential, plain.p_residential)


@pytest.mark.parametrize("case", ["few", "one use", "one block"])
def test_too_little_to_learn_from(make_scene, town, case):
    x, y = shapely.bounds(town)[:, :2].T
    use = np.arange(len(town)) % 2
    known = {"few": (x == 0) & (y < 600), "one use": use == 1, "one block": np.maximum(x, y) < 450}
    scene = make_scene(town, residential=np.where(known[case], use, np.nan))
    assert "too few" in UseModel.load().predict(scene).basis


def test_correcting_only_mistakes_does_not_teach_that_everything_is_wrong(make_scene, town):
    model = UseModel.load()
    before = model.predict(make_scene(town)).p_residential
    before_said, wrong = before >= 0.5, np.arange(len(town)) % 15 == 0
    use = np.where(wrong, ~before_said, np.nan)
    use[np.flatnonzero(wrong)[:10]], use[np.flatnonzero(wrong)[-10:]] = 0, 1
    after = model.predict(make_scene(town, residential=use, corrected=wrong)).p_residential
    assert ((after >= 0.5) == before_said)[~wrong].mean() > 0.85
