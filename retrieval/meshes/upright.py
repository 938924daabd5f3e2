"""Which axis points up."""

import numpy as np

from retrieval.meshes.mesh import Mesh

# For each axis, the rotation that turns it to z.
TO_Z_UP = {
    "x": np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]]),
    "y": np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]),
    "z": np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1]]),
    "-x": np.array([[0, -1, 0], [0, 0, 1], [-1, 0, 0]]),
    "-y": np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]]),
    "-z": np.array([[1, 0, 0], [0, -1, 0], [0, 0, -1]]),
}


def stood_on(mesh: Mesh, up: str) -> Mesh:
    """The mesh, turned so that its axis `up` becomes z."""
    return mesh if up == "z" else Mesh(mesh.vertices @ TO_Z_UP[up].T.astype(float), mesh.triangles)


def find_up(mesh: Mesh, stated: str) -> str:
    return stated or ("y" if abs(mesh.bounds[0, 1]) < abs(mesh.bounds[0, 2]) else "z")
