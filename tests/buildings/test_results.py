import numpy as np
import pyarrow as pa
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from buildings.formats.read import read_footprints
from buildings.formats.write import FORMATS, write_layer
from buildings.records import Columns, read_records
from buildings.results import COLUMNS, Results, result_table, unmarked_edits, without_results
from core.crs import WGS84

OUTLINES = shapely.box(np.arange(4) / 1000, 50, np.arange(4) / 1000 + 1e-4, 50.0001, ccw=False)
RESULTS = Results(
    source_id=np.array(["007", "way/2", "way/3", "way/4"], object),
    shape=np.array(["L", "O", "other", ""], object),
    shape_confidence=np.array([0.5, 1, 0.25, np.nan]),
    use=np.array(["residential", "non_residential", "residential", ""], object),
    use_source=np.array(["recorded", "corrected", "predicted", ""], object),
    p_residential=np.array([0.75, 0.5, 0.875, np.nan]),
    area_m2=np.full(4, 80.5),
    courtyards=np.array([0, 1, 0, 0]),
    use_type=np.array(["apartments", "civic", "house", ""], object),
    use_type_source=np.array(["recorded", "corrected", "predicted", ""], object),
    shape_source=np.array(["predicted", "corrected", "predicted", ""], object),
)
CLASHING = {"Shape": list("abcd"), "use": ["shop", "home", "", "home"], "use_src": list("efgh")}


def reimported(path, attributes):
    table = result_table(pa.table(attributes), RESULTS)
    write_layer(path, table, OUTLINES, WGS84, attribution="© The city")
    return read_footprints(path)


def test_our_columns_come_first_and_blanks_are_null():
    table = result_table(pa.table(CLASHING), RESULTS)
    assert table.column_names == [*COLUMNS, "Shape_src", "use_src_src", "use_src"]
    last = table.to_pylist()[-1]
    assert [name for name, value in last.items() if value is None] == [*COLUMNS[1:6], *COLUMNS[8:]]


@given(st.lists(st.from_regex(r"(use|USE|shape|x)(_src){0,2}", fullmatch=True), unique=True))
def test_a_second_export_has_the_names_of_the_first(names):
    first = result_table(pa.table({name: [name] * 4 for name in names}), RESULTS)
    source, _, _ = without_results(first, RESULTS.source_id)
    assert len(set(first.column_names)) == first.num_columns
    assert result_table(source, RESULTS).equals(first)


@pytest.mark.parametrize("format", FORMATS.values(), ids=FORMATS)
@pytest.mark.parametrize("source", [{}, {"Shape": list("abcd"), "use": list("efgh")}])
def test_an_export_imports_as_its_source_did(tmp_path, format, source):
    footprints = reimported(tmp_path / f"first{format.suffix}", source)
    assert footprints.attributes.to_pydict() == source
    assert (len(footprints.attributes), footprints.attribution) == (4, "© The city")
    named = Columns(id="source_id", use="use", residential=["residential"])
    for columns in (Columns(), named):
        records = read_records(footprints, columns)
        assert list(records.source_id) == list(RESULTS.source_id)
        assert list(records.use) == ["residential", "non_residential", "", ""]
        assert list(records.use_source) == ["recorded", "corrected", "", ""]
        assert list(records.use_type) == ["apartments", "civic", "", ""]
        assert list(records.use_type_source) == ["recorded", "corrected", "", ""]
        assert list(records.corrected_shape) == ["", "O", "", ""]


def test_a_shapefile_is_recognised_without_its_metadata(tmp_path):
    reimported(tmp_path / "first.shp", {"name": list("abcd")})
    (tmp_path / "first.shp.xml").unlink()
    assert read_footprints(tmp_path / "first.shp").attributes.column_names == ["name"]


@pytest.mark.parametrize("name", ["use", "use_src"])
def test_a_correction_outranks_the_sources_own_column(tmp_path, name):
    footprints = reimported(tmp_path / "first.gpkg", {"use": CLASHING["use"]})
    records = read_records(footprints, Columns(use=name, residential=["home"]))
    assert list(records.use) == ["non_residential", "non_residential", "", "residential"]
    assert list(records.use_source) == ["recorded", "corrected", "", "recorded"]
    assert records.recorded_use[1] == "residential"


