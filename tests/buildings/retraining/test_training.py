import hashlib
from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from pyproj import Geod

from buildings.footprints import ReadOptions
from buildings.formats.read import read_footprints
from buildings.records import Columns, read_records
from buildings.retraining.lessons import Lesson, require_spread
from buildings.retraining.scoring import compare
from buildings.retraining.training import retrain
from buildings.scenes import scenes
from buildings.use.blocks import ground_folds
from buildings.use.features import measure
from buildings.use.model import UseModel
from core.errors import EavesError
from tests import odd_town


def scene_of(path, **columns):
    footprints = read_footprints(path, ReadOptions())
    records = read_records(footprints, Columns(**columns).completed_for(footprints))
    return next(scenes(footprints.outlines, records, footprints.context))[1]


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    path = odd_town.write(tmp_path_factory.mktemp("town") / "town.gpkg", *odd_town.layout())
    return scene_of(path, **odd_town.COLUMNS)


@pytest.fixture(scope="module")
def city(scene):
    return measure(scene)


@pytest.fixture(scope="module")
def shipped():
    return UseModel.load()


@pytest.fixture(scope="module")
def retrained(shipped, city):
    return retrain(shipped, [Lesson("Town", city, credit="© Town")])


def knowing(city, use, **fields):
    return [Lesson("Town", replace(city, residential=use, **fields))]


@given(st.floats(-179, 179), st.floats(-75, 75))
def test_folds_are_blocks_of_500_m_anywhere(longitude, latitude):
    for azimuth in (0, 90):
        metres = np.arange(0, 5000, 10.0)
        start = [np.full(len(metres), value) for value in (longitude, latitude, azimuth)]
        east, north, _ = Geod(ellps="WGS84").fwd(*start, metres)
        if azimuth:
            north[:] = latitude
        folds = ground_folds(shapely.points(east, north))
        assert 2 <= len(set(folds)) <= 5
        assert np.count_nonzero(np.diff(folds)) <= 11
        assert not azimuth or np.count_nonzero(np.diff(folds)) >= 9


def test_it_learns_the_towns_rule_and_is_scored_beside_the_others(shipped, retrained, city):
    comparison = compare(retrained, shipped, [Lesson("Town", city)])
    adapted, alone = comparison.trials
    homes = int(city.residential.sum())
    assert alone.candidate.score > 0.9 > 0.6 > alone.current.score
    assert alone.margin < 0.1
    assert adapted.candidate.score >= adapted.current.score
    assert alone.trivial.confusion == [[homes, 0], [400 - homes, 0]]
    assert alone.trivial.score == pytest.approx(homes / (homes + 400), abs=0.001)
    assert [sum(row) for row in alone.candidate.confusion] == [homes, 400 - homes]
    assert "© Town" in retrained.card.credits


def test_no_answer_depends_on_the_uses_known_in_its_own_block(shipped, retrained, city):
    block = city.ground_folds == city.ground_folds[0]
    lying = retrain(shipped, knowing(city, np.where(block, 1 - city.residential, city.residential)))
    one, other = (model.classifier.log_odds(city) for model in (retrained, lying))
    assert np.array_equal(one[block], other[block])
    assert not np.allclose(one[~block], other[~block], atol=0.1)


def test_planted_errors_are_still_the_most_doubted(shipped, scene):
    planted, use = np.arange(7, 400, 40), scene.residential.copy()
    use[planted] = 1 - use[planted]
    spoilt = replace(scene, residential=use)
    model = retrain(shipped, [Lesson("Town", measure(spoilt))])

    def found(model, known):
        doubt = np.abs(model.predict(replace(scene, residential=known)).p_residential - use)
        return np.isin(planted, np.argsort(-doubt)[:15]).sum()

    assert found(model, use) >= found(shipped, use) > 5
    assert found(model, np.full(400, np.nan)) >= 9  # The added trees alone, which were taught them.


def test_a_saved_model_answers_the_same_with_reasons_and_types(retrained, scene, tmp_path):
    retrained.save(tmp_path)
    blank = replace(scene, residential=np.full(400, np.nan))
    answer = UseModel.load(tmp_path).predict(blank, explain=True)
    assert np.array_equal(answer.p_residential, retrained.predict(blank).p_residential)
    assert sum(map(bool, answer.reasons)) > 360
    assert set(answer.types[0]) <= {"house", "apartments"}


def test_the_added_trees_count_for_what_adaptation_cannot_learn(retrained, city):
    def held_back(use):
        return retrained.classifier.before_adapting(replace(city, residential=use))

    half = held_back(np.where(city.residential == 1, 1, np.nan))
    assert held_back(np.full(400, np.nan)).weight == 1
    assert (half.weight, held_back(city.residential).weight) == (0.5, 0)
    unexplained = half.log_odds(city) - half.credits(city).sum(axis=1)
    assert np.ptp(unexplained[city.ground_folds == 0]) < 1e-3


def test_a_few_corrections_of_mistakes_leave_most_answers_alone(shipped, city):
    said = shipped.classifier.log_odds(city) >= 0
    use, seldom = np.full(400, np.nan), np.arange(400) % 4 == 0
    use[np.flatnonzero(seldom & said)[:30]] = 0
    use[np.flatnonzero(~seldom)[::25]] = 1
    lessons = knowing(city, use, corrected=~np.isnan(use))
    model = retrain(shipped, lessons)
    assert np.mean((model.classifier.log_odds(city) >= 0) == said) > 0.9
    assert "no fair sample" in compare(model, shipped, lessons).cautions[0]


def test_too_few_uses_or_too_close_together(city):
    with pytest.raises(EavesError, match=r"at least 10 residential and 10 other.* under Review"):
        require_spread(knowing(city, np.where(np.arange(400) < 15, city.residential, np.nan)))
    with pytest.raises(EavesError, match="too close together"):
        require_spread(knowing(city, np.where(city.ground_folds == 0, city.residential, np.nan)))


def test_the_demos_extract_is_known_as_a_training_file(shipped, retrained, city, helsinki):
    demo = Lesson("Helsinki", city, hashlib.sha256(helsinki.read_bytes()).hexdigest())
    assert demo.was_learnt_by_heart(shipped.card)
    assert demo.was_learnt_by_heart(retrained.card)
    assert not Lesson("Town", city, "0" * 64).was_learnt_by_heart(retrained.card)


def test_an_official_register(shipped, real_data):
    path = real_data / "vector/cadastre/fr-bdtopo-olemps.gpkg"
    lessons = [Lesson("", measure(scene_of(path, use="USAGE1", residential=["Résidentiel"])))]
    adapted, alone = compare(retrain(shipped, lessons), shipped, lessons).trials
    assert alone.candidate.score > alone.current.score + 0.03
    assert adapted.candidate.score >= adapted.current.score
    assert adapted.candidate.figures[-1].value < 0.05
