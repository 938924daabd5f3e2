import numpy as np
import pytest
import shapely
from shapely import LineString, Point, box

from buildings.use.adaptation import adapt
from buildings.use.features import measure
from buildings.use.model import UseModel
from buildings.use.reasons import THEMES, reasons, theme_of

TERRACE = [box(x, y, x + 6, y + 10) for x in range(0, 180, 6) for y in (8, -18)]
CONTEXT = [
    (LineString([(0, 0), (300, 0)]), "highway=residential"),
    (box(-5, -40, 305, 40), "landuse=residential"),
    (box(350, 50, 600, 300), "landuse=industrial"),
    (Point(9, 12), "shop=bakery"),
]


@pytest.fixture(scope="module")
def model():
    return UseModel.load()


def test_the_credits_add_up_to_the_answer_before_and_after_adapting(model, make_scene, town):
    use = np.where(np.arange(len(town)) % 3, shapely.area(town) > 200, np.nan)
    features = measure(make_scene(town, CONTEXT, residential=use))
    log_odds = model.classifier.log_odds(features)
    assert np.ptp(log_odds - model.classifier.credits(features).sum(axis=1)) < 1e-3

    adaptation = adapt(features, log_odds)
    start = adaptation.log_odds - log_odds - adaptation.correction.credits().sum(axis=1)
    # Each fold's trees have a start of their own, and their mean is a fifth.
    assert np.count_nonzero(np.diff(np.sort(start)) > 1e-3) <= 4


def test_a_works_is_explained_by_its_land(model, make_scene):
    scene = make_scene([*TERRACE, box(400, 100, 420, 112)], CONTEXT)
    *houses, works = model.predict(scene, explain=True).reasons
    assert "is inside industrial land" in works
    assert all(1 <= len(each) <= 3 for each in houses)
    assert not any(model.predict(scene).reasons)


def test_the_reasons_follow_what_the_model_learnt_from_the_city(model, make_scene, town):
    dark = np.random.default_rng(1).random(len(town)) < 0.5
    scene = make_scene(town, residential=dark * 1.0, radiance=np.where(dark, 2.0, 40.0))
    explained = model.predict(scene, explain=True).reasons
    assert np.mean([any("night light" in words for words in each) for each in explained]) > 0.9


@pytest.mark.parametrize(
    ("feature", "words"),
    [
        ("shape.width", "covers 60 m², 10 m by 6 m"),
        ("shape.convexity", "is a plain rectangle"),
        ("attachment.block_area", "shares walls with 2 buildings, in a group of 30"),
        ("neighbours.size_over_2", "is about the size of its neighbours"),
        ("neighbours.unlikeness_to_8", "has 32 look-alikes among its 32 neighbours"),
        ("land.residential_among_32", "is inside residential land"),
        ("roads.distance_to_residential_rank", "is 13 m from a residential road"),
        ("pois.business_inside", "holds a shop"),
        ("record.floors", "has 1 floor"),
        ("around.recorded_0", "is most like neighbours that are recorded as homes"),
        ("record.has_name", None),
        ("first.answer", None),
    ],
)
def test_a_reason_states_a_fact_and_only_if_it_supports_the_answer(make_scene, feature, words):
    ones = np.ones(len(TERRACE))
    features = measure(make_scene(TERRACE, CONTEXT, floors=ones, residential=ones))
    credits = np.zeros((len(TERRACE), len(THEMES)))
    credits[:, theme_of(feature)] = 1
    bakery = features.rows[2]
    assert reasons(features, ones, credits)[bakery] == ([words] if words else [])
    assert reasons(features, -ones, credits)[bakery] == []
