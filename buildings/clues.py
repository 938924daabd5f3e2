"""A source's other columns, such as a count of dwellings, each cut into a few classes."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Self

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from core.arrays import Floats, Integers

MAX_COLUMNS = 64
MAX_CLASSES = 12
# A column of ids or notes tells only whether it is filled. Numbers with fractions are no ids.
UNIQUE_FROM_SHARE = 0.9
NUMBER = r"^-?\d{1,18}([.,]\d+)?([eE][-+]?\d{1,2})?$"
MAX_VALUE_LETTERS = 40


@dataclass(frozen=True)
class Clues:
    classes: Integers
    """A row for each building, and a column for each clue. Class 0 is a blank."""
    words: list[list[str]]
    """For each clue, what each of its classes says of a building."""

    @classmethod
    def none(cls, buildings: int) -> Self:
        return cls(np.empty((buildings, 0), np.uint8), [])

    @classmethod
    def of(cls, table: pa.Table, use_column: str, buildings: int) -> Self:
        """From every column but the use itself, if it tells any two buildings apart."""
        columns: list[Integers] = []
        words = []
        for name, column in zip(table.column_names, table.columns, strict=True):
            if name.lower() == use_column.lower() or pa.types.is_binary(column.type):
                continue
            classes, values = _classes(column)
            if len(columns) < MAX_COLUMNS and len(classes) and np.ptp(classes):
                columns.append(classes)
                words.append([f"has no {name}", *(f"has {name} {value}" for value in values)])
        return cls(np.column_stack(columns), words) if columns else cls.none(buildings)

    def __getitem__(self, rows: Integers) -> Self:
        return type(self)(self.classes[rows], self.words)


def _classes(column: pa.ChunkedArray) -> tuple[Integers, list[str]]:
    """Each row's class, and the words for all but the blank one. The column's type is ignored."""
    if pa.types.is_floating(column.type):  # A stored layer keeps no NaN or infinity either.
        column = pc.if_else(pc.is_finite(column), column, None)
    texts = pc.utf8_trim_whitespace(column.cast(pa.string()))
    distinct = pc.unique(texts.filter(pc.not_equal(texts, "")))
    which = pc.index_in(texts, distinct).fill_null(-1).to_numpy()
    counts = np.bincount(which[which >= 0])
    numbers = np.empty(0)
    if pc.all(pc.match_substring_regex(distinct, NUMBER)).as_py():
        numbers = pc.replace_substring(distinct, ",", ".").cast(pa.float64()).to_numpy()
    if len(distinct) >= UNIQUE_FROM_SHARE * counts.sum() and not (numbers % 1).any():
        classes, words = np.zeros(len(distinct), int), ["filled in"]
    elif len(numbers):
        classes, words = _ranges(numbers, counts)
    else:
        classes, words = _commonest(distinct.to_pylist(), counts)
    return np.append(classes + 1, 0).astype(np.uint8)[which], words


def _ranges(numbers: Floats, counts: Integers) -> tuple[Integers, list[str]]:
    """Ranges that hold about equally many rows. A common number has one to itself."""
    values, which = np.unique(numbers, return_inverse=True)
    rows = np.bincount(which, counts)
    middle = (np.cumsum(rows) - rows / 2) / rows.sum()
    _, first, classes = np.unique(middle * MAX_CLASSES // 1, return_index=True, return_inverse=True)
    spans = ((values[start], values[stop - 1]) for start, stop in pairwise([*first, len(values)]))
    words = [f"= {low:g}" if low == high else f"from {low:g} to {high:g}" for low, high in spans]
    return classes[which], words


def _commonest(values: list[str], counts: Integers) -> tuple[Integers, list[str]]:
    """A class for each of the commonest values, and one for the rest."""
    order = sorted(range(len(values)), key=lambda at: (-counts[at], values[at]))
    words = [f"= {values[at][:MAX_VALUE_LETTERS]}" for at in order[:MAX_CLASSES]]
    return np.argsort(order).clip(max=MAX_CLASSES), [*words, "filled in"]
