"""The seven features of a side, after the deep graph filter network (DGFN) paper."""

import numpy as np

from buildings.shape.rings import Points, cross
from core.arrays import Floats

FEATURES = (
    "length",
    "turning angle",
    "link length",
    "link turning angle",
    "start distance",
    "end distance",
    "triangle area",
)


def side_features(corners: Points) -> Floats:
    """Turn anticlockwise (outlines, sides) corners into (outlines, sides, 7) features.

    The centre is the outline's centre of length, and a link joins it to a side's midpoint. An
    angle is the turn from the previous side or link, in full turns. A length, a distance from the
    centre, or the area between the centre and the side, is a share of its sum over the outline.
    """
    start = _one_handed(_centred(corners))
    end = np.roll(start, -1, axis=1)
    side, link = end - start, (start + end) / 2
    columns = (
        _share(abs(side)),
        _turn(side),
        _share(abs(link)),
        _turn(link),
        _share(abs(start)),
        _share(abs(end)),
        _share(abs(cross(start, end))),
    )
    return np.stack(columns, axis=-1, dtype=np.float32)


def _centred(corners: Points) -> Points:
    following = np.roll(corners, -1, axis=1)
    weights = _share(abs(following - corners))
    return corners - (weights * (corners + following) / 2).sum(axis=1, keepdims=True)


def _one_handed(corners: Points) -> Points:
    """Choose between an outline and its mirror image, so that the two get the same answer."""
    following = np.roll(corners, -1, axis=1)
    hand = (abs(following - corners) * (abs(following) - abs(corners))).sum(axis=1, keepdims=True)
    return np.where(hand < 0, np.roll(corners[:, ::-1].conj(), 1, axis=1), corners)


def _share(values: Floats) -> Floats:
    return values / np.maximum(values.sum(axis=1, keepdims=True), np.finfo(float).tiny)


def _turn(vectors: Points) -> Floats:
    return np.angle(vectors * np.roll(vectors, 1, axis=1).conj()) / (2 * np.pi)
