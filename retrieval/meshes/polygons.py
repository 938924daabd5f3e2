"""Cutting polygons in space into triangles. They may be concave, and may have holes."""

from collections.abc import Sequence
from itertools import chain

import numpy as np
from mapbox_earcut import triangulate_float64

from core.arrays import Floats, Integers
from retrieval.meshes import limits
from retrieval.meshes.mesh import Mesh

QUAD_HALVES = np.array([[0, 1, 2, 0, 2, 3], [1, 2, 3, 1, 3, 0]])
# The two axes that are left when a polygon is seen along x, y or z.
OTHER_AXES = np.array([[1, 2], [2, 0], [0, 1]])


def checked(vertices: Floats, indices: Integers) -> Integers:
    """The indices, once it is certain that each names a vertex."""
    if indices.size and not 0 <= indices.min() <= indices.max() < len(vertices):
        raise ValueError("a face refers to a vertex that is not there")
    return indices.astype(np.intp, copy=False)


def strip(indices: Integers) -> Integers:
    return np.column_stack([indices[:-2], indices[1:-1], indices[2:]])


def fan(indices: Integers) -> Integers:
    return np.column_stack([indices[:1].repeat(len(indices[2:])), indices[1:-1], indices[2:]])


def from_faces(vertices: Floats, corners: Integers, sizes: Integers) -> Mesh:
    """Faces without holes, each of which has the next `sizes` of the `corners`."""
    corners = checked(vertices, corners)
    if sizes.sum() != len(corners):
        raise ValueError("its faces lack some corners")
    limits.check_triangles(len(corners) - 2 * len(sizes))
    if (sizes == 3).all():
        return Mesh(vertices, corners.reshape(-1, 3))
    starts = np.cumsum(sizes) - sizes
    quads = corners[starts[sizes == 4, None] + np.arange(4)]
    # A concave quad must be cut at its inward corner.
    first, second = (Mesh(vertices, quads[:, half]).normals() for half in ([0, 1, 2], [0, 2, 3]))
    folds = np.einsum("ij,ij->i", first, second) < 0
    large = sizes > 4
    triangles = [
        corners[starts[sizes == 3, None] + np.arange(3)],
        np.take_along_axis(quads, QUAD_HALVES[folds.astype(int)], axis=1).reshape(-1, 3),
        _cut(vertices, corners[large.repeat(sizes)], sizes[large, None].tolist()),
    ]
    return Mesh(vertices, np.concatenate(triangles))


def from_rings(vertices: Floats, polygons: Sequence[Sequence[Sequence[int]]]) -> Mesh:
    """Polygons that each list their outer ring and then their holes, as indices."""
    polygons = [rings for rings in polygons if rings and len(rings[0]) >= 3]
    corners = np.fromiter(chain.from_iterable(chain.from_iterable(polygons)), np.intp)
    limits.check_triangles(len(corners) - 2 * len(polygons))
    sizes = [[len(ring) for ring in rings if len(ring)] for rings in polygons]
    return Mesh(vertices, _cut(vertices, checked(vertices, corners), sizes))


def _cut(vertices: Floats, corners: Integers, ring_sizes: list[list[int]]) -> Integers:
    """Clip the ears of each polygon, as seen along the axis that shows most of it."""
    if not ring_sizes:
        return np.empty((0, 3), np.intp)
    sizes = np.array([sum(rings) for rings in ring_sizes])
    limits.check_limit(sizes.max(), limits.MAX_POLYGON_CORNERS, "corners in one polygon")
    starts = np.cumsum(sizes) - sizes
    points = vertices[corners]
    if not np.isfinite(points).all():
        raise ValueError("some of its coordinates are not numbers")
    # Each axis on its own scale, since two may be in degrees and the third in metres.
    points = (points - points[starts].repeat(sizes, axis=0)) / (np.ptp(points, axis=0) + 1e-12)
    # Newell's normal. A polygon starts at the origin, so no term joins it to the next.
    x, y, z = points.T
    next_x, next_y, next_z = np.concatenate([points[1:], points[:1]]).T
    swept = [y * next_z - z * next_y, z * next_x - x * next_z, x * next_y - y * next_x]
    normals = np.add.reduceat(swept, starts, axis=1).T
    axes = OTHER_AXES[np.abs(normals).argmax(axis=1)]
    flat = np.take_along_axis(points, axes.repeat(sizes, axis=0), axis=1)
    ears = [
        triangulate_float64(
            flat[start : start + size], np.array(rings, np.uint32).cumsum(dtype="u4")
        )
        for start, size, rings in zip(starts.tolist(), sizes.tolist(), ring_sizes, strict=True)
    ]
    return corners[np.concatenate(ears) + starts.repeat([len(e) for e in ears])].reshape(-1, 3)
