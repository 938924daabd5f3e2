"""Removing the base plate or the patch of terrain that a model stands on.

Ground is a low, gently sloping sheet that shows round the model from above, with little beneath.
"""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.polynomial import polyval2d, polyvander2d

from core.arrays import Floats, Integers, Mask
from retrieval.meshes.mesh import Mesh
from retrieval.meshes.raster import nearest
from retrieval.meshes.simplification import sketch

PLAN_PIXELS = 96
MAX_GROUND_SLOPE_DEGREES = 25.0
# Ground makes up at least these shares of the rim and of the area of the view from above.
MIN_RIM_SHARE = 0.5
MIN_AREA_SHARE = 0.1
# Basements and foundations reach at most this share of the model's height below the ground.
MAX_SUNK_SHARE = 0.3
# A slab is a podium if it is a storey thick. The unit may be wrong or unknown, so a storey is
# kept within these shares of the geometric mean of the plan's width and the model's height.
STOREY_METRES = 2.5
MIN_STOREY_SHARE, USUAL_STOREY_SHARE, MAX_STOREY_SHARE = 0.025, 0.045, 0.08
# A slab that shows in less of the plan than this is a plinth, unless its ledge is wide and thin.
MAX_PLINTH_AREA_SHARE = 0.4
MIN_LEDGE_THICKNESSES = 3.0
# What lies within this share of the model's height above the ground is paving.
PAVING_SHARE = 0.005
TERRAIN_DEGREE = 3
# Terms that the ground's pixels fix less firmly than this would swing wildly under the building.
MIN_SINGULAR_VALUE_SHARE = 1e-3
# A plate may lie on terrain, and that on a display stand.
MAX_LAYERS = 3


@dataclass(frozen=True)
class _Ground:
    corner: Floats
    pixel: float
    terms: Floats
    """A polynomial over the plan, which no part of the ground rises above."""
    highest: float
    bare: Mask
    """The pixels of the plan that are clear of the building."""

    def covers(self, points: Floats) -> Mask:
        low = points[:, 2] <= self.corner[2] + self.pixel * self.highest
        plan = _on_plan(points[low], self.corner, self.pixel)
        low[low] = plan[:, 2] <= _heights(self.terms, plan)
        return low

    def is_bare_at(self, points: Floats) -> Mask:
        return _look_up(self.bare, _on_plan(points, self.corner, self.pixel))


def without_plate(mesh: Mesh, unit: float | None) -> Mesh:
    """The mesh itself if it has no plate. Z is up, and `unit` is its likely unit in metres."""
    for _ in range(MAX_LAYERS):
        ground = _find_ground(sketch(mesh), unit)
        if ground is None or not (plate := _plate(mesh, ground)).any() or plate.all():
            break
        mesh = mesh.keeping(~plate)
    return mesh


