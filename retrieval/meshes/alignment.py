"""Turns a model to face its own walls, so that its views do not depend on how it was saved."""

import numpy as np

from core.arrays import Floats
from core.errors import EavesError
from retrieval.meshes.mesh import Mesh

QUARTER_TURN = np.pi / 2
DIRECTION_BINS = 360
PARALLEL_RADIANS = 0.05
"""Walls whose directions differ by less than this support each other."""
REFINEMENTS = 4
LEAN_WEIGHTS = np.array([0.03, 0.01])
"""What the walls' lean along x and y counts for beside length. It decides for a square plan."""


def aligned(mesh: Mesh) -> Mesh:
    """Scale a model to unit size, with its main walls along the axes and its length along x."""
    mesh = normalised(mesh)
    return turned(mesh, facing(mesh))


def facing(mesh: Mesh) -> float:
    """The anticlockwise turn that `aligned` gives a model, in radians."""
    east, north, _ = mesh.normals().T
    areas = np.hypot(east, north)
    square = -_wall_direction(np.arctan2(north, east), areas)
    mesh = turned(mesh, square)

    shares = np.bincount(mesh.triangles.ravel(), areas.repeat(3)) / (3 * areas.sum() or 1)
    x, y, _ = shares @ mesh.vertices - mesh.bounds.mean(axis=0)
    leans = np.array([(x, y), (-y, x), (-x, -y), (y, -x)])
    quarters = np.argmax(np.tile(mesh.size[:2], 2) + leans @ LEAN_WEIGHTS)
    return float(square + quarters * QUARTER_TURN)


def normalised(mesh: Mesh) -> Mesh:
    """Fit a model into the unit cube, where single precision is enough."""
    mesh = mesh.compacted()
    if not len(mesh.triangles) or not 0 < mesh.size.max() < np.inf:
        raise EavesError("The model has no surface to describe. Export it again with its faces.")
    vertices = (mesh.vertices - mesh.bounds[0]) / mesh.size.max()
    return Mesh(vertices.astype(np.float32), mesh.triangles)


def turned(mesh: Mesh, radians: float) -> Mesh:
    """Anticlockwise about the vertical."""
    cos, sin = np.cos(radians), np.sin(radians)
    rotation = np.array([(cos, sin, 0), (-sin, cos, 0), (0, 0, 1)], mesh.vertices.dtype)
    return Mesh(mesh.vertices @ rotation, mesh.triangles)


def _wall_direction(directions: Floats, areas: Floats) -> float:
    """The commonest direction by area, up to quarter turns: a histogram's peak, then mean shift.

    A mean would fall between two wings, and a square or round plan has no principal axis.
    """
    width = QUARTER_TURN / DIRECTION_BINS
    bins = np.rint(directions / width).astype(int) % DIRECTION_BINS
    kernel = _support(_offsets(np.arange(DIRECTION_BINS) * width, 0))
    votes = np.fft.rfft(np.bincount(bins, areas, DIRECTION_BINS))
    peak = float(np.fft.irfft(votes * np.fft.rfft(kernel)).argmax() * width)
    for _ in range(REFINEMENTS):
        offsets = _offsets(directions, peak)
        weights = areas * _support(offsets)
        peak += float(weights @ offsets / (weights.sum() or 1))
    return peak


def _offsets(directions: Floats, origin: float) -> Floats:
    offsets = directions - origin
    return offsets - np.rint(offsets / QUARTER_TURN) * QUARTER_TURN


def _support(offsets: Floats) -> Floats:
    return np.maximum(1 - (offsets / PARALLEL_RADIANS) ** 2, 0) ** 2
