"""What the columns of a file of POIs, roads or land use mean, and so what its features are."""

import math
import re
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from buildings.context import POI_KEYS
from buildings.records import texts
from buildings.surroundings.guessing import category_named_by, guess_categories
from buildings.surroundings.kinds import LEFT_OUT, OTHER, POIS, ROADS, Kind
from core.arrays import Texts
from core.errors import EavesError

NAME_COLUMN = re.compile(r"(?i)name[s1]?$|^nom$|naam$|^nombre|^nome$|^title$|^dba")
NOT_ITS_NAME = re.compile(r"(?i)city|town|county|ward|district|authority|owner|file|type|class")
STREET_COLUMN = re.compile(r"(?i)street|road|^st.?name")
CATEGORY_COLUMN = re.compile(
    r"(?i)[ck]ategor|class|klass|typ|tipo|kind|function|highway|amenity|land.?use|nature|^use$"
    r"|^zon(e|ing)|^code_?\d+$"
)
ADDRESS_COLUMN = re.compile(r"(?i)add?r|house.?n|ha?ui?sn|numero|uprn")
# A column with no telling name holds the categories if this share of its rows says one.
MIN_SHARE_UNDERSTOOD = 0.5
ROWS_SAMPLED = 500
# Overture nests its names and categories.
PRIMARY = r'^\{(?:.*?,)??"primary":"((?:[^"\\]|\\.)*)".*'


@dataclass(frozen=True)
class Meanings:
    """What the user says of a file. Whatever is None, or not among `values`, is guessed."""

    name: str | None = None
    """The column of names. An empty text means that there is none."""
    category: str | None = None
    values: Mapping[str, str] = field(default_factory=dict)
    """The plain category that each value of that column stands for."""
    otherwise: str | None = None
    """The category of a feature whose value is blank, or says nothing that is understood."""


def simplified(table: pa.Table) -> pa.Table:
    """Give one plain column where Overture has nested ones, or OpenStreetMap one for each key."""
    for name in {"names", "categories"}.intersection(table.column_names):
        if table[name].type == pa.string():
            primary = pc.replace_substring_regex(table[name], PRIMARY, r"\1")
            table = table.set_column(table.column_names.index(name), name, primary)
    if len(keys := [key for key in POI_KEYS if key in table.column_names]) < 2:
        return table
    tags = np.full(len(table), "", dtype=object)
    for key in reversed(keys):
        tags = np.where((values := texts(table, key)) == "", tags, f"{key}=" + values)
    return table.add_column(0, " or ".join(keys), pa.array(tags, pa.string()))


def completed(meanings: Meanings, table: pa.Table, kind: Kind, title: str) -> Meanings:
    """Guess what the user left open. The title, such as `schools`, may say what everything is."""
    if strange := {*meanings.values.values(), meanings.otherwise} - {*kind.categories, None}:
        raise EavesError(
            f"{strange.pop()!r} is no category of {kind.wanted.noun}. "
            f"Choose from: {', '.join(kind.categories)}."
        )
    names = [each.name for each in table.schema if each.type != pa.binary()]
    name, category = meanings.name, meanings.category
    if name is None:
        name = _name_column(names, kind)
    if category is None:
        category = _category_column(table, [each for each in names if each != name], kind)
    # Points with an address and no name are front doors, and would put a POI in every home.
    doors = kind is POIS and not name and any(map(ADDRESS_COLUMN.search, names))
    # `park_royal_land_use` names a place, and no category.
    titled = "" if category and kind.wanted.named_by(title) else category_named_by(title, kind)
    usual = titled or (LEFT_OUT if doors else OTHER)
    return Meanings(name, category, meanings.values, meanings.otherwise or usual)


def categories_of(table: pa.Table, kind: Kind, meanings: Meanings) -> Texts:
    """Each row's category, by `completed` meanings."""
    values = texts(table, meanings.category or "", "category-column")
    distinct = set(values)
    if absent := meanings.values.keys() - distinct:
        raise EavesError(f"The category column has no value {min(absent)!r}. Check its spelling.")
    known = guess_categories(distinct, kind) | dict(meanings.values)
    return np.array([known.get(value, meanings.otherwise) for value in values], dtype=object)


def _name_column(names: list[str], kind: Kind) -> str:
    found = (
        name
        for name in filter(NAME_COLUMN.search, names)
        if not NOT_ITS_NAME.search(name) and (kind is ROADS or not STREET_COLUMN.search(name))
    )
    return min(found, key=len, default="")


def _category_column(table: pa.Table, names: list[str], kind: Kind) -> str:
    """The column that is best understood, among those that are called or look like categories."""
    rows = np.arange(0, len(table), math.ceil(len(table) / ROWS_SAMPLED))
    scores = {}
    for name in names:
        counts = Counter(texts(table.select([name]).take(rows), name))
        share = sum(counts[value] for value in guess_categories(counts, kind)) / len(rows)
        # Some addresses are understood too, such as "Church Road", but they seldom repeat.
        repeats = len(counts) <= len(rows) / 2
        named = bool(CATEGORY_COLUMN.search(name))
        if named or share >= (MIN_SHARE_UNDERSTOOD if repeats else 1):
            scores[name] = share + MIN_SHARE_UNDERSTOOD * named
    return max(scores, key=scores.__getitem__, default="")
