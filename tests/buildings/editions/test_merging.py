"""The merge, file against file, with no database."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from shapely.affinity import translate

from buildings.editions import report
from buildings.editions.holdings import Holdings
from buildings.editions.merging import merge
from buildings.editions.outlines import are_same
from buildings.editions.source import adapt
from buildings.editions.terms import Covers
from buildings.formats.read import read_footprints
from buildings.records import Columns, read_records
from core.errors import ChoiceError
from tests.buildings.editions.street import MEANINGS, Register, house, in_degrees

pytestmark = pytest.mark.filterwarnings("ignore:Normalized/laundered field name")
COUNT = 12


@pytest.fixture(scope="module")
def compare(tmp_path_factory):
    folder = tmp_path_factory.mktemp("editions")

    def compare(new, old=None, name="new.gpkg", crs="EPSG:3067", covers=None, **meanings):
        before = read_footprints((old or Register.of(COUNT)).write(folder / "old.gpkg"))
        columns, nobody = Columns(**MEANINGS | meanings), np.zeros(len(before), dtype=bool)
        held = Holdings(
            crs=before.crs,
            ids=np.arange(len(before)),
            outlines=before.outlines,
            official=before.outlines,
            attributes=before.attributes,
            records=read_records(before, columns),
            own_prefix="eaves-",
            retired_here=nobody,
            gone=nobody,
        )
        file = read_footprints(new.write(folder / name, crs))
        source = adapt(file, held, columns, replace(columns), by_id=True)
        plan = merge(held, source, covers)
        return plan, " ".join(report.summarise(plan, source)["notes"])

    return compare


def changes(plan):
    rows = zip(plan.records.source_id, plan.fate, strict=True)
    return {id: fate for id, fate in rows if fate != "untouched"}


def redrawn(row):
    """Backwards, with corners along the walls, off by 4 cm, and as a multipolygon."""
    walls = shapely.segmentize(row["geometry"].reverse(), 3)
    return shapely.MultiPolygon([shapely.transform(walls, lambda points: points + 0.04)])


def next_year():
    register = Register.of(COUNT)
    del register.rows[1]
    register.rows[4]["geometry"] = house(4, width=13)
    register.rows[6]["kind"] = "shop"
    register.add(COUNT)
    return register


NEXT_YEAR = {"002": "removed", "005": "reshaped", "007": "updated", "013": "added"}


def test_each_kind_of_change_is_found(compare):
    plan, notes = compare(next_year())
    assert (changes(plan), notes) == (NEXT_YEAR, "")
    assert plan.records.recorded_use[[3, 6, COUNT]].tolist() == [
        *("residential", "non_residential", "residential")
    ]


@pytest.mark.parametrize(
    ("name", "crs"),
    [
        ("new.shp", "EPSG:3879"),
        ("new.geojson", "EPSG:4326"),
        ("new.fgb", "EPSG:3857"),
        ("new.csv", "EPSG:4326"),
    ],
)
def test_another_format_and_crs_make_no_difference(compare, name, crs):
    plan, notes = compare(next_year().each(geometry=redrawn), name=name, crs=crs)
    assert (changes(plan), notes) == (NEXT_YEAR, "")


@pytest.mark.parametrize("spell", [int, float, " {} ".format])
def test_ids_and_values_may_be_spelt_otherwise(compare, spell):
    new = Register.of(COUNT).only(reversed(range(COUNT)))
    new.each(ref=lambda row: spell(row["ref"]), STREET=lambda row: row["street"]).without("street")
    new.each(**{"Construction year": lambda row: f"{row['construction_year']}.0"})
    plan, notes = compare(new.without("construction_year"))
    assert (changes(plan), notes) == ({}, "")
    assert not plan.rewritten.any()


def test_columns_come_stay_and_widen(compare):
    new = (
        Register.of(COUNT)
        .without("kind")
        .each(construction_year=lambda row: str(row["construction_year"]))
    )
    new.rows[2] |= {"construction_year": "c. 1900", "height": 7.5}
    plan, notes = compare(new)
    assert changes(plan) == {"003": "updated"}
    assert plan.cells.table["construction_year"].to_pylist()[1:3] == ["1951", "c. 1900"]
    assert plan.records.recorded_use[0] == "residential"
    assert "New columns: height." in notes
    assert "keep their values: kind." in notes
    assert "new values: construction_year." in notes


def test_a_column_of_numbers_does_not_swallow_leading_zeros(compare):
    new = Register.of(COUNT).each(construction_year=lambda row: str(row["construction_year"]))
    new.rows[0]["construction_year"] = "0950"
    assert compare(new)[0].cells.table["construction_year"][0].as_py() == "0950"


def test_new_codes_for_the_uses_are_pointed_out(compare):
    new = Register.of(COUNT).each(kind=lambda row: "1100")
    new.rows[0]["kind"] = "home"
    del new.rows[1]
    assert "recorded use changes for 3" in compare(new)[1]


def test_blank_and_repeated_ids_are_matched_by_outline(compare):
    def spoilt(register):
        for place, ref in {0: None, 8: None, 3: "005", 9: "005"}.items():
            register.rows[place]["ref"] = ref
        return register

    plan, notes = compare(spoilt(next_year()), spoilt(Register.of(COUNT)))
    assert plan.fate[[0, 3, 4, 8, 9]].tolist() == [
        *["untouched"] * 2,
        "reshaped",
        *["untouched"] * 2,
    ]
    assert "no id, matched by outline: 2." in notes
    assert "told apart by outline: 3." in notes


def test_row_numbers_are_no_ids(compare):
    plan, notes = compare(next_year().without("ref"), Register.of(COUNT).without("ref"), id="")
    assert changes(plan) == {"2": "removed", "5": "reshaped", "7": "updated", "feature 13": "added"}
    assert "row numbers are no ids" in notes


def test_renumbered_ids_stay_with_their_outlines(compare):
    new = next_year()
    for number, row in enumerate(new.rows.values(), 1):
        row["ref"] = f"{number:03}"
    plan, notes = compare(new)
    assert plan.fate[:5].tolist() == ["untouched", "removed", "updated", "updated", "reshaped"]
    assert plan.records.source_id[[2, 4]].tolist() == ["002", "004"]
    assert "renumbered" in notes


def test_a_new_id_on_a_new_outline_is_another_building_and_an_old_id_may_move(compare):
    new = Register.of(COUNT)
    new.rows[2] |= {"ref": "900", "geometry": house(2, width=13)}
    new.rows[5]["geometry"] = house(25)
    assert changes(compare(new)[0]) == {"003": "removed", "900": "added", "006": "reshaped"}


def test_another_datum_shift_is_no_change_but_a_move_within_one_crs_is(compare):
    new = next_year().each(geometry=lambda row: translate(row["geometry"], 1.5, -0.8))
    plan, notes = compare(new, crs="EPSG:4326")
    assert changes(plan) == NEXT_YEAR
    assert "shifted alike" in notes
    assert (compare(new)[0].fate == "reshaped").sum() == COUNT - 1


def test_a_file_that_lands_elsewhere_is_refused(compare):
    new = Register.of(COUNT).each(geometry=lambda row: house(int(row["ref"]), east=900))
    with pytest.raises(ChoiceError, match="12 buildings lie elsewhere"):
        compare(new)


def test_a_building_with_a_broken_outline_is_not_retired(compare):
    new = Register.of(COUNT)
    new.rows[3]["geometry"] = None
    plan, notes = compare(new)
    assert changes(plan) == {"004": "uncovered"}
    assert "skipped" in notes


@pytest.mark.parametrize(
    ("places", "said", "covers", "removed"),
    [
        (set(range(100)) - {0, 44, 45, 99}, None, "whole", 4),
        (set(range(60)) - {24}, None, "area", 1),
        (set(range(100)) - {88, 89, 98, 99, 79, 97}, None, "area", 0),
        (set(range(60)) - {24}, Covers.WHOLE, "whole", 41),
        (set(range(60)) - {24}, Covers.SELECTION, "selection", 0),
        (set(range(0, 100, 3)), None, "selection", 0),
        ({45}, None, "selection", 0),
    ],
)
def test_a_part_does_not_retire_the_rest(compare, places, said, covers, removed):
    plan, notes = compare(Register.of(100).only(places), Register.of(100), covers=said)
    assert (plan.covers, (plan.fate == "removed").sum()) == (covers, removed)
    assert ("stay as they are" in notes) == (covers != "whole")


@settings(max_examples=25)
@given(st.integers(0, 3), st.floats(-0.06, 0.06), st.floats(0.2, 5))
def test_an_outline_changes_only_by_more_than_rounding(first, slip, extension):
    corners = np.roll(shapely.get_coordinates(house(0))[:4], first, axis=0)[::-1]
    others = shapely.Polygon(corners + slip), house(0, width=10 + extension)
    assert are_same(in_degrees(house(0), house(0)), in_degrees(*others)).tolist() == [True, False]
