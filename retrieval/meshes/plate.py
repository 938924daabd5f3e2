"""Removing the base plate or the patch of terrain that a model stands on."""

import numpy as np

from core.arrays import Floats, Integers, Mask
from retrieval.meshes.mesh import Mesh
from retrieval.meshes.raster import nearest

PLAN_PIXELS = 96
MAX_GROUND_SLOPE_DEGREES = 25.0
# Ground makes up at least these shares of the outline and of the area of the view from above.
MIN_RIM_SHARE = 0.5
MIN_AREA_SHARE = 0.1
# Basements and foundations reach this share of the model's height below the ground, at most.
MAX_SUNK_SHARE = 0.3
# A slab is a podium if it is a storey thick. As the unit may be wrong, that thickness is kept
# between these shares of the geometric mean of the slab's width and the model's height.
STOREY_METRES = 2.5
THICKNESS_SHARES = (0.025, 0.08)
# What lies within this share of the model's height above the ground is paving.
PAVING_SHARE = 0.01
TERRAIN_DEGREE = 3
MAX_LAYERS = 3


def without_plate(mesh: Mesh, metres: float) -> Mesh:
    """The mesh itself if it has no plate. Z is up, and `metres` is the likely unit."""
    for _ in range(MAX_LAYERS):
        if (plate := _plate(mesh, STOREY_METRES / metres)) is None:
            break
        mesh = mesh.keeping(~plate)
    return mesh


def _plate(mesh: Mesh, storey: float) -> Mask | None:
    """Which triangles are the ground, or lie beneath it."""
    pixel = mesh.size[:2].max() / (PLAN_PIXELS - 2)
    mesh = Mesh((mesh.vertices - mesh.bounds[0]) / pixel + (1, 1, 0), mesh.triangles)
    height = mesh.size[2]
    top, seen = nearest(mesh.vertices, mesh.triangles, (PLAN_PIXELS, PLAN_PIXELS))
    covered = seen >= 0
    rim = _rim(covered)
    if not rim.any() or top[rim].min() > MAX_SUNK_SHARE * height:
        return None
    if _is_gentle(Mesh(mesh.vertices, mesh.triangles[seen[rim]])).mean() < MIN_RIM_SHARE:
        return None

    mesh = mesh.welded()
    sheets = _pieces(mesh, _is_gentle(mesh))
    lowest = np.full(sheets.max() + 1, np.inf)
    np.minimum.at(lowest, sheets[seen[covered]], top[covered])
    at_rim = np.setdiff1d(sheets[seen[rim]], 0)
    if not at_rim.size:
        return None
    level = lowest[at_rim].min()
    thickest = np.clip(
        storey / pixel, *np.sqrt(np.sqrt(covered.sum()) * height) * np.array(THICKNESS_SHARES)
    )
    sheet = np.isin(sheets, at_rim[lowest[at_rim] <= level + thickest])
    ground = covered & sheet[seen]
    if ground[rim].mean() < MIN_RIM_SHARE or ground[covered].mean() < MIN_AREA_SHARE:
        return None
    columns, rows = mesh.vertices[:, :2].astype(int).T
    in_the_open = ~_grown(covered & ~ground)[rows, columns]
    if (
        lowest[sheets[seen[ground]]].max() - mesh.vertices[in_the_open, 2].min(initial=np.inf)
        > thickest
    ):
        return None

    above = _above_ground(mesh.vertices, top, ground)
    roughness = above[mesh.triangles[sheet]].max()
    low = (above <= roughness + PAVING_SHARE * height)[mesh.triangles].all(axis=1)
    if low.all():
        return None
    pieces = _pieces(mesh, np.ones_like(low))
    loose = np.isin(pieces, np.setdiff1d(pieces[seen[covered]], pieces[~low]))
    return loose if loose[sheet].all() else low


def _is_gentle(mesh: Mesh) -> Mask:
    x, y, z = mesh.normals().T
    return np.hypot(x, y) < np.abs(z) * np.tan(np.radians(MAX_GROUND_SLOPE_DEGREES))


def _grown(mask: Mask) -> Mask:
    padded = np.pad(mask, 1)
    rows = padded[:-2] | padded[1:-1] | padded[2:]
    return rows[:, :-2] | rows[:, 1:-1] | rows[:, 2:]


def _rim(covered: Mask) -> Mask:
    """The first and the last covered pixel of each row and each column."""
    rim = np.zeros_like(covered)
    for axis in (0, 1):
        count = covered.cumsum(axis)
        rim |= (count == 1) | (count == count.max(axis, keepdims=True))
    return rim & covered


def _pieces(mesh: Mesh, among: Mask) -> Integers:
    """A number from 1 for each set of these triangles that share vertices, and 0 for the rest."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    a, b, c = mesh.triangles[among].T
    links = coo_array(
        (np.ones(2 * len(a), bool), (np.r_[a, a], np.r_[b, c])), (len(mesh.vertices),) * 2
    )
    return (connected_components(links, directed=False)[1][mesh.triangles[:, 0]] + 1) * among


def _above_ground(points: Floats, top: Floats, ground: Mask) -> Floats:
    """Each point's height over a smooth surface through the ground's pixels."""
    from numpy.polynomial.polynomial import polyval2d, polyvander2d

    y, x = (np.array(np.nonzero(ground)) + 0.5) / PLAN_PIXELS - 0.5
    terms = polyvander2d(x, y, [TERRAIN_DEGREE] * 2)
    weights = np.linalg.lstsq(terms, top[ground])[0].reshape(TERRAIN_DEGREE + 1, -1)
    return points[:, 2] - polyval2d(*(points[:, :2].T / PLAN_PIXELS - 0.5), weights)
