from datetime import UTC

import pyarrow as pa
import pytest
from django.db import connection
from hypothesis import given
from hypothesis import strategies as st

from buildings import attributes

VALUES = {
    pa.bool_(): st.booleans(),
    pa.int16(): st.integers(-(2**15), 2**15 - 1),
    pa.int64(): st.integers(-(2**63), 2**63 - 1),
    pa.uint64(): st.integers(0, 2**64 - 1),
    pa.float32(): st.floats(width=32, allow_nan=False, allow_infinity=False),
    pa.float64(): st.floats(allow_nan=False, allow_infinity=False),
    pa.string(): st.text(st.characters(codec="utf-8", exclude_characters="\0")),
    pa.binary(): st.binary(),
    pa.decimal128(12, 3): st.decimals(-1000, 1000, places=3),
    pa.date32(): st.dates(),
    pa.time64("us"): st.times(),
    pa.timestamp("us"): st.datetimes(),
    pa.timestamp("us", "UTC"): st.datetimes(timezones=st.just(UTC)),
}


def through_postgres(table):
    with connection.cursor() as cursor:
        cursor.execute("SELECT unnest(%s::jsonb[])::text", [list(attributes.to_json(table))])
        stored = [row for (row,) in cursor]
    return attributes.from_json(
        stored, attributes.read_schema(table.schema.serialize().to_pybytes())
    )


@pytest.mark.django_db
@given(st.data())
def test_every_kind_of_value_comes_back_as_it_was(data):
    columns = {
        f'a "{kind}"': pa.array(
            data.draw(st.lists(st.none() | values, min_size=3, max_size=3)), kind
        )
        for kind, values in VALUES.items()
    }
    assert through_postgres(pa.table(columns)).equals(pa.table(columns))


@pytest.mark.django_db
def test_a_huge_real_number_comes_back_and_text_that_looks_like_one_is_left_alone():
    table = pa.table({"z": [-3.4e38, 1e19], "note": [f'{{"z": {10**20}}}', ""]})
    assert through_postgres(table).equals(table)


def test_a_source_with_no_columns_still_has_a_row_for_each_building():
    assert list(attributes.to_json(pa.table({"a": [1, 2]}).drop_columns("a"))) == ["{}", "{}"]
