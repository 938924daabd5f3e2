"""Orthographic silhouettes of a mesh, with no display or GPU.

A pixel is set if any triangle touches it. So a silhouette depends on the surface alone, and not on
its triangles or their winding; a wall seen edge-on is a line; and a hairline crack is closed.
"""

from math import ceil

import cv2
import numpy as np

from core.arrays import Floats, Integers, Mask
from retrieval.descriptors.shells import roofed, walled
from retrieval.meshes.mesh import Mesh

# Odd, and with an odd margin, so that a model's middle, halves and thirds fall inside pixels.
SIZE_PX = 255
SPAN_PX = 250.6
AZIMUTHS_DEGREES = (0, 45, 90, 135)
TRIANGLES_AT_ONCE = 16_384
TWIN_STEPS_PER_PX = 4
FLAT_PX = 1e-9
PIXELS = np.arange(SIZE_PX**2, dtype=np.int32)
MIN_COVER = 0.2
"""The share of a pixel that sets it when a silhouette shrinks: little enough to keep a line."""


def five_views(mesh: Mesh) -> list[Mask]:
    """The projections of the building that a mesh stands for, even if the mesh is open."""
    top, *sides = projections(mesh)
    return [roofed(top), *walled(sides)]


def projections(mesh: Mesh) -> list[Mask]:
    """The view from above, then those from each azimuth. Each fills its own square."""
    x, y, z = np.ascontiguousarray(mesh.vertices.T, np.float32)
    corners = np.ascontiguousarray(mesh.triangles.T)
    turns = np.radians(AZIMUTHS_DEGREES, dtype=np.float32)
    planes = [(x, -y), *((x * np.cos(turn) + y * np.sin(turn), -z) for turn in turns)]
    return [_draw(*_fit(columns, rows), corners) for columns, rows in planes]


def framed(mask: Mask) -> Mask:
    """Move and scale a picture's silhouette to lie as a model's does."""
    shape = cropped(mask)
    height, width = (ceil(side * SPAN_PX / max(shape.shape)) for side in shape.shape)
    spare = SIZE_PX - np.array([height, width])
    return np.pad(resized(shape, width, height), np.transpose([spare // 2, (spare + 1) // 2]))


def cropped(mask: Mask) -> Mask:
    left, top, width, height = cv2.boundingRect(mask.view(np.uint8))
    return mask[top : top + height, left : left + width]


def resized(mask: Mask, width: int, height: int) -> Mask:
    cover = cv2.resize(mask.astype(np.float32), (width, height), interpolation=cv2.INTER_AREA)
    return cover >= min(MIN_COVER, cover.max())


def _fit(columns: Floats, rows: Floats) -> tuple[Floats, Floats]:
    """Move and scale points into the middle of a silhouette's square."""
    scale = SPAN_PX / (max(np.ptp(columns), np.ptp(rows)) or 1)
    x, y = ((axis - (axis.min() + axis.max()) / 2) * scale for axis in (columns, rows))
    return x + SIZE_PX / 2, y + SIZE_PX / 2


def _draw(x: Floats, y: Floats, corners: Integers) -> Mask:
    mask = np.zeros((SIZE_PX, SIZE_PX), bool)
    mask.ravel()[y.astype(np.int32) * SIZE_PX + x.astype(np.int32)] = True
    for start in range(0, corners.shape[1], TRIANGLES_AT_ONCE):
        batch = corners[:, start : start + TRIANGLES_AT_ONCE]
        mask |= _fill(*_without_twins(*_not_yet_covered(x.take(batch), y.take(batch), mask)))
    return mask


def _not_yet_covered(x: Floats, y: Floats, mask: Mask) -> tuple[Floats, Floats]:
    """Drop the triangles whose boxes are full already, which in a fine mesh is nearly all."""
    left, right = x.min(axis=0).astype(int), x.max(axis=0).astype(int) + 1
    top, bottom = y.min(axis=0).astype(int), y.max(axis=0).astype(int) + 1
    gaps = cv2.integral((~mask).view(np.uint8))
    top, bottom = top * len(gaps), bottom * len(gaps)
    within = gaps.take(bottom + right) - gaps.take(top + right)
    needed = within > gaps.take(bottom + left) - gaps.take(top + left)
    return x.compress(needed, axis=1), y.compress(needed, axis=1)


def _without_twins(x: Floats, y: Floats) -> tuple[Floats, Floats]:
    """Keep one of the triangles that all but coincide, with its corners from the top down."""
    steps = SIZE_PX * TWIN_STEPS_PER_PX
    order = np.argsort(y, axis=0), np.arange(y.shape[1])
    x, y = x[order], y[order]
    places = (np.vstack([x, y]) * TWIN_STEPS_PER_PX).astype(np.int64)
    _, kept = np.unique(steps ** np.arange(6) @ places, return_index=True)
    return x[:, kept], y[:, kept]


def _fill(x: Floats, y: Floats) -> Mask:
    """Cut each triangle level with its middle corner, and fill both halves a row at a time."""
    across = x[0] + (x[2] - x[0]) * (y[1] - y[0]) / np.maximum(y[2] - y[0], FLAT_PX)
    bases = np.tile([np.minimum(x[1], across), np.maximum(x[1], across), y[1]], 2)
    tip_x, tip_y = x[::2].ravel(), y[::2].ravel()
    first = np.floor(np.minimum(bases[2], tip_y))
    counts = (np.maximum(bases[2], tip_y) - first).astype(int) + 1
    rise = np.where(tip_y == bases[2], FLAT_PX, tip_y - bases[2])

    left, right, base_y, tip_x, rise = np.repeat([*bases, tip_x, rise], counts, axis=1)
    rows = np.arange(counts.sum()) - np.repeat(counts.cumsum() - counts - first.astype(int), counts)
    below = rows.astype(np.float32) - base_y
    enters, leaves = (below / rise).clip(0, 1), ((below + 1) / rise).clip(0, 1)
    starts = left + np.minimum((tip_x - left) * enters, (tip_x - left) * leaves)
    ends = right + np.maximum((tip_x - right) * enters, (tip_x - right) * leaves)

    # A pixel is covered if some run that starts at or before it has not ended yet.
    reach = np.zeros_like(PIXELS)
    rows *= SIZE_PX
    np.maximum.at(reach, rows + starts.astype(int), (rows + ends.astype(int) + 1).astype(np.int32))
    return (np.maximum.accumulate(reach) > PIXELS).reshape(SIZE_PX, SIZE_PX)
