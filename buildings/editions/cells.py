"""Merging an edition's columns into a layer's, whatever its format did to names and types."""

import re
from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime
from decimal import Decimal
from itertools import chain

import numpy as np
import orjson
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from buildings.formats.columns import Column, as_text, table_of
from buildings.records import texts
from buildings.results import SHAPEFILE_NAME_LENGTH
from core.arrays import Integers, Mask, Texts

ROW_NUMBERS = ("fid", "ogc_fid", "objectid")
"""Columns that GIS programs add, and number anew, whenever they save."""
NUMBER = re.compile(r"[+-]?\d*[.,]?\d+(e[+-]?\d{1,3})?", re.IGNORECASE)
SEPARATOR = re.compile(r"[ :.-]")
DIGITS_KEPT = 12  # Of a fraction, by every format.
TRUTHS = {"true": 1, "false": 0}


def in_our_names(names: Sequence[str], ours: Sequence[str]) -> list[str]:
    """Spell an edition's columns as the layer does, in spite of case, separators and cuts."""
    spelt = {name: name for name in names}
    for alike in (_same_words, _same_but_cut):
        free = [name for name in ours if name not in spelt.values()]
        strange = [name for name, known in spelt.items() if known not in ours]
        pairs = [(name, our) for name in strange for our in free if alike(name, our)]
        uses = Counter(chain.from_iterable(pairs))
        spelt |= {name: our for name, our in pairs if uses[name] == uses[our] == 1}
    return list(spelt.values())


def _same_words(one: str, other: str) -> bool:
    return SEPARATOR.sub("_", one.casefold()) == SEPARATOR.sub("_", other.casefold())


def _same_but_cut(one: str, other: str) -> bool:
    short, long = sorted((one.casefold(), other.casefold()), key=len)
    return short == long.encode()[:SHAPEFILE_NAME_LENGTH].decode(errors="ignore")


@dataclass(frozen=True)
class Merged:
    table: pa.Table
    """The layer's rows, and then the new buildings'."""
    changed: dict[str, Mask]
    """For each column of the edition, the rows that take a new value."""
    new: list[str]
    missing: list[str]
    """The columns that the edition lacks. They keep their values."""
    retyped: list[str]
    """The columns whose type had to widen to hold the new values."""


def merge(held: pa.Table, count: int, edition: pa.Table, rows: Integers, id_column: str) -> Merged:
    """Put the edition's rows at these `rows`. From `count`, the number held, they are new."""
    total = max(count, rows.max() + 1)
    columns = {
        field.name: pa.chunked_array(
            [*held[field.name].chunks, pa.nulls(total - count, field.type)]
        )
        for field in held.schema
    }
    counted = {name for name in (*columns, *edition.column_names) if name.lower() in ROW_NUMBERS}
    counted -= {id_column}
    changed = {}
    for name, given in zip(edition.column_names, edition.columns, strict=True):
        old = columns.get(name, pa.chunked_array([pa.nulls(total, given.type)]))
        differs = rows >= count if name in counted else ~_same(old.take(rows), given)
        if name in columns or (differs.any() and name not in counted):
            columns[name] = _with_values(old, rows[differs], given.filter(differs))
            changed[name] = np.isin(np.arange(total), rows[differs])
    ours = held.column_names
    return Merged(
        table_of(list(columns), list(columns.values()), total),
        changed,
        new=[name for name in columns if name not in ours],
        missing=[name for name in ours if name not in {*edition.column_names, *counted}],
        retyped=[name for name in ours if columns[name].type != held[name].type],
    )


def spelt(column: Column) -> Texts:
    """Any column as trimmed text, which is empty where it has no value."""
    readable = column if types.is_floating(column.type) else as_text(column)
    return texts(pa.table({"value": readable}), "value")


def _same(ones: Column, others: Column) -> Mask:
    """Whether values mean the same: `7` and `007` do, unless both columns are of text."""
    same = pc.and_(ones.is_null(), others.is_null())
    if ones.type == others.type:
        same = pc.or_(same, pc.equal(ones, others).fill_null(False))
    same = same.to_numpy().copy()
    meaning = _as_object if ones.type == others.type == pa.string() else _as_value
    pairs = zip(spelt(ones.filter(~same)), spelt(others.filter(~same)), strict=True)
    same[~same] = [one == other or meaning(one) == meaning(other) for one, other in pairs]
    return same


def _as_object(text: str) -> object:
    """The order of the keys in JSON, such as OpenStreetMap's rarer tags, means nothing."""
    if text.startswith("{"):
        with suppress(orjson.JSONDecodeError):
            return orjson.loads(text)
    return text


def _as_value(text: str) -> object:
    if NUMBER.fullmatch(text):
        number = Decimal(text.replace(",", "."))
        return number if number == int(number) else Decimal(f"{number:.{DIGITS_KEPT}g}")
    with suppress(ValueError):
        time = datetime.fromisoformat(text.replace("/", "-"))
        return time if time.tzinfo else time.replace(tzinfo=UTC)
    return TRUTHS.get(text.lower(), text)


def _with_values(old: Column, rows: Integers, values: Column) -> Column:
    """Set these rows, in the column's own type if that holds the values, or else a wider one."""
    is_number = types.is_integer(old.type) or types.is_floating(old.type)
    for kind in (old.type, *[pa.int64(), pa.float64()] * is_number, pa.string()):
        if (new := _as(values, kind)) is not None and (kept := _as(old, kind)) is not None:
            order = np.arange(len(old))
            order[rows] = len(old) + np.arange(len(rows))
            return pa.chunked_array([*kept.chunks, *new.chunks], kind).take(order)
    raise AssertionError("Text holds any value.")


def _as(column: Column, kind: pa.DataType) -> Column | None:
    """The column in this type, unless that would alter a value or drop its leading zeros."""
    if column.type == kind:
        return column
    words = spelt(column)
    text = pa.chunked_array([pa.array(words, pa.string(), mask=words == "")])
    if kind == pa.string():
        return text
    padded = pc.any(pc.match_substring_regex(text, r"^0\d+$")).as_py()
    for source in () if padded else (text, column):
        with suppress(pa.ArrowInvalid, pa.ArrowNotImplementedError):
            if _same(converted := source.cast(kind), column).all():
                return converted
    return None