def _find_ground(mesh: Mesh, unit: float | None) -> _Ground | None:
    corner, pixel = mesh.bounds[0], float(mesh.size[:2].max()) / (PLAN_PIXELS - 2)
    mesh = Mesh(_on_plan(mesh.vertices, corner, pixel), mesh.triangles)
    height = mesh.size[2]
    top, seen = nearest(mesh.vertices, mesh.triangles, (PLAN_PIXELS, PLAN_PIXELS))
    covered, gentle = seen >= 0, _is_gentle(mesh.normals())
    rim = _rim(covered)
    if not (rim & gentle[seen] & (top <= MAX_SUNK_SHARE * height)).any():
        return None
    scale = np.sqrt(np.sqrt(covered.sum()) * height)
    share = STOREY_METRES / (unit * pixel * scale) if unit else USUAL_STOREY_SHARE
    storey = scale * np.clip(share, MIN_STOREY_SHARE, MAX_STOREY_SHARE)

    # The ground is the lowest sheet at the rim, and any others within a step of it.
    sheets = np.where(gentle, _pieces(mesh, gentle), -1)
    sloping = covered & gentle[seen]
    lowest = np.full(len(mesh.vertices), np.inf)
    np.minimum.at(lowest, sheets[seen[sloping]], top[sloping])
    at_rim = np.unique(sheets[seen[rim & sloping]])
    chosen = at_rim[lowest[at_rim] <= lowest[at_rim].min() + storey]
    sheet = np.isin(sheets, chosen)
    ground = covered & sheet[seen]
    if ground[rim].mean() < MIN_RIM_SHARE or ground[covered].mean() < MIN_AREA_SHARE:
        return None

    bare = ~_grown(covered & ~ground)
    underside = mesh.vertices[_look_up(bare, mesh.vertices), 2].min(initial=np.inf)
    thickness, ledge = lowest[chosen].max() - underside, ground.sum() / rim.sum()
    narrow = ground[covered].mean() < MAX_PLINTH_AREA_SHARE
    if thickness > storey or (narrow and ledge < MIN_LEDGE_THICKNESSES * thickness):
        return None
    paved = mesh.keeping(sheet).vertices + np.array([0, 0, PAVING_SHARE * height])
    return _Ground(corner, pixel, _surface(top, ground, paved), paved[:, 2].max(), bare)


def _plate(mesh: Mesh, ground: _Ground) -> Mask:
    """Which triangles go. If the ground is a piece of its own, the building keeps its floor."""
    a, b, c = ground.covers(mesh.vertices)[mesh.triangles].T
    plate = a | b | c
    near, low = mesh.keeping(plate).welded(), (a & b & c)[plate]
    normals = near.normals()
    showing = ground.is_bare_at(near.vertices)[near.triangles].any(axis=1)
    showing |= ground.is_bare_at(near.vertices[near.triangles].mean(axis=1))
    pieces = _pieces(near, np.ones_like(low))
    loose = np.isin(pieces, np.setdiff1d(pieces[showing], pieces[~low]))
    area = np.abs(normals[:, 2]) * (showing & low)
    plate[plate] = loose if area[loose].sum() > area[~loose].sum() else low
    return plate


def _on_plan(points: Floats, corner: Floats, pixel: float) -> Floats:
    return (points - corner) / pixel + (1, 1, 0)


def _look_up(mask: Mask, points: Floats) -> Mask:
    columns, rows = points[:, :2].clip(0, PLAN_PIXELS - 1).astype(int).T
    return mask[rows, columns]


def _centred(pixels: Floats) -> Floats:
    return 2 * pixels / PLAN_PIXELS - 1


def _heights(terms: Floats, points: Floats) -> Floats:
    x, y = _centred(points[:, :2].T)
    return polyval2d(x, y, terms)


def _surface(top: Floats, ground: Mask, points: Floats) -> Floats:
    """A polynomial through the ground's pixels, raised until it clears the points."""
    y, x = _centred(np.array(np.nonzero(ground)) + 0.5)
    heights = top[ground] - top[ground].mean()
    powers = polyvander2d(x, y, [TERRAIN_DEGREE] * 2)
    terms = np.linalg.lstsq(powers, heights, MIN_SINGULAR_VALUE_SHARE)[0]
    terms = terms.reshape(TERRAIN_DEGREE + 1, -1)
    terms[0, 0] += (points[:, 2] - _heights(terms, points)).max()
    return terms


def _is_gentle(normals: Floats) -> Mask:
    x, y, z = normals.T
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
    """For each triangle, the first vertex that the chosen triangles connect it with.

    SciPy would do this, but takes longer to import than a small model takes to describe.
    """
    first = np.arange(len(mesh.vertices))
    ends = mesh.triangles[among].T[[[0, 0], [1, 2]]].reshape(2, -1)
    while (ends := ends[:, ends[0] != ends[1]]).size:
        np.minimum.at(first, ends.max(axis=0), ends.min(axis=0))
        while not np.array_equal(first, further := first[first]):
            first = further
        ends = first[ends]
    return first[mesh.triangles[:, 0]]
