"""From a file to context: what it holds, what its columns mean, and what the model makes of it."""

import numpy as np
import pytest
import shapely

from buildings.context import Context
from buildings.footprints import ReadOptions
from buildings.formats.read import read_footprints
from buildings.records import Columns, read_records
from buildings.scenes import scenes
from buildings.surroundings.contents import read_contents
from buildings.surroundings.files import Categorised
from buildings.surroundings.kinds import KINDS
from buildings.surroundings.meanings import Meanings
from buildings.use.features import CONTEXT_LAYERS, measure
from core.errors import ChoiceError, EavesError
from tests import town

TWO_POINTS = shapely.points([(124, 4), (124, 54)])
LINE = shapely.LineString([(0, -10), (300, -10)])


@pytest.fixture
def context(tmp_path):
    def context(name="export", geometries=TWO_POINTS, meanings=Meanings(), **columns):  # noqa: B008
        path = town.write_features(tmp_path / f"{name}.fgb", geometries, **columns)
        holds, features = read_contents(path, ReadOptions())
        return Categorised.of(features, KINDS[holds], meanings, path.name).context()

    return context


def tags(context):
    return sorted(context.key + "=" + context.value)


@pytest.mark.parametrize(
    ("name", "geometry", "columns", "holds"),
    [
        ("export", shapely.Point(0, 0), {}, "pois"),
        ("export", LINE, {}, "roads"),
        ("ward_5", shapely.box(0, 0, 10, 10), {"use": ["industrial"]}, "buildings"),
        ("land-use", shapely.box(0, 0, 10, 10), {}, "land_use"),
        ("buildings_by_land_use", shapely.box(0, 0, 10, 10), {}, "buildings"),
        ("export", shapely.box(0, 0, 900, 900), {"use": ["industrial"]}, "land_use"),
        ("export", shapely.box(0, 0, 900, 900), {"name": ["Green Park"]}, "districts"),
    ],
)
def test_what_a_file_evidently_holds(tmp_path, name, geometry, columns, holds):
    path = town.write_features(tmp_path / f"{name}.gpkg", [geometry], **columns)
    assert read_contents(path, ReadOptions())[0] == holds


@pytest.mark.parametrize(
    "columns",
    [
        {"type": ["A", "B"], "address": ["1 Church Road", "2 Mill Lane"], "x9": ["cafe", "school"]},
        {"amenity": [None, "school"], "tourism": ["cafe", None]},
        {"categories": ['{"primary":"cafe","alternate":["bank"]}', '{"primary":"high_school"}']},
    ],
    ids=["by its values", "OpenStreetMap", "Overture"],
)
def test_the_category_column_is_found(context, columns):
    assert tags(context(**columns)) == ["amenity=restaurant", "amenity=school"]


def test_what_is_not_understood_follows_the_files_name_or_is_another_place(context):
    assert tags(context("Schools 2024")) == ["amenity=school"] * 2
    assert tags(context("park_hill_pois", type=["hotel", "Z9"])) == ["amenity=yes", "tourism=hotel"]
    assert tags(context("lines", [LINE])) == ["highway=road"]


def test_the_user_has_the_last_word(context):
    meanings = Meanings(name="", values={"hotel": "none"}, otherwise="shop")
    found = context(meanings=meanings, type=["hotel", "Z9"])
    assert tags(found) == ["shop=yes"]


@pytest.mark.parametrize(
    ("meanings", "message"),
    [
        (Meanings(otherwise="shops"), "Choose from: shop, "),
        (Meanings(values={"hotle": "shop"}), "no value 'hotle'"),
        (Meanings(category="sort"), "no text or number column"),
    ],
)
def test_a_slip_in_the_meanings_is_refused(context, meanings, message):
    with pytest.raises(EavesError, match=message):
        context(meanings=meanings, type=["hotel", "Z9"])


def test_addresses_and_unexplained_land_are_questioned(context):
    with pytest.raises(ChoiceError, match="None of the POIs"):
        context(house_number=["1", "2"], street_name=["Alku"] * 2)
    assert set(context(address=["1", "2"], SCHOOL_NAME=["A", "B"]).name) == {"A", "B"}
    with pytest.raises(ChoiceError, match="None of the land uses"):
        context("zoning", [shapely.box(0, 0, 99, 99)], zone=["R1"])


def test_each_point_of_a_multipoint_is_a_place(context):
    assert tags(context("shops", [shapely.multipoints(TWO_POINTS)])) == ["shop=yes"] * 2


def test_a_partial_file_says_nothing_of_the_buildings_that_it_does_not_list(context, register_file):
    buildings = read_footprints(register_file)
    partial = Context.joined([context("schools"), context("main_roads", [LINE])])
    _, scene = next(scenes(buildings.outlines, read_records(buildings, Columns()), partial))
    features = measure(scene)
    assert np.flatnonzero(features.has(CONTEXT_LAYERS)[features.rows]).tolist() == [2]
    assert features.column("pois.education_inside")[features.rows[2]] == 1
