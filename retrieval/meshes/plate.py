"""Removing the base plate or the patch of terrain that a model stands on.

Ground is a low, gently sloping sheet that shows round the model from above, with little beneath.
It is judged by proportions alone, so that scaling a model never changes what goes.
"""

from dataclasses import dataclass

import numpy as np
from numpy.polynomial.polynomial import polyval2d, polyvander2d

from core.arrays import Floats, Integers, Mask
from retrieval.meshes.mesh import Mesh
from retrieval.meshes.raster import nearest
from retrieval.meshes.simplification import sketch
from retrieval.meshes.strays import without_strays

PLAN_PIXELS = 96
MAX_GROUND_SLOPE_DEGREES = 25.0
# Ground makes up at least these shares of the rim and of the area of the view from above.
MIN_RIM_SHARE = 0.5
MIN_AREA_SHARE = 0.1
# The ground's rim lies in this lower share of the model's height.
MAX_RIM_HEIGHT_SHARE = 0.5
# Terrain may tilt, but what departs from a plane by this share of its width is a roof.
MAX_RELIEF_SHARE = 0.06
# A step in the ground, as a share of the geometric mean of the plan's width and the height.
MAX_STEP_SHARE = 0.045
# A plate is at most this share as thick as the building on it is wide or high.
MAX_THICKNESS_SHARE = 0.055
# A podium can be as thin, but does not lie below zero. A slab elsewhere is a plate only within
# these shares of the building's height: thin beside a tower, or a small part of a low building.
MAX_TOWER_SLAB_SHARE, MAX_RAISED_SLAB_SHARE = 0.025, 0.4
# A slab that makes up less of the rim may be a low wing, and must be this many times thinner.
ALL_ROUND_RIM_SHARE, WING_THINNING = 0.75, 5.0
SPAN_DIRECTIONS = np.exp(1j * np.linspace(0, np.pi, 16, endpoint=False))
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


def without_plate(mesh: Mesh, rough: Mesh | None = None) -> Mesh:
    """The mesh itself if it has no plate. Z is up, and `rough` is its sketch, if at hand."""
    rough = rough or sketch(mesh)
    for _ in range(MAX_LAYERS):
        ground = _find_ground(rough)
        if ground is None or not (plate := _plate(mesh, ground)).any() or plate.all():
            break
        mesh, rough = without_strays(mesh.keeping(~plate))
    return mesh


def has_plate(rough: Mesh) -> bool:
    return _find_ground(rough) is not None


def _find_ground(mesh: Mesh) -> _Ground | None:
    corner, pixel = mesh.bounds[0], float(mesh.size[:2].max()) / (PLAN_PIXELS - 2)
    mesh = Mesh(_on_plan(mesh.vertices, corner, pixel), mesh.triangles)
    height = mesh.size[2]
    top, seen = nearest(mesh.vertices, mesh.triangles, (PLAN_PIXELS, PLAN_PIXELS))
    covered, gentle = seen >= 0, _is_gentle(mesh.normals())
    rim = _rim(covered)
    if not (rim & gentle[seen] & (top <= MAX_RIM_HEIGHT_SHARE * height)).any():
        return None
    step = MAX_STEP_SHARE * np.sqrt(np.sqrt(covered.sum()) * height)

    # The ground is the lowest sheet at the rim, and any others within a step of it.
    sheets = np.where(gentle, _pieces(mesh, gentle), -1)
    sloping = covered & gentle[seen]
    lowest = np.full(len(mesh.vertices), np.inf)
    np.minimum.at(lowest, sheets[seen[sloping]], top[sloping])
    at_rim = np.unique(sheets[seen[rim & sloping]])
    chosen = at_rim[lowest[at_rim] <= lowest[at_rim].min() + step]
    sheet = np.isin(sheets, chosen)
    ground = covered & sheet[seen]
    rim_share = ground[rim].mean()
    if rim_share < MIN_RIM_SHARE or ground[covered].mean() < MIN_AREA_SHARE:
        return None

    bare = ~_grown(covered & ~ground)
    underside = mesh.vertices[_look_up(bare, mesh.vertices), 2].min(initial=np.inf)
    paved = mesh.keeping(sheet).vertices + np.array([0, 0, PAVING_SHARE * height])
    terms = _surface(top, ground, paved)
    building = mesh.vertices[mesh.vertices[:, 2] > _heights(terms, mesh.vertices)]
    if not len(building) or _relief(top, ground) > MAX_RELIEF_SHARE:
        return None
    level, zero = lowest[chosen].max(), -corner[2] / pixel - PAVING_SHARE * height
    thickness = (level - underside) * (WING_THINNING if rim_share < ALL_ROUND_RIM_SHARE else 1)
    if thickness > _thickest(building, height - level, underside < zero <= level):
        return None
    return _Ground(corner, pixel, terms, paved[:, 2].max(), bare)


def _thickest(building: Floats, height: float, below_zero: bool) -> float:
    """The thickest slab that is a plate under these points, and not a part of the building."""
    plan = building[:, 0] + 1j * building[:, 1]
    span = np.ptp(np.outer(SPAN_DIRECTIONS, plan).real, axis=1).max()
    if below_zero:
        return MAX_THICKNESS_SHARE * max(span, height)
    return np.clip(
        MAX_THICKNESS_SHARE * span, MAX_TOWER_SLAB_SHARE * height, MAX_RAISED_SLAB_SHARE * height
    )


def _relief(top: Floats, ground: Mask) -> float:
    """How far the ground departs from a plane, as a share of its width."""
    places = np.column_stack([*np.nonzero(ground), ground[ground]])
    plane = places @ np.linalg.lstsq(places, top[ground])[0]
    return np.ptp(top[ground] - plane) / np.ptp(places, axis=0).max()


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
