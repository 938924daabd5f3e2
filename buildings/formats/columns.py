"""Attribute columns: making any table flat, and changing a type only when no value changes."""

import json
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from buildings.formats.names import free_name
from core.arrays import Integers

# A column takes the first of these types that gives its text back as it was, so 007 stays text.
TYPES = (pa.int64(), pa.float64(), pa.bool_(), pa.date32())

type Column = pa.ChunkedArray


def map_columns(table: pa.Table, change: Callable[[Column], Column]) -> pa.Table:
    for index, name in enumerate(table.column_names):
        table = table.set_column(index, name, change(table.column(index)))
    return table


def map_values(column: Column, change: Callable[[Any], str]) -> Column:
    """Turn each value that is not null into text."""
    values = [None if value is None else change(value) for value in column.to_pylist()]
    return pa.chunked_array([values], pa.string())


def table_of(names: Sequence[str], columns: Sequence[Column], rows: int) -> pa.Table:
    """Make a table that knows its length even if it has no column."""
    return pa.table([pa.nulls(rows), *columns], ["", *names]).remove_column(0)


def rows_of(table: pa.Table, rows: Integers) -> pa.Table:
    return table_of(table.column_names, [column.take(rows) for column in table.columns], len(rows))


def renamed(table: pa.Table, names: Sequence[str]) -> pa.Table:
    return table_of(names, table.columns, len(table))


def flattened(table: pa.Table) -> pa.Table:
    """Give every column a name of its own and a plain type that any database can hold."""
    names: list[str] = []
    for number, raw in enumerate(table.column_names, 1):
        name = raw.replace("\0", "") or f"field_{number}"
        names.append(free_name(name, [*names, *table.column_names]) if name in names else name)
    return table_of(names, [_flat(column) for column in table.columns], len(table))


def _flat(column: Column) -> Column:
    kind = column.type
    if isinstance(kind, pa.BaseExtensionType):
        if kind == pa.uuid():
            return map_values(column, str)
        return _flat(pa.chunked_array([part.storage for part in column.chunks], kind.storage_type))
    if types.is_dictionary(kind):
        return _flat(column.cast(kind.value_type))
    if types.is_nested(kind):
        return map_values(column, json_text)
    if kind in (pa.string(), pa.large_string(), pa.string_view()):
        return _clean_text(column.cast(pa.string()))
    if kind in (pa.large_binary(), pa.binary_view()) or types.is_fixed_size_binary(kind):
        return column.cast(pa.binary())
    if types.is_duration(kind):
        return map_values(column.cast(pa.int64()), lambda value: f"{value} {kind.unit}")
    plain = {pa.null(): pa.string(), pa.float16(): pa.float32(), pa.date64(): pa.date32()}
    return column.cast(plain.get(kind, kind), safe=False)


def _clean_text(column: Column) -> Column:
    try:
        column.validate(full=True)
    except pa.ArrowInvalid:
        column = map_values(column.cast(pa.binary()), lambda raw: raw.decode(errors="replace"))
    return pc.replace_substring(column, "\0", "")


def plain_text(value: object) -> str:
    """Spell a value that JSON has no type for."""
    return value.hex() if isinstance(value, bytes) else str(value)


def json_text(value: object) -> str:
    return json.dumps(value, ensure_ascii=False, separators=(",", ":"), default=plain_text)


def as_text(column: Column) -> Column:
    """Spell any flat column: bytes in hexadecimal, and times as in ISO 8601."""
    if types.is_binary(column.type):
        return map_values(column, plain_text)
    text = column.cast(pa.string())
    return pc.replace_substring(text, " ", "T") if types.is_timestamp(column.type) else text


def exactly_as(column: Column, kinds: Iterable[pa.DataType]) -> Column:
    """Convert to the first of these types that keeps every value as it is, or else to text."""
    for kind in kinds:
        with suppress(pa.ArrowInvalid):
            # Arrow's direct cast from a decimal is not the nearest float.
            converted = (as_text(column) if types.is_decimal(column.type) else column).cast(kind)
            if converted.cast(column.type).equals(column):
                return converted
    return as_text(column)


def typed(text: Column) -> Column:
    """A column of a format that has only text."""
    if text.null_count == len(text):
        return text
    if (typed := exactly_as(text, TYPES)).type != pa.string():
        return typed
    # Many programs write a whole number in a column of real ones as 12.0.
    reals = exactly_as(pc.replace_substring_regex(text, r"^(-?\d+)\.0$", r"\1"), [pa.float64()])
    return text if reals.type == pa.string() else reals


def decimal_as_number(column: Column) -> Column:
    """Whole or real numbers if that changes no value, and otherwise text."""
    return exactly_as(column, [pa.float64()] if column.type.scale else [pa.int64()])


def widened(column: Column) -> Column:
    """Single precision as double, by way of text, or 4.7 would become 4.699999809265137."""
    return as_text(column).cast(pa.float64())
