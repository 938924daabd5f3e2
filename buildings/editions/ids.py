"""Which ids name a building for good, and when two spell the same."""

import re
from collections import Counter

import numpy as np

from core.arrays import Integers, Texts

STAND_IN = re.compile(r"feature \d+")
"""What `read_records` calls a building whose id is blank."""
NUMBER = re.compile(r"0*(\d+?)(?:\.0*)?")
SERIAL = re.compile(r"(?:feature )?(\d{1,18})")


def true_ids(ids: Texts, numbers_count: bool) -> Texts:
    """Blank the stand-ins and, unless numbers count as ids, what may be mere row numbers."""
    names = [not STAND_IN.fullmatch(id) and (numbers_count or not id.isdigit()) for id in ids]
    return np.where(names, ids, "")


def keys(ids: Texts) -> Texts:
    """One spelling for `007`, `7` and `7.0`, and for a GUID in either case, braced or bare."""
    spelt = [n[1] if (n := NUMBER.fullmatch(id)) else id.strip("{}").casefold() for id in ids]
    return np.array(spelt, dtype=object)


def namesakes(ones: Texts, others: Texts) -> tuple[Integers, Integers]:
    """The rows of each key that stands exactly once on either side."""
    here, there = _sole_rows(ones), _sole_rows(others)
    pairs = [(row, there[key]) for key, row in here.items() if key in there]
    one, other = np.array(pairs, dtype=int).reshape(-1, 2).T
    return one, other


def _sole_rows(keys: Texts) -> dict[str, int]:
    counts = Counter(keys)
    return {key: row for row, key in enumerate(keys) if key and counts[key] == 1}


def repeats(keys: Texts) -> int:
    """How many buildings share their id with another."""
    return int((keys != "").sum()) - len(_sole_rows(keys))


def stand_ins(count: int, taken: Texts) -> list[str]:
    """Names for buildings that come without an id. Their row numbers may be in use already."""
    last = max((int(n[1]) for id in taken if (n := SERIAL.fullmatch(id))), default=0)
    return [f"feature {last + number}" for number in range(1, count + 1)]
