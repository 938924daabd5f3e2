"""A depth buffer in numpy: which triangle each pixel sees."""

import numpy as np

from core.arrays import Floats, Integers
from core.ranges import runs

# These keep the working arrays small, whatever the mesh.
TRIANGLES_AT_ONCE = 65_536
PIXELS_AT_ONCE = 500_000
DEPTH_STEPS = 2**30
INDEX_BITS = 32


def nearest(points: Floats, triangles: Integers, shape: tuple[int, int]) -> tuple[Floats, Integers]:
    """The depth and the index of the triangle at each pixel's centre, or NaN and -1.

    A point is a column and a row in pixels, and a depth that grows towards the viewer.
    """
    x, y, z = points.T.astype(float, order="C")
    step = (np.ptp(z) or 1.0) / DEPTH_STEPS
    far = z.min() - step
    x, y, z = x - 0.5, y - 0.5, (z - far) / step
    first_row = np.ceil(y).clip(0, shape[0]).astype(np.int32)
    # A pixel holds a depth above an index, so that the greatest number wins.
    buffer = np.full(shape[0] * shape[1], -1, np.int64)
    for start in range(0, len(triangles), TRIANGLES_AT_ONCE):
        batch = triangles[start : start + TRIANGLES_AT_ONCE].T
        a, b, c = first_row[batch]
        top = np.minimum(np.minimum(a, b), c)
        heights = np.maximum(np.maximum(a, b), c) - top
        crossing = np.flatnonzero(heights)
        for part in _shares(heights[crossing], PIXELS_AT_ONCE):
            chosen = crossing[part]
            corners = batch[:, chosen]
            corners = np.take_along_axis(corners, y[corners].argsort(axis=0), axis=0)
            owners, rows = runs(top[chosen], heights[chosen])
            ends = _span_ends(x, y, z, corners[:, owners], rows)
            _draw(buffer, shape[1], rows, ends, start + chosen[owners])
    buffer = buffer.reshape(shape)
    seen = buffer >= 0
    depth = np.where(seen, far + (buffer >> INDEX_BITS) * step, np.nan)
    return depth, np.where(seen, buffer & (2**INDEX_BITS - 1), -1)


def _span_ends(x: Floats, y: Floats, z: Floats, corners: Integers, rows: Integers) -> list[Floats]:
    """The x and z at which each row meets its triangle's tallest edge, and then another edge."""
    top, middle, bottom = corners
    upper = rows < y[middle]
    ends = []
    for a, b in (top, bottom), (np.where(upper, top, middle), np.where(upper, middle, bottom)):
        share = (rows - y[a]) / (y[b] - y[a])
        ends += [x[a] + share * (x[b] - x[a]), z[a] + share * (z[b] - z[a])]
    return ends


def _draw(buffer: Integers, width: int, rows: Integers, ends: list[Floats], ids: Integers) -> None:
    x0, z0, x1, z1 = ends
    left, right = (np.ceil(x).clip(0, width).astype(np.intp) for x in np.sort([x0, x1], axis=0))
    slope = (z1 - z0) / np.where(right > left, x1 - x0, 1)
    first = z0 + (left - x0) * slope
    for part in _shares(right - left, PIXELS_AT_ONCE):
        counts = (right - left)[part]
        along = np.arange(counts.sum()) - (np.cumsum(counts) - counts).repeat(counts)
        depth = first[part].repeat(counts) + along * slope[part].repeat(counts)
        keys = depth.astype(np.int64) << INDEX_BITS | ids[part].repeat(counts)
        np.maximum.at(buffer, (rows[part] * width + left[part]).repeat(counts) + along, keys)


def _shares(costs: Integers, most: int) -> list[slice]:
    """Slices whose costs add up to about `most` each."""
    cuts = np.searchsorted(np.cumsum(costs), np.arange(0, costs.sum(), most)).tolist()
    return [slice(start, end) for start, end in zip(cuts, [*cuts[1:], None], strict=False)]
