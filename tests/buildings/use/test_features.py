import numpy as np
import pytest
import shapely
from shapely import LineString, Point, box

from buildings.use.features import OPTIONAL_LAYERS, PAPER_FEATURES, light_classes, measure

TERRACE = [box(0, 0, 6, 10), box(6, 0, 12, 10), box(12.2, 2, 18, 12), box(100, 0, 140, 30)]
CONTEXT = [
    (LineString([(-50, -10), (300, -10)]), "highway=residential"),
    (box(90, -5, 200, 50), "landuse=industrial"),
    (box(-5, -5, 7, 20), "amenity=school"),
    (Point(9, 5), "shop=bakery"),
]


def column(features, name):
    return features.column(name)[features.rows].tolist()


@pytest.mark.parametrize("outlines", [TERRACE, shapely.reverse(TERRACE)])
def test_shared_walls(make_scene, outlines):
    features = measure(make_scene(outlines))
    assert column(features, "attachment.touching") == [1, 2, 1, 0]
    assert column(features, "attachment.buildings_in_block") == [3, 3, 3, 1]
    assert column(features, "attachment.shared_wall_share")[:2] == [10 / 32, 20 / 32]


def test_context(make_scene):
    features = measure(make_scene(TERRACE, CONTEXT))
    assert column(features, "roads.distance_to_residential") == [15, 15, 17, 25]
    assert column(features, "land.inside_industrial") == [0, 0, 0, 1]
    assert column(features, "land.distance_to_school")[:2] == [0, 2]
    assert column(features, "pois.shops_inside") == [0, 1, 0, 0]
    assert features.select(PAPER_FEATURES).shape == (4, 13 + 4 + 6 + 1 + 20)


def test_a_building_beyond_the_context_has_none(make_scene):
    features = measure(make_scene([*TERRACE, box(9000, 0, 9010, 10)], CONTEXT))
    assert features.has(["pois"])[features.rows].tolist()[:4] == [True] * 4
    for name in ("roads.distance_to_street", "land.inside_industrial", "pois.shops_inside"):
        assert np.isnan(column(features, name)[4])


def test_dropping_layers_in_training_is_like_never_having_them(make_scene):
    some = np.array([True, False, False, False])
    numbers = np.arange(4.0)
    full = make_scene(
        TERRACE, CONTEXT, has_name=some, has_address=some, floors=numbers, radiance=numbers
    )
    dropped = measure(full).without(OPTIONAL_LAYERS)
    np.testing.assert_array_equal(dropped.values, measure(make_scene(TERRACE)).values)


def test_no_feature_reads_a_use(make_scene):
    recorded = make_scene(TERRACE, CONTEXT, residential=np.array([1.0, 0, 1, 0]))
    unrecorded = make_scene(TERRACE, CONTEXT)
    np.testing.assert_array_equal(measure(recorded).values, measure(unrecorded).values)


def test_names_and_addresses_that_all_have_say_nothing(make_scene):
    everyone = np.ones(4, bool)
    features = measure(make_scene(TERRACE, has_name=everyone, has_address=everyone))
    assert not features.has(["record"]).any()


def test_copies_are_one_building_with_the_use_they_agree_on(make_scene):
    use = np.array([1, 1, 0, np.nan, 1, 0, np.nan, np.nan])
    features = measure(make_scene(TERRACE * 2, residential=use))
    np.testing.assert_array_equal(features.values, measure(make_scene(TERRACE)).values)
    np.testing.assert_array_equal(features.residential[features.rows[:4]], [1, np.nan, 0, np.nan])


def test_light_classes_are_a_standard_deviation_wide():
    # The mean is 10 and the standard deviation 1.
    radiance = 10 + np.array([-2.5, -1.5, -0.5, 0.5, 1.5, 2.5, *[-0.5, 0.5] * 7, 0, np.nan])
    classes = light_classes(radiance)
    assert classes[:6].tolist() == [0, 1, 2, 3, 4, 5]
    assert np.isnan(classes[-1])


def test_even_light_has_no_class():
    assert np.isnan(light_classes(np.full(3, 0.1))).all()
