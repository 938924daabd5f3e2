import numpy as np
import pyarrow as pa
import pytest

from buildings.footprints import Footprints
from buildings.formats import osm
from buildings.formats.read import read_footprints
from buildings.records import Columns, read_records
from core.crs import WGS84
from core.errors import ChoiceError
from tests import town


def records(attributes, format="GeoPackage", **columns):
    table = pa.table(attributes)
    ids = np.array([f"row {row}" for row in range(len(table))], object)
    footprints = Footprints(np.full(len(table), None), WGS84, table, ids, format)
    return read_records(footprints, Columns(**columns))


def test_named_values_are_residential_and_unknown_ones_record_nothing():
    uses = {"USAGE": [" RÉSIDENTIEL", "Annexe", "Indifférencié", None]}
    found = records(uses, use="usage", residential=["Résidentiel"])
    assert list(found.use) == ["residential", "non_residential", "", ""]
    assert list(found.use_source) == ["recorded", "recorded", "", ""]


def test_accents_match_however_they_are_composed():
    found = records({"use": ["Re\u0301sidentiel"]}, use="use", residential=["Résidentiel"])
    assert list(found.use) == ["residential"]


def test_numeric_codes_match_as_typed():
    found = records({"code": [1000.0, 2000.0, np.nan]}, use="code", residential=["1000"])
    assert list(found.use) == ["residential", "non_residential", ""]


def test_openstreetmap_needs_no_columns_named():
    tags = {
        "building": ["house", "yes", "church"],
        "addr:street": ["High St", "Low St", None],
        "addr:housenumber": ["1", None, None],
        "building:levels": ["3;4", "2,5", "many"],
    }
    found = records(tags, osm.FORMAT)
    assert list(found.use) == ["residential", "", "non_residential"]
    assert list(found.address) == ["1 High St", "Low St", ""]
    np.testing.assert_equal(found.floors, [3, 2.5, np.nan])
    assert list(records(tags).use) == ["", "", ""]


def test_a_blank_id_falls_back_on_the_files_own():
    assert list(records({"ref": ["007", None]}, id="ref").source_id) == ["007", "row 1"]


def test_a_long_id_stored_as_a_real_number_keeps_its_digits():
    found = records({"ref": [363100012345678.0, 1e15, 2.5]}, id="ref")
    assert list(found.source_id) == ["363100012345678", "1000000000000000", "2.5"]


@pytest.mark.parametrize(
    ("columns", "option", "choices"),
    [
        ({"id": "nope"}, "id-column", ["kind"]),
        ({"residential": ["home"]}, "use-column", ["kind"]),
        ({"use": "kind"}, "residential", ["home", "shop"]),
        ({"use": "kind", "residential": ["hoem"]}, "residential", ["home", "shop"]),
    ],
)
def test_a_mistake_is_met_with_the_choices(columns, option, choices):
    with pytest.raises(ChoiceError) as refusal:
        records({"kind": ["shop", "home"]}, **columns)
    assert (refusal.value.option, refusal.value.choices) == (option, choices)


def test_a_feature_number_cannot_pass_for_an_official_id(tmp_path):
    register = read_footprints(town.write_register(tmp_path / "register.gpkg"))
    assert list(read_records(register, Columns(id="number")).source_id)[3:] == ["2", "feature 5"]
