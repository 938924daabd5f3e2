"""Arrays of indices, which stand in for loops and bound the memory that a step takes."""

import numpy as np

from core.arrays import Integers


def batches(count: int, size: int) -> list[Integers]:
    """Split `range(count)` into one or more batches of at most `size`."""
    return np.array_split(np.arange(count), count // size + 1)


def runs(first: Integers, count: Integers) -> tuple[Integers, Integers]:
    """Lay the ranges `first[i] : first[i] + count[i]` end to end. Gives each `i` and each value."""
    owner = np.repeat(np.arange(len(first)), count)
    return owner, np.arange(len(owner)) + (first - np.cumsum(count) + count)[owner]
