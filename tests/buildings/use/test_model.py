import shutil
from dataclasses import replace

import numpy as np
import pytest
import shapely
from shapely import LineString, Polygon, box

from buildings.use.model import SHIPPED, UseModel
from core.errors import EavesError

AWKWARD = {
    "one": [box(0, 0, 10, 8)],
    "copies": [box(0, 0, 10, 8)] * 3000,
    "same centre": [box(-size, -size, size, size) for size in range(1, 40)],
    "parts": [shapely.MultiPolygon([box(0, 0, 9, 9), box(50, 0, 52, 2)]), box(9, 0, 12, 9)],
    "courtyard": [box(0, 0, 40, 40).difference(box(9, 9, 30, 30))],
    "slivers": [Polygon([(0, 0), (50, 0), (50, 1e-9)]), box(5, 5, 5.001, 5.001)],
    "round": [shapely.Point(0, 0).buffer(6, quad_segs=500)],
}


@pytest.fixture(scope="module", params=["trees", "paper"])
def model(request):
    return UseModel.load(SHIPPED / request.param)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("outlines", AWKWARD.values(), ids=AWKWARD)
def test_awkward_outlines_get_an_answer(model, make_scene, outlines):
    prediction = model.predict(make_scene(outlines), explain=True)
    assert not [words for each in prediction.reasons for words in each if "nan" in words.split()]
    assert prediction.p_residential.shape == (len(outlines),)
    assert ((prediction.p_residential > 0) & (prediction.p_residential < 1)).all()
    assert prediction.version == model.card.version
    assert "buildings alone" in prediction.basis


@pytest.mark.parametrize("count", [1, 2, 3, 8, 9, 24, 25, 32, 33, 34])
def test_a_layer_with_fewer_buildings_than_neighbours_gets_answers(model, make_scene, town, count):
    prediction = model.predict(make_scene(town[:count]), explain=True)
    assert np.isfinite(prediction.p_residential).sum() == count


def test_a_street_of_houses_and_a_warehouse(model, make_scene):
    houses = [box(x, y, x + 9, y + 11) for x in range(0, 300, 15) for y in (8, -19)]
    context = [
        (LineString([(0, 0), (300, 0)]), "highway=residential"),
        (box(-5, -40, 305, 40), "landuse=residential"),
        (box(350, 50, 600, 300), "landuse=industrial"),
    ]
    prediction = model.predict(make_scene([*houses, box(400, 100, 500, 160)], context))
    assert (prediction.p_residential >= 0.5).tolist() == [True] * len(houses) + [False]
    assert prediction.basis == "Use was predicted from the buildings, roads and land use."
    assert (prediction.types[0, 0], prediction.types[1, -1]) == ("house", "industrial")


def test_a_row_of_identical_sheds_is_too_small_to_live_in(make_scene):
    sheds = [box(x, y, x + 2, y + 3) for x in range(0, 40, 2) for y in (0, 30)]
    assert UseModel.load().predict(make_scene(sheds)).p_residential.max() < 0.5


def test_an_industrial_estate_is_not_drawn_into_being_a_town(make_scene):
    x, y = np.mgrid[0:2000:100, 0:2000:100].reshape(2, -1)
    width, depth = np.random.default_rng(0).uniform(20, 80, (2, len(x)))
    land = [(box(0, 0, 2000, 2000), "landuse=industrial")]
    prediction = UseModel.load().predict(make_scene(shapely.box(x, y, x + width, y + depth), land))
    assert prediction.p_residential.max() < 0.5


def test_the_order_of_a_file_changes_nothing(model, make_scene, town):
    use = (shapely.area(town) > 200).astype(float)
    forward = model.predict(make_scene(town, residential=use))
    backward = model.predict(make_scene(town[::-1], residential=use[::-1]))
    assert forward.version == f"{model.card.version}+adapted"
    np.testing.assert_array_equal(forward.p_residential, backward.p_residential[::-1])


def test_shipped_weights_ignore_night_light_which_they_never_saw(model, make_scene, town):
    lit = model.predict(make_scene(town, radiance=np.arange(len(town), dtype=float)))
    np.testing.assert_array_equal(lit.p_residential, model.predict(make_scene(town)).p_residential)


def test_damaged_weights_and_other_tasks_are_refused(tmp_path):
    folder = shutil.copytree(SHIPPED / "trees", tmp_path / "model")
    card = UseModel.load(folder).card
    (folder / "trees.txt").write_text("tree\n")
    with pytest.raises(EavesError, match="missing or damaged"):
        UseModel.load(folder)
    replace(card, task="shape").write(folder)
    with pytest.raises(EavesError, match="not a use model"):
        UseModel.load(folder)
