"""Lighter meshes, by clustering vertices.

Collapsing edges would suit a closed surface, but eats the loose pieces that buildings are made of.
"""

import numpy as np

from core.arrays import Floats
from retrieval.meshes.mesh import MOST_LISTED_CELLS, Mesh

SKETCH_TRIANGLES = 30_000
# The first grid that is tried has this many cells along each axis, per root of the triangles.
FIRST_FINENESS = 4
# Each grid after it has at most this share of the cells of the one before.
COARSER = 0.85
# How strongly a vertex is held to its place, against the pull of its faces' planes.
STIFFNESS = 0.003


def sketch(mesh: Mesh) -> Mesh:
    """A welded mesh with the same large forms, made in a few passes over it."""
    if len(mesh.triangles) > SKETCH_TRIANGLES:
        rough = _thinned(mesh.welded(MOST_LISTED_CELLS))
        if len(rough.triangles) and rough.size.all():
            return rough
    return mesh.welded()


def simplified(mesh: Mesh, most: int) -> Mesh:
    """A mesh of the same form and with sharp edges, which has at most so many triangles."""
    if len(mesh.triangles) <= most:
        return mesh
    mesh, cells = mesh.welded(), FIRST_FINENESS * np.sqrt(most)
    while (count := len(_thinned(rough := mesh.welded(int(cells))).triangles)) > most:
        cells *= min(np.sqrt(most / count), COARSER)
    shifts = _to_planes(mesh, rough).clip(-mesh.size / cells, mesh.size / cells)
    return _thinned(Mesh((rough.vertices + shifts).clip(*mesh.bounds), rough.triangles))


def _thinned(mesh: Mesh) -> Mesh:
    """Without the triangles that have collapsed, or that repeat another."""
    a, b, c = mesh.triangles.T
    triangles = mesh.triangles[(a != b) & (b != c) & (c != a)]
    corners = np.sort(triangles)
    order = np.lexsort(corners.T)
    is_new = np.diff(corners[order], axis=0, prepend=-1).any(axis=1)
    return Mesh(mesh.vertices, triangles[order[is_new]]).compacted()


def _to_planes(mesh: Mesh, rough: Mesh) -> Floats:
    """The shift that takes each rough vertex closest to the planes of its faces in `mesh`.

    This is Lindstrom's quadric clustering. It puts vertices back on edges and corners.
    """
    normals = mesh.normals()
    weighted = (normals / (np.linalg.norm(normals, axis=1, keepdims=True) + 1e-30)).T
    count = len(rough.vertices)
    quadrics, pulls = np.zeros((count, 3, 3)), np.zeros((count, 3, 1))
    for fine, coarse in zip(mesh.triangles.T, rough.triangles.T.copy(), strict=True):
        gaps = np.einsum("ij,ij->i", normals, mesh.vertices[fine] - rough.vertices[coarse])
        for row in range(3):
            pulls[:, row, 0] += np.bincount(coarse, weighted[row] * gaps, count)
            for column in range(3):
                quadrics[:, row, column] += np.bincount(
                    coarse, weighted[row] * normals[:, column], count
                )
    hold = STIFFNESS * np.trace(quadrics, axis1=1, axis2=2) + 1e-30
    return np.linalg.solve(quadrics + hold[:, None, None] * np.eye(3), pulls)[..., 0]
