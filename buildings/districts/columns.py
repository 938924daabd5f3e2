"""Which columns of a file of boundaries hold the districts' names and populations."""

import re
from dataclasses import dataclass

import pyarrow as pa

from buildings.records import texts

NAME_WORDS = re.compile(r"nam[en]|naam|navn|nimi|nazwa|n[aá]zev|libel|^nom|_nom|nm$", re.IGNORECASE)
DISTRICT_WORDS = re.compile(
    r"district|ward|neighbo|borough|parish|quart|bezirk|stadtteil|wijk|buurt|barrio|bairro|label",
    re.IGNORECASE,
)
POPULATION_WORDS = re.compile(
    r"(?<![a-z])(tot(al)?)?(pop(ula[a-zçã]*|ol[a-z]*|tot(al)?)?|ewz?|inw)(?![a-z])|resident(?!ial)"
    r"|inhabit|habitant|abitant|einwohn|bev(ö|oe|o)lk|inwoner|poblaci|befolk|asukas|asukkaat"
    r"|ludno|obyvat|people|persons",
    re.IGNORECASE,
)
NOT_A_TOTAL = re.compile(
    r"dens|dicht|km|pct|perc|share|rate|ratio\b|date|year|source|rank|male|\d+_\d+|under|over",
    re.IGNORECASE,
)
LETTER, DIGIT = re.compile(r"[^\W\d_]"), re.compile(r"\d")
ROWS_SAMPLED = 1000


@dataclass(frozen=True)
class DistrictColumns:
    """An empty name means that there is no such column."""

    name: str
    population: str


def guess_columns(table: pa.Table) -> DistrictColumns:
    sample = table.slice(0, ROWS_SAMPLED)
    values = {
        field.name: set(texts(sample, field.name)) - {""}
        for field in table.schema
        if field.type != pa.binary()
    }
    totals = [
        name
        for name in values
        if POPULATION_WORDS.search(name)
        and not NOT_A_TOTAL.search(name)
        and any(map(DIGIT.match, values[name]))
    ]

    named = (name for name in values if NAME_WORDS.search(name) or DISTRICT_WORDS.search(name))
    finest = max((len(values[name]) for name in named), default=len(sample))

    def as_a_name(column: str) -> tuple[int, ...]:
        distinct = values[column]
        return (
            2 * len(distinct) > finest,  # Not the town or county that the districts belong to.
            bool(NAME_WORDS.search(column)),
            any(LETTER.search(value) and not DIGIT.search(value) for value in distinct),
            bool(DISTRICT_WORDS.search(column)),
            len(distinct),
        )

    names = [name for name in values if values[name] and name not in totals]
    return DistrictColumns(max(names, key=as_a_name, default=""), min(totals, key=len, default=""))
