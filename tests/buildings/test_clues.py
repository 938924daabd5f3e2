import numpy as np
import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from buildings.attributes import from_json, to_json
from buildings.clues import MAX_CLASSES, Clues


def said(values):
    clues = Clues.of(pa.table({"flats": values}), "", len(values))
    return [clues.words[0][at] for at in clues.classes[:, 0]] if clues.words else None


def test_numbers_are_classed_alike_however_they_were_saved():
    words = ["has flats = 0"] * 3 + ["has flats = 2.5"] * 2 + ["has no flats"]
    assert said([0, 0, 0, 2.5, 2.5, None]) == words
    assert said(["0", " 0", "0.0", "2,5", "2.5 ", ""] * 2) == words * 2


def test_the_use_and_columns_that_tell_nothing_are_left_out():
    table = pa.table(
        {"USE": ["a", "b"] * 5, "id": range(10), "town": ["x"] * 10, "blob": [b"1", b"\xff"] * 5}
    )
    assert Clues.of(table.append_column("empty", pa.nulls(10)), "use", 10).classes.shape == (10, 0)


def test_a_column_of_notes_tells_only_whether_it_is_filled():
    assert said(["a", "b", None]) == ["has flats filled in"] * 2 + ["has no flats"]


def test_measurements_count_though_no_two_are_equal():
    assert said([3.25, 1e-7, 12.5]) == [f"has flats = {n}" for n in ("3.25", "1e-07", "12.5")]


def test_what_is_not_a_number_is_blank_as_it_is_in_a_stored_layer():
    table = pa.table({"flats": [1, 1, 2, 2, np.nan, np.inf]})
    stored = from_json([*to_json(table)], table.schema)
    assert said(table["flats"]) == said(stored["flats"])


@given(st.lists(st.integers(-30, 30) | st.none(), min_size=1), st.sampled_from(["{}", "x{}"]))
def test_classes_are_few_and_do_not_depend_on_the_order_of_rows(numbers, spelling):
    values = pa.array([None if n is None else spelling.format(n) for n in numbers * 2], pa.string())
    forwards, backwards = said(values), said(values[::-1])
    assert forwards == (backwards and backwards[::-1])
    assert len(np.unique(forwards or [])) <= MAX_CLASSES + 2
