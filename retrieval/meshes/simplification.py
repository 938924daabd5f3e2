"""Lighter meshes, to show and to store."""

import numpy as np

from retrieval.meshes.mesh import Mesh

# Each round of clustering makes its cells this much wider.
CELL_GROWTH = 1.4


def simplified(mesh: Mesh, most: int) -> Mesh:
    """A mesh of the same form with at most so many triangles."""
    if len(mesh.triangles) <= most:
        return mesh
    from fast_simplification import simplify

    mesh = mesh.welded()
    # The library's tolerances are absolute, so it gets every mesh at one size.
    corner, scale = mesh.bounds[0], mesh.size.max()
    vertices, triangles = simplify(
        (mesh.vertices - corner) / scale, mesh.triangles, target_count=most
    )
    mesh = Mesh(vertices * scale + corner, triangles.astype(np.intp))
    # It stalls on a mesh of many loose pieces.
    cell = scale / most
    lighter = mesh
    while len(lighter.triangles) > most:
        lighter = _clustered(mesh, cell)
        cell *= CELL_GROWTH
    return lighter


def _clustered(mesh: Mesh, cell: float) -> Mesh:
    """Move each vertex to the nearest point of a grid, and drop what collapses or repeats."""
    mesh = Mesh(np.rint(mesh.vertices / cell) * cell, mesh.triangles).welded()
    corners = np.sort(mesh.triangles, axis=1)
    corners = corners[np.diff(corners, axis=1).all(axis=1)]
    return Mesh(mesh.vertices, np.unique(corners, axis=0)).compacted()