def test_a_register_with_similar_columns_is_not_taken_for_an_export():
    table = pa.table({"source_id": ["a"], "use": ["residential"], "use_source": ["survey"]})
    assert without_results(table, np.array(["0"], object)) == (table, ["0"], None)


def test_an_export_of_an_earlier_release_keeps_the_sources_own_use_type():
    table = result_table(pa.table({"use_type": list("abcd")}), RESULTS)
    earlier = table.drop_columns(["use_type", "use_type_source"])
    earlier = earlier.rename_columns({"use_type_src": "use_type"})
    source, _, exported = without_results(earlier, RESULTS.source_id)
    assert source.to_pydict() == {"use_type": list("abcd")}
    assert set(exported.use_type) == {""}


def test_an_export_from_before_shapes_could_be_corrected_keeps_its_corrections():
    table = result_table(pa.table({"shape_source": ["survey", "corrected", "", ""]}), RESULTS)
    earlier = table.drop_columns("shape_source")
    earlier = earlier.rename_columns({"shape_source_src": "shape_source"})
    source, _, exported = without_results(earlier, RESULTS.source_id)
    assert source.column_names == ["shape_source"]
    assert list(exported.corrected_use) == ["", "non_residential", "", ""]
    assert set(exported.corrected_shape) == {""}


def test_a_corrected_shape_has_no_confidence():
    table = result_table(pa.table({}), RESULTS)
    assert table["shape_confidence"].to_pylist() == [0.5, None, 0.25, None]


def test_a_correction_typed_into_an_export_counts_however_it_is_spelt_or_else_is_listed():
    typed = {
        "use": ["Non-residential", "shop", "residential", "residential"],
        "use_source": ["Corrected", "corrected", "predicted", "predicted"],
        "use_type": ["", "", "civic", "House"],
        "use_type_source": ["", "", "corrected", "corrected"],
        "shape": ["l", "Other", "round", "O"],
        "shape_source": ["corrected", "CORRECTED", "corrected", "predicted"],
    }
    table = pa.table(result_table(pa.table({}), RESULTS).to_pydict() | typed)
    _, ids, labels = without_results(table, RESULTS.source_id)
    assert list(labels.corrected_use) == ["non_residential", "", "", "residential"]
    assert list(labels.corrected_type) == ["", "", "", "house"]
    assert list(labels.corrected_shape) == ["L", "other", "", ""]
    flaws = [(flaw.id, flaw.reason.split()[2]) for flaw in unmarked_edits(table, ids)]
    assert flaws == [("way/2", "use"), ("way/3", "use_type"), ("way/3", "shape")]


def edited(**columns):
    return pa.table(result_table(pa.table({}), RESULTS).to_pydict() | columns)


def test_one_mistyped_cell_costs_no_other_row_its_record_or_correction():
    table = edited(
        use=["residential", "non_residential", "house", "residential"],
        use_source=["recorded", "corrected", "recorded", "manual"],
    )
    _, ids, labels = without_results(table, RESULTS.source_id)
    assert list(labels.use) == ["residential", "non_residential", "", ""]
    assert [flaw.id for flaw in unmarked_edits(table, ids)] == ["way/3", "way/4"]


@pytest.mark.parametrize(
    ("column", "row", "value"),
    [
        ("use", 2, ""),
        ("use", 3, "residential"),
        ("use_type", 2, "civic"),
        ("use_type_source", 2, "fixed"),
        ("shape_source", 2, "by hand"),
    ],
)
def test_an_edit_that_does_not_count_is_listed(column, row, value):
    values = getattr(RESULTS, column).copy()
    values[row] = value
    (flaw,) = unmarked_edits(edited(**{column: values}), RESULTS.source_id)
    assert flaw.id == RESULTS.source_id[row]
    assert f"its {column} " in flaw.reason
