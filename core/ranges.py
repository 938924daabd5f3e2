"""Arrays of indices, which stand in for loops and bound the memory that a step takes."""

from collections.abc import Callable

import numpy as np

from core.arrays import Geometries, Integers

# Geometries made along the way take far more memory than the numbers taken from them.
GEOMETRIES_AT_ONCE = 20_000


def batches(count: int, size: int) -> list[Integers]:
    """Split `range(count)` into one or more batches of at most `size`."""
    return np.array_split(np.arange(count), count // size + 1)


def in_batches(
    measure: Callable[[Geometries], tuple[np.ndarray, ...]], geometries: Geometries
) -> list[np.ndarray]:
    """Measure a batch at a time, and join each of the arrays that come back."""
    parts = [measure(geometries[rows]) for rows in batches(len(geometries), GEOMETRIES_AT_ONCE)]
    return [np.concatenate(arrays) for arrays in zip(*parts, strict=True)]


def runs(first: Integers, count: Integers) -> tuple[Integers, Integers]:
    """Lay the ranges `first[i] : first[i] + count[i]` end to end. Gives each `i` and each value."""
    owner = np.repeat(np.arange(len(first)), count)
    return owner, np.arange(len(owner)) + (first - np.cumsum(count) + count)[owner]
