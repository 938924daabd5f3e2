import numpy as np
import pytest
import shapely

from buildings.labels import TYPES_OF_USE, USE_TYPES
from buildings.records import OSM_RESIDENTIAL
from buildings.type_words import type_named_by
from buildings.use.evaluation import City
from buildings.use.features import measure
from buildings.use.fitting import TREE_SETTINGS, fit_types
from buildings.use.model import UseModel
from buildings.use.training import train


@pytest.mark.parametrize(
    ("value", "named"),
    [
        ("semidetached_house", "house"),
        ("4_3_publicServices", "civic"),
        ("Commercial et services", "commercial"),
        ("GARAGE", "ancillary"),
        ("residential", ""),
        ("1110", ""),
        ("", ""),
    ],
)
def test_which_type_a_value_names(value, named):
    assert type_named_by(value) == named


def test_every_specific_home_of_openstreetmap_has_a_type():
    named = {type_named_by(value) for value in OSM_RESIDENTIAL if value != "residential"}
    assert named == set(TYPES_OF_USE["residential"])


def test_a_model_learns_and_keeps_its_own_types(make_scene, town, tmp_path, monkeypatch):
    monkeypatch.setitem(TREE_SETTINGS, "num_iterations", 2)
    use_type = np.argsort(np.argsort(shapely.area(town))) * len(USE_TYPES) // len(town)
    hidden = np.arange(len(town)) % 5 == 0
    use = np.where(hidden, np.nan, use_type < 2)
    scene = make_scene(town, residential=use, use_type=use_type)
    city = City("town", measure(scene), np.zeros(len(town), bool), "", "")
    train([city], "trees", "").save(tmp_path)
    said = np.where(use_type < 2, *UseModel.load(tmp_path).predict(scene).types)
    assert (said == np.array(USE_TYPES)[use_type])[hidden].mean() > 0.9


def test_too_few_types_train_nothing(make_scene, town):
    use = np.arange(len(town)) % 2
    assert (
        fit_types([measure(make_scene(town, residential=use * 1.0, use_type=2 - 2 * use))]) is None
    )


def test_the_types_of_one_district_carry_to_the_next(make_scene, town):
    """Here the larger buildings are civic and the smaller industrial, which no model expects."""
    use_type = np.where(shapely.area(town) > 180, "civic", "industrial")
    east = shapely.bounds(town)[:, 0] >= 1000
    places = np.where(east, -1, [*map(USE_TYPES.index, use_type)])
    scene = make_scene(town, residential=np.where(east, np.nan, 0), use_type=places)
    assert (UseModel.load().predict(scene).types[1] == use_type)[east].mean() > 0.85


def test_a_register_that_names_only_its_flats_keeps_its_houses(make_scene, town):
    flats = shapely.area(town) > 300
    places = np.where(flats, USE_TYPES.index("apartments"), -1)
    scene = make_scene(town, residential=np.ones(len(town)), use_type=places)
    assert (UseModel.load().predict(scene).types[0][~flats] == "house").mean() > 0.8
