"""Solid blocks, which a ruler tells apart better than a network does."""

import numpy as np

from buildings.shape.rings import Points, cross
from core.arrays import Floats

# The labelled O's reach a length of 1.32 widths and the I's start at 1.95. This is their
# geometric mean, and the steepness leaves both of those 98% sure.
LONG_FROM_WIDTHS = 1.6
STEEPNESS = 20
# An outline that fills this much of its enclosing rectangle has no room for a wing.
PLAIN_FROM_SHARE = 0.96
THINNEST_LENGTHS = 1e-9


def measure_blocks(corners: Points) -> tuple[Floats, Floats]:
    """Give the share of its rectangle that each outline fills, and the chance that it is long.

    The rectangle is the smallest enclosing one that is parallel to a side. With length over width
    as a, the chance is 1 / (1 + (1.6 / a)^20).
    """
    following = np.roll(corners, -1, axis=1)
    # Corners come first because numpy reduces a short last axis slowly.
    turned = np.ascontiguousarray(corners.T)[:, :, None] * np.sign(following - corners).conj()
    along, across = np.ptp(turned.real, axis=0), np.ptp(turned.imag, axis=0)
    best = np.arange(len(corners)), (along * across).argmin(axis=1)
    length = np.maximum(along[best], across[best])
    width = np.maximum(np.minimum(along[best], across[best]), THINNEST_LENGTHS * length)
    fill = cross(corners, following).sum(axis=1) / 2 / (length * width)
    is_line = width <= THINNEST_LENGTHS * length
    return np.where(is_line, 1, fill), 1 / (1 + (LONG_FROM_WIDTHS * width / length) ** STEEPNESS)
