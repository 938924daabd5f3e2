"""Turns a model to face its own walls, so that its views do not depend on how it was saved."""

import numpy as np

from core.arrays import Floats
from core.errors import EavesError
from retrieval.meshes.mesh import Mesh

QUARTER_TURN = np.pi / 2
DIRECTION_BINS = 360
WALL_SPREAD = np.radians(1.5)
"""Walls whose directions differ by about this much count as parallel."""
REFINEMENTS = 4
# How much the side that the walls lean to counts beside length. It decides for a square plan.
LEAN_WEIGHTS = (0.03, 0.01)


def aligned(mesh: Mesh) -> Mesh:
    """Centre a model, scale it to unit size, and turn its main walls onto the x and y axes."""
    mesh = _normalised(mesh)
    east, north, _ = area_normals(mesh)
    areas = np.hypot(east, north)
    x, y, z = mesh.vertices.T
    plan = (x + 1j * y) * np.complex64(
        np.exp(-1j * _wall_direction(np.arctan2(north, east), areas))
    )
    middle = areas @ plan[mesh.triangles].sum(axis=1) / (3 * areas.sum() or 1)
    quarter = max((1, 1j, -1, -1j), key=lambda turn: _preference(plan * turn, middle * turn))
    plan *= quarter
    return Mesh(np.array([plan.real, plan.imag, z]).T, mesh.triangles)


def area_normals(mesh: Mesh) -> Floats:
    """Three rows: each triangle's normal, as long as twice its area."""
    first, second, third = mesh.triangles.T
    (ax, bx), (ay, by), (az, bz) = (
        (axis[second] - axis[first], axis[third] - axis[first]) for axis in mesh.vertices.T
    )
    return np.array([ay * bz - az * by, az * bx - ax * bz, ax * by - ay * bx])


def _normalised(mesh: Mesh) -> Mesh:
    """Keep the vertices that triangles use, and fit them into a unit cube at the origin."""
    used = np.zeros(len(mesh.vertices), bool)
    used[mesh.triangles] = True
    axes = np.compress(used, mesh.vertices.T, axis=1)
    size = np.ptp(axes, axis=1).max() if used.any() else 0
    if not 0 < size < np.inf:
        raise EavesError("The model has no surface to describe. Export it again with its faces.")
    axes = (axes - axes.min(axis=1, keepdims=True)) / size
    return Mesh(axes.astype(np.float32).T, (used.cumsum() - 1)[mesh.triangles])


def _wall_direction(directions: Floats, areas: Floats) -> float:
    """The commonest direction by area, up to quarter turns: a histogram's peak, then mean shift.

    A mean, or a principal axis, would fall between two wings and be undefined for a square.
    """
    width = QUARTER_TURN / DIRECTION_BINS
    bins = np.rint(directions / width).astype(int) % DIRECTION_BINS
    kernel = _nearness(_offsets(np.arange(DIRECTION_BINS) * width, 0))
    votes = np.fft.rfft(np.bincount(bins, areas, DIRECTION_BINS))
    peak = float(np.fft.irfft(votes * np.fft.rfft(kernel)).argmax() * width)
    for _ in range(REFINEMENTS):
        offsets = _offsets(directions, peak)
        weights = areas * _nearness(offsets)
        peak += float(weights @ offsets / (weights.sum() or 1))
    return peak


def _offsets(directions: Floats, origin: float) -> Floats:
    offsets = directions - origin
    return offsets - np.rint(offsets / QUARTER_TURN) * QUARTER_TURN


def _nearness(offsets: Floats) -> Floats:
    return np.maximum(1 - (offsets / float(2 * WALL_SPREAD)) ** 2, 0) ** 2


def _preference(plan: np.ndarray, middle: complex) -> float:
    """Prefer the long side along x, and then the weight of the walls to the right and behind."""
    lean = (
        centre - (axis.min() + axis.max()) / 2
        for centre, axis in ((middle.real, plan.real), (middle.imag, plan.imag))
    )
    return float(np.ptp(plan.real) + np.dot(LEAN_WEIGHTS, list(lean)))
