"""Lighter meshes: to show, to store, and to judge a large one by."""

import numpy as np

from retrieval.meshes.mesh import Mesh

SKETCH_TRIANGLES = 30_000
SKETCH_CELLS = 128
# Each round of clustering has this share of the cells of the one before, along each axis.
COARSER = 0.7


def sketch(mesh: Mesh) -> Mesh:
    """A welded mesh with the same large forms, made in about the time that it takes to copy one."""
    if len(mesh.triangles) > SKETCH_TRIANGLES:
        rough = _clustered(mesh, SKETCH_CELLS)
        if len(rough.triangles) and rough.size.all():
            return rough
    return mesh.welded()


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
    lighter = mesh = Mesh(vertices * scale + corner, triangles.astype(np.intp))
    # It stalls on a mesh of many loose pieces.
    cells = 2 * SKETCH_CELLS
    while len(lighter.triangles) > most:
        rough = _clustered(mesh, cells)
        lighter = Mesh(rough.vertices, np.unique(np.sort(rough.triangles), axis=0))
        cells = int(cells * COARSER)
    return lighter


def _clustered(mesh: Mesh, cells: int) -> Mesh:
    """Keep one vertex in each cell of a grid over the mesh, and the triangles that span three."""
    keys = np.zeros(len(mesh.vertices), np.int32)
    for column, low, size in zip(mesh.vertices.T, mesh.bounds[0], mesh.size, strict=True):
        keys = keys * (cells + 1) + ((column - low) * (cells / (size or 1))).astype(np.int32)
    chosen = np.empty((cells + 1) ** 3, np.int32)
    chosen[keys] = np.arange(len(keys), dtype=np.int32)
    a, b, c = (corners := keys[mesh.triangles]).T
    kept = chosen[corners[(a != b) & (b != c) & (c != a)]]
    return Mesh(mesh.vertices, kept.astype(np.intp)).compacted()
