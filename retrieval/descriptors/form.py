"""Overall form: proportions, plan and massing, as numbers that no turn or mirror changes.

Whatever varies round the vertical is reduced to the sizes of its harmonics. A distance of 1 is
about as much as a factor of e in height. What decimation spoils most weighs least.
"""

from collections.abc import Sequence

import cv2
import numpy as np

from core.arrays import Floats, Mask
from retrieval.descriptors.outlines import hull_mask, hull_of, outlines_of
from retrieval.descriptors.silhouettes import AZIMUTHS_DEGREES, cropped
from retrieval.meshes.mesh import Mesh

DIRECTIONS = 64
"""A multiple of 8, so that they include those of the side views."""
HEIGHT_WEIGHTS = (0.3, 1.0)
"""With and without masts."""
HULL_WEIGHTS = (3.5, *(0.75 * np.arange(3, 10)))
"""Of the harmonics from the second, which is elongation. Corners make the higher, smaller ones."""
MASSING_WEIGHT = 0.23
OPENNESS_WEIGHT = 0.06
PLAN_WEIGHT = 0.08
INTRICACY_WEIGHT = 0.35
MAST_SHARE = 0.15
"""Of the plan's radius. A thinner storey adds less than its height."""
MIN_LENGTH = 0.001
"""Of the model's size. A sheet or a line counts as this thick."""
STOREYS = 12
VERTICES_AT_ONCE = 4096

RINGS = 7
PLAN_HARMONICS = 7
SAMPLES_A_RING = 8
PLAN_REACH = 2
"""In radii of gyration of the hull, which is as far as a triangle's corner lies."""
BANDS = 16
"""So many that a side's vector is as long as a plan's."""
BAND_WEIGHT = 0.25
PROPORTION_WEIGHT = 0.4

VIEW_SIZE = RINGS * PLAN_HARMONICS
MODEL_SIZE = len(HEIGHT_WEIGHTS) + len(HULL_WEIGHTS) + 4 * STOREYS + VIEW_SIZE + 1


def model_form(mesh: Mesh, plan: Floats, sides: Sequence[Mask]) -> Floats:
    """From an aligned mesh, the `plan_form` of its top view, and its side views."""
    reach = _reach(mesh)
    radius = reach.mean()
    levels, openness = _levels(sides, reach / radius)
    height = mesh.size[2] / radius
    bulk = np.clip(levels.mean(axis=1) / MAST_SHARE, 0, 1).mean()
    heights = height * np.array([1, bulk])
    return np.concatenate(
        [
            HEIGHT_WEIGHTS * np.log(heights + MIN_LENGTH),
            HULL_WEIGHTS * _harmonics(reach / radius, 2 + len(HULL_WEIGHTS))[2:],
            MASSING_WEIGHT * _harmonics(_pooled(levels, STOREYS), 3).ravel(),
            OPENNESS_WEIGHT * openness,
            PLAN_WEIGHT * plan,
            [INTRICACY_WEIGHT * np.mean([_intricacy(side) for side in sides])],
        ]
    )


def plan_form(mask: Mask) -> Floats:
    """The harmonics of a silhouette along rings round the middle of its hull."""
    moments = cv2.moments(hull_mask(mask).view(np.uint8))
    centre = moments["m10"] / moments["m00"], moments["m01"] / moments["m00"]
    radius = PLAN_REACH * np.sqrt((moments["mu20"] + moments["mu02"]) / moments["m00"]) + 1
    size = RINGS * SAMPLES_A_RING, 2 * DIRECTIONS
    flags = cv2.INTER_LINEAR | cv2.WARP_FILL_OUTLIERS
    polar = cv2.warpPolar(mask.astype(np.float32), size, centre, radius, flags)
    return _harmonics(_pooled(polar.T, RINGS), PLAN_HARMONICS).ravel()


def side_form(mask: Mask) -> Floats:
    """An upright silhouette's proportion, and each band's width, offset and openness."""
    shape = cropped(mask)
    left, right, empty = _pooled(_rows(shape), BANDS).T
    bands = BAND_WEIGHT * np.concatenate([right - left, np.abs(right + left - 1), empty])
    return np.append(bands, PROPORTION_WEIGHT * np.log(shape.shape[0] / shape.shape[1]))


def _reach(mesh: Mesh) -> Floats:
    """How far the plan's hull reaches in each direction, from its Steiner point."""
    turns = np.arange(DIRECTIONS) * 2 * np.pi / DIRECTIONS
    directions = np.array([np.cos(turns), np.sin(turns)], np.float32)
    batches = np.array_split(mesh.vertices[:, :2], len(mesh.vertices) // VERTICES_AT_ONCE + 1)
    reach = np.max([(directions.T @ batch.T).max(axis=1) for batch in batches], axis=0)
    return np.maximum(reach - 2 * directions @ reach @ directions / DIRECTIONS, MIN_LENGTH)


def _levels(sides: Sequence[Mask], reach: Floats) -> tuple[Floats, Floats]:
    """The reach of each level in the views' eight directions, and how open each storey is."""
    rightwards, leftwards = reach[:: DIRECTIONS // (2 * len(AZIMUTHS_DEGREES))].reshape(2, -1)
    rows = [_pooled(_rows(cropped(side)), 4 * STOREYS) for side in sides]
    left, right, empty = np.transpose(rows, (2, 1, 0))
    widths = rightwards + leftwards
    levels = np.hstack([right * widths - leftwards, leftwards - left * widths])
    return levels, _pooled(empty, STOREYS).mean(axis=1)


def _rows(shape: Mask) -> Floats:
    """Where each row begins and ends, and how much between is empty, as shares of the width."""
    width = shape.shape[1]
    left, right = shape.argmax(axis=1), width - shape[:, ::-1].argmax(axis=1)
    counts = shape.sum(axis=1, dtype=np.int16)
    left, right = np.where(counts, [left, right], width / 2)
    return np.column_stack([left, right, right - left - counts]) / width


def _intricacy(mask: Mask) -> float:
    """How much longer the outline is than its hull's, in logarithms. Spires and turrets add."""
    outlines = outlines_of(mask)
    length = sum(cv2.arcLength(outline, closed=True) for outline in outlines)
    return np.log1p(length) - np.log1p(cv2.arcLength(hull_of(outlines), closed=True))


def _pooled(rows: Floats, count: int) -> Floats:
    return cv2.resize(rows, (rows.shape[1], count), interpolation=cv2.INTER_AREA)


def _harmonics(circles: Floats, count: int) -> Floats:
    return np.abs(np.fft.rfft(circles, norm="forward")[..., :count])
