"""Turns an image of labels into polygons that follow the pixels' edges, all labels at once."""

import numpy as np
import shapely
from shapely import Polygon

from core.arrays import Integers
from core.polygons import largest_parts


def trace(labels: Integers) -> dict[int, Polygon]:
    """The outline of each label above 0, in pixels with x right and y down. Holes are kept.

    Pixels join by their sides. Of a label in several parts, the one that encloses most is kept.
    """
    label, x, y, to_east, to_south, leaves_sideways = _corners(labels)
    if not len(label):
        return {}
    # Along one row of one label, corners pair off as the ends of its edges. So too down a column.
    sideways = _partners(label, y, 2 * x + to_east)
    upright = _partners(label, x, 2 * y + to_south)
    following = np.where(leaves_sideways, sideways, upright)
    order, ring = _cycles(following)

    areas = np.bincount(ring, (x * (y[following] - y))[order])  # Negative for a hole.
    ring_label = label[order[np.searchsorted(ring, np.arange(len(areas)))]]
    kept = np.lexsort((-areas, ring_label))
    is_shell = np.diff(ring_label[kept], prepend=0) > 0
    names, is_kept = ring_label[kept[is_shell]], is_shell | (areas[kept] < 0)
    rings = shapely.linearrings(x[order], y[order], indices=ring)
    polygons = shapely.polygons(rings[kept[is_kept]], indices=is_shell[is_kept].cumsum() - 1)

    # A ring may touch itself at a pixel's corner, and a hole may be that of a part left out.
    broken = ~shapely.is_valid(polygons)
    polygons[broken] = largest_parts(shapely.make_valid(polygons[broken], method="structure"))
    return dict(zip(names.tolist(), polygons, strict=True))


def _corners(labels: Integers) -> tuple[np.ndarray, ...]:
    """Each corner of each label: label, x, y, which way its two edges point, and which leads on."""
    padded = np.pad(labels, 1)
    across, down = padded[:, 1:] != padded[:, :-1], padded[1:] != padded[:-1]
    turns = (across[1:] | across[:-1]) & (down[:, 1:] | down[:, :-1])
    y, x = np.divmod(np.flatnonzero(turns), turns.shape[1])
    around = [[padded[y + south, x + east] for east in (0, 1)] for south in (0, 1)]
    found = []
    for south, east in np.ndindex(2, 2):
        own, opposite = around[south][east], around[1 - south][1 - east]
        as_beside, as_above = own == around[south][1 - east], own == around[1 - south][east]
        convex, concave = ~as_beside & ~as_above, as_beside & as_above & (own != opposite)
        at = np.flatnonzero((convex | concave) & (own > 0))
        flip = concave[at]
        found.append((own[at], x[at], y[at], flip != east, flip != south, flip != (east == south)))
    return tuple(map(np.concatenate, zip(*found, strict=True)))


def _partners(label: Integers, line: Integers, place: Integers) -> Integers:
    """Pair the first corner on each label's line with the second, the third with the fourth..."""
    order = np.argsort(
        (label.astype(np.int64) * (line.max() + 1) + line) * (place.max() + 1) + place
    )
    partners = np.empty_like(order)
    partners[order] = order.reshape(-1, 2)[:, ::-1].ravel()
    return partners


def _cycles(following: Integers) -> tuple[Integers, Integers]:
    """List a permutation's members cycle by cycle, with the cycle of each, by pointer doubling."""
    count = len(following)
    # The least member within reach and the steps to it, as one number: member * count + steps.
    least, jump, reach = np.arange(count) * count, following, 1
    while ((ahead := least[jump] + reach) < least).any():
        least, jump, reach = np.minimum(least, ahead), jump[jump], 2 * reach
    first, steps = np.divmod(least, count)
    order = np.argsort(first * count - steps)
    return order, np.cumsum(np.diff(first[order], prepend=0) > 0)
