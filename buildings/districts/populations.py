"""Numbers of people, as statistics offices publish them and spreadsheets save them."""

import re
from collections.abc import Sequence

from core.errors import EavesError

MAX_PEOPLE = 1_000_000_000
NOT_GIVEN = re.compile(r"[-\u2013\u2014.:…]*|#?n/?a|nan|null|none", re.IGNORECASE)


def _notation(thousands: str, decimal: str) -> re.Pattern[str]:
    mark = rf"[{thousands}\s'\u2019]"
    grouped = rf"[1-9]\d{{0,2}}(?:{mark}\d\d)*(?:{mark}\d{{3}})+"  # Pairs too, as in 1,23,456.
    return re.compile(rf"(?i)({grouped}(?!.*e)|\d+)(?:[{decimal}](\d+))?(e\+?\d+)?")


NOTATIONS = (_notation(",", "."), _notation(".", ","))


def read_populations(cells: Sequence[str], names: Sequence[str]) -> list[int | None]:
    """Each cell in whole people, or None if it gives none. `names` says whose cell it is.

    People come whole, so `1,234` and `1.234` are thousands unless another cell rules that out.
    """
    owners = {
        cell: name for cell, name in zip(cells, names, strict=True) if not NOT_GIVEN.fullmatch(cell)
    }
    english, continental = (_numbers(list(owners), notation) for notation in NOTATIONS)
    for cell, name in owners.items():
        if cell not in english and cell not in continental:
            raise EavesError(
                f"The population of {name} is “{cell[:40]}”, which is not a number of people. "
                "Mend it, or leave it empty."
            )
    readings = [each for each in (english, continental) if len(each) == len(owners)]
    if len(readings) > 1:
        as_thousands = {cell: max(english[cell], continental[cell]) for cell in owners}
        readings = [each for each in readings if each == as_thousands]
    if not readings:
        first, second = (next(cell for cell in owners if mark in cell) for mark in ",.")
        raise EavesError(
            f"The population of {owners[first]} is “{first}” and that of {owners[second]} is "
            f"“{second}”, so it is not clear which mark parts the thousands. Write them one way."
        )
    return [round(readings[0][cell]) if cell in owners else None for cell in cells]


def _numbers(cells: Sequence[str], notation: re.Pattern[str]) -> dict[str, float]:
    """The value of each cell that is a possible number of people in this notation."""
    numbers = {
        cell: float("{}.{}{}".format(re.sub(r"\D", "", match[1]), *match.groups("")[1:]))
        for cell in cells
        if (match := notation.fullmatch(cell))
    }
    return {cell: number for cell, number in numbers.items() if number <= MAX_PEOPLE}
