"""A silhouette's class, from its parts, its openings and how much of its convex hull it fills."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress
from math import hypot

import cv2
import numpy as np

from core.arrays import Floats, Integers, Mask
from retrieval.descriptors.outlines import hull_of, openings_of, outlines_of, wider_than

CLASSES = ("hole", "separated", "concave", "convex")
PRECEDENCE = ("separated", "hole", "concave", "convex")
"""A silhouette has the first class that fits it, and a model's side the first that any view has."""

# Each pair of shares runs from "surely not" to "surely". The class begins at its geometric mean.
LESSER_PARTS = (0.025, 0.1)
"""All parts but the largest, as a share of the area."""
OPENINGS = (0.005, 0.02)
"""The openings' areas, as the root of their squares' sum, as a share of the outline's area."""
EMPTY_HULL = (0.09, 0.18)
"""The share of its convex hull that the outline leaves empty."""
SPECK_SHARE = 0.01
"""A part smaller than this share of the largest does not widen the hull."""
CRACK_PX = 2
"""An opening must be wider than this."""


@dataclass(frozen=True)
class Topology:
    separated: float
    hole: float
    concave: float
    """Each is a certainty from 0 to 1, so that a borderline case lies between two classes."""

    @property
    def label(self) -> str:
        return next((name for name in PRECEDENCE[:-1] if getattr(self, name) > 0.5), "convex")

    @property
    def shares(self) -> Floats:
        """How far it belongs to each of CLASSES. They sum to 1."""
        hole = (1 - self.separated) * self.hole
        plain = 1 - self.separated - hole
        return np.array([hole, self.separated, plain * self.concave, plain * (1 - self.concave)])


def topology_of(mask: Mask) -> Topology:
    outlines = outlines_of(mask)
    areas = np.array([_area(outline) for outline in outlines])
    hull = hull_of(list(compress(outlines, areas >= SPECK_SHARE * areas.max())))
    openings = outlines_of(wider_than(openings_of(mask), CRACK_PX))
    return Topology(
        separated=_certainty(1 - areas.max() / areas.sum(), LESSER_PARTS),
        hole=_certainty(hypot(*map(_area, openings)) / areas.sum(), OPENINGS),
        concave=_certainty(1 - areas.sum() / _area(hull), EMPTY_HULL),
    )


def most_telling(views: Sequence[Topology]) -> int:
    """The index of the view whose class comes first, and of those the surest."""

    def rank(index: int) -> tuple[int, float]:
        label = views[index].label
        return PRECEDENCE.index(label), -views[index].shares[CLASSES.index(label)]

    return min(range(len(views)), key=rank)


def _area(outline: Integers) -> float:
    """In pixels. An outline runs through their centres, and so leaves out half of its own."""
    return cv2.contourArea(outline) + cv2.arcLength(outline, closed=True) / 2 + 1


def _certainty(share: float, limits: tuple[float, float]) -> float:
    low, high = limits
    return float(np.log(min(max(share, low), high) / low) / np.log(high / low))
