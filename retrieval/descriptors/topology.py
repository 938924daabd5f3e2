"""A silhouette's class, from its openings, its parts and how much of its convex hull it fills."""

import cv2
import numpy as np

from core.arrays import Floats, Mask

CLASSES = ("hole", "separated", "concave", "convex")
# Each pair runs from "surely not" to "surely". A class begins halfway, on a scale of ratios.
HOLE_SHARES = (0.003, 0.02)
"""The largest opening, as a share of the area within the outline."""
PART_SHARES = (0.015, 0.08)
"""All but the largest part, as a share of the area."""
MISSING_SHARES = (0.09, 0.18)
"""What the outline leaves empty of its convex hull."""


def measure(mask: Mask) -> tuple[float, float, float]:
    contours, _ = cv2.findContours(mask.view(np.uint8), cv2.RETR_CCOMP, cv2.CHAIN_APPROX_SIMPLE)
    signed = np.array([cv2.contourArea(ring, oriented=True) for ring in contours])
    rims = np.array([cv2.arcLength(ring, closed=True) for ring in contours]) / 2
    outer = signed <= 0
    parts = (rims - signed + 1)[outer]
    holes = (signed - rims + 1)[~outer]
    sizeable = [
        c
        for c, a in zip([c for c, o in zip(contours, outer) if o], parts)
        if a >= PART_SHARES[0] * parts.max()
    ]
    hull = cv2.convexHull(np.concatenate(sizeable))
    hull_area = cv2.contourArea(hull) + cv2.arcLength(hull, True) / 2 + 1
    return (
        holes.max(initial=0) / parts.sum(),
        1 - parts.max() / parts.sum(),
        1 - parts.sum() / hull_area,
    )


def evidence(mask: Mask) -> Floats:
    limits = np.log([HOLE_SHARES, PART_SHARES, MISSING_SHARES])
    return ((np.log(np.maximum(measure(mask), 1e-9)) - limits[:, 0]) / np.ptp(limits, axis=1)).clip(
        0, 1
    )


def memberships(evidence: Floats) -> Floats:
    hole, separated, concave = evidence
    whole = (1 - separated) * (1 - hole)
    return np.array([hole * (1 - separated), separated, whole * concave, whole * (1 - concave)])
