"""The flags for a city's own files."""

from argparse import ArgumentParser

import pytest
import shapely

from buildings.formats.read import read_footprints
from core.errors import ChoiceError, EavesError
from eaves import surroundings
from tests import town


@pytest.fixture
def tags(tmp_path):
    register = read_footprints(town.write_register(tmp_path / "register.gpkg"))
    parser = ArgumentParser()
    surroundings.add_flags(parser)

    def tags(*arguments):
        sources = surroundings.read_sources(parser.parse_args(map(str, arguments)))
        context, _ = surroundings.around(register, sources)
        return list(context.key + "=" + context.value)

    return tags


def test_context_may_be_an_ordinary_file_of_one_evident_kind(tags, tmp_path):
    line = shapely.LineString([(0, 0), (99, 0)])
    roads = town.write_features(tmp_path / "export.shp", [line], kind=["Arterial"])
    assert tags("--context", roads) == ["highway=primary"]
    with pytest.raises(EavesError, match="give this one with --pois, --roads or --land-use"):
        tags("--context", town.write_surroundings(tmp_path / "city.gpkg"))


def test_a_question_names_the_flag_that_answers_it(tags, tmp_path):
    path = tmp_path / "list.csv"
    path.write_text(f"x;y;k\n{town.EAST};{town.NORTH};A\n{town.EAST};{town.NORTH};B")
    with pytest.raises(ChoiceError, match=r"list\.csv") as question:
        tags("--pois", path)
    assert question.value.option == "pois-crs"
    answers = ["--pois-crs=3067", "--pois-category-column=k", "--pois-categories=A=shop,lodging"]
    assert tags("--pois", path, *answers) == ["shop=yes", "tourism=hotel"]
    with pytest.raises(EavesError, match="does not cover"):
        tags("--pois", path, "--pois-crs=32633")
