"""Removing what is tiny and stands well clear of a model, such as SketchUp's scale figure."""

import numpy as np

from core.arrays import Floats, Integers
from retrieval.meshes.mesh import Mesh
from retrieval.meshes.simplification import sketch

# Gaps are sought along the axes, and square to this many faces, so that a turn changes little.
FACES_TRIED = 16
# The model is cut into slices across each direction. An empty slice is a gap.
SLICES = 64
# A stray's area, as a share of the model's, and its length, as a share of the model's least width.
MAX_STRAY_SHARES = (0.0015, 0.2)
# A scale figure stands within about its own length of the origin, and is large beside a cottage.
MAX_FIGURE_SHARES = (0.01, 0.4)
FIGURE_REACH_LENGTHS = 1.25


def without_strays(mesh: Mesh) -> tuple[Mesh, Mesh]:
    """What is left and its sketch, which is slow to make and serves the next steps too."""
    rough = sketch(mesh)
    rest = _body(mesh, rough)
    return rest, rough if rest is mesh else sketch(rest)


def _body(mesh: Mesh, rough: Mesh) -> Mesh:
    areas = _areas(rough)
    if not areas.any():
        return mesh
    directions = _directions(rough, areas)
    along = directions @ rough.vertices.T
    triangles = rough.triangles.T.copy()
    ends = np.array([_ends_of_body(places, triangles, areas) for places in along])
    width = np.ptp(ends, axis=1).min()
    # A sketch may have lost a stray, which then shows only in the bounds.
    least, most = along.min(axis=1), along.max(axis=1)
    least[:3], most[:3] = mesh.bounds

    sides = np.vstack([-directions, directions])
    limits, reaches = np.append(-ends[:, 0], ends[:, 1]), np.append(-least, most)
    for side, limit in zip(sides[reaches > limits], limits[reaches > limits], strict=True):
        a, b, c = (mesh.vertices @ side > limit)[mesh.triangles].T
        is_loose = a.any() and (a == b).all() and (b == c).all()
        if is_loose and _is_tiny(mesh.keeping(a), float(areas.sum()), width):
            mesh = mesh.keeping(~a)
    return mesh


def _directions(mesh: Mesh, areas: Floats) -> Floats:
    """The three axes, and then the normals of faces that are spread evenly over the area."""
    totals = np.cumsum(areas)
    chosen = np.searchsorted(totals, (np.arange(FACES_TRIED) + 0.5) / FACES_TRIED * totals[-1])
    normals = Mesh(mesh.vertices, mesh.triangles[chosen]).normals() / (2 * areas[chosen, None])
    return np.vstack([np.eye(3), np.unique(normals[np.abs(normals).max(axis=1) < 1], axis=0)])


def _ends_of_body(places: Floats, triangles: Integers, areas: Floats) -> Floats:
    """The middles of the first gaps before and after nearly all of the area."""
    start, step = places.min(), np.ptp(places) / SLICES or 1.0
    corners = ((places - start) / step + 1).astype(np.uint8).take(triangles)
    first, last, count = corners.min(axis=0), corners.max(axis=0), SLICES + 3
    crossing = np.cumsum(np.bincount(first, None, count) - np.bincount(last + 1, None, count))
    gaps = np.flatnonzero(crossing == 0)
    before = np.cumsum(np.bincount(first, areas, count))[gaps] / areas.sum()
    share = MAX_FIGURE_SHARES[0]
    return start + step * (np.array([gaps[before < share][-1], gaps[before > 1 - share][0]]) - 0.5)


def _is_tiny(part: Mesh, area: float, width: float) -> bool:
    length = part.size.max()
    at_origin = np.abs(part.bounds).max() < FIGURE_REACH_LENGTHS * length
    area_share, length_share = MAX_FIGURE_SHARES if at_origin else MAX_STRAY_SHARES
    return bool(_areas(part).sum() < area_share * area and length < length_share * width)


def _areas(mesh: Mesh) -> Floats:
    return np.linalg.norm(mesh.normals(), axis=1) / 2
