"""How tall a footprint's building is, from what its source records."""

import re
from collections.abc import Iterator, Mapping
from typing import NamedTuple

LEVEL_M = 3.0
DEFAULT_LEVELS = 2
FOOT_M = 0.3048
# Beyond these, a value is a register's code for "unknown", or no building's own height.
MIN_RECORDED_M, MAX_RECORDED_M = 1, 900
MAX_LEVELS = 200

# Column names, in lower case and letters only. A height's may end with its unit.
HEIGHT_COLUMN = re.compile(
    r"(building|bldg|measured)?(height|hgt)(roof)?(?P<unit>m|ft|feet)?"
    r"|hauteur|(gebäude|gebaeude)(höhe|hoehe)|höhe|hoehe|hoogte|altura|altezza|korkeus"
)
LEVELS_COLUMN = re.compile(
    r"(building|num|no|numberof)?(levels|floors|storeys|stories)(aboveground)?"
    r"|nbetages|nombredetages|geschosse|bouwlagen|plantas|kerrosluku"
)
AMOUNT = re.compile(
    r"(?P<number>\d+(?:[.,]\d+)?) *"
    r"(?:(?P<metres>m|met(?:er|re)s?)|(?P<feet>ft|feet|')(?: *(?P<inches>\d+) *(?:in|\"))?)?"
    r"\.? *(?:;.*)?"
)


class Height(NamedTuple):
    metres: float
    basis: str
    """What it rests on, in a sentence."""


def height_of(attributes: Mapping[str, object], floors: float | None) -> Height:
    """The recorded height, else that of the floors, else a default."""
    for column, name, amount in _amounts(attributes, HEIGHT_COLUMN):
        in_feet = amount["feet"] or (name["unit"] in ("ft", "feet") and not amount["metres"])
        metres = (_number(amount) + int(amount["inches"] or 0) / 12) * (FOOT_M if in_feet else 1)
        if MIN_RECORDED_M <= metres <= MAX_RECORDED_M:
            return Height(metres, f"The recorded height, {metres:.4g} m, from “{column}”.")
    recorded = (_number(amount) for *_, amount in _amounts(attributes, LEVELS_COLUMN))
    for levels in (floors or 0, *recorded):
        if 0 < levels <= MAX_LEVELS:
            return Height(levels * LEVEL_M, f"The recorded levels: {levels:g} of {LEVEL_M:g} m.")
    basis = f"A default of {DEFAULT_LEVELS} levels of {LEVEL_M:g} m, since none is recorded."
    return Height(DEFAULT_LEVELS * LEVEL_M, basis)


def _amounts(
    attributes: Mapping[str, object], names: re.Pattern[str]
) -> Iterator[tuple[str, re.Match[str], re.Match[str]]]:
    for column, value in attributes.items():
        name = names.fullmatch(re.sub(r"[\W_]", "", column.lower()))
        if name and (amount := AMOUNT.fullmatch(str(value).strip().lower())):
            yield column, name, amount


def _number(amount: re.Match[str]) -> float:
    return float(amount["number"].replace(",", "."))
