"""Plates and patches of terrain to put under a Z-up mesh."""

import numpy as np
import trimesh

from retrieval.meshes.mesh import Mesh, joined
from tests.retrieval.meshes.samples import box, sheet


def _thickness(mesh, rng):
    return min(rng.uniform(0.005, 0.03) * mesh.size.max(), 0.1 * mesh.size[2], 2.0)


def _plan(mesh, rng):
    return mesh.size[:2] + rng.uniform(0.2, 1.5, 2) * mesh.size[:2].max()


def quad(mesh, rng):
    return sheet(*_plan(mesh, rng))


def slab(mesh, rng):
    thickness = _thickness(mesh, rng)
    return box((*_plan(mesh, rng), thickness), (0, 0, -thickness))


def thick_slab(mesh, rng):
    thickness = rng.uniform(0.02, 0.05) * mesh.size.max()
    return box((*mesh.size[:2] * rng.uniform(1.1, 4), thickness), (0, 0, -thickness))


def disc(mesh, rng):
    thickness = _thickness(mesh, rng)
    radius = np.hypot(*mesh.size[:2]) * rng.uniform(0.55, 1)
    made = trimesh.creation.cylinder(radius, thickness, sections=48)
    return Mesh(np.array(made.vertices) - (0, 0, thickness / 2), np.array(made.faces))


def terrain(mesh, rng):
    """A slope of up to 8%, with swells. The building is dug into it."""
    width, depth = _plan(mesh, rng)
    reach = np.hypot(*mesh.size[:2]) / 2
    slope = min(rng.uniform(0.01, 0.08), 0.1 * mesh.size[2] / reach)
    angle, phase = rng.uniform(0, 2 * np.pi, 2)

    def height(x, y):
        swell = np.sin(7 * x / width + phase) * np.cos(9 * y / depth) * reach / 4
        return slope * (x * np.cos(angle) + y * np.sin(angle) + reach + swell)

    return sheet(width, depth, 24, height)


def welded(mesh, rng):
    """A fan from the building's lowest vertex to the corners of a rectangle."""
    foot = mesh.vertices[mesh.vertices[:, 2].argmin()]
    corners = quad(mesh, rng).vertices
    return Mesh(np.vstack([corners, foot]), np.array([[0, 1, 4], [1, 3, 4], [3, 2, 4], [2, 0, 4]]))


GROUNDS = (quad, slab, disc, terrain, welded)


def standing_on(ground, mesh, rng):
    """The mesh must have the middle of its base at the origin."""
    return joined([mesh, ground(mesh, rng)]) if ground else mesh
