"""What the readers give."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Floats, Integers, Mask

UP_AXES = ("x", "y", "z", "-x", "-y", "-z")
# Cells along each axis of a grid: the most that 64 bits can number, and that a table can list.
FINEST_CELLS = 2_000_000
MOST_LISTED_CELLS = 128


@dataclass(frozen=True)
class Mesh:
    """Triangles, which need not close a solid nor wind the same way."""

    vertices: Floats
    triangles: Integers
    """Rows of three indices into `vertices`."""

    @cached_property
    def bounds(self) -> Floats:
        """The lowest corner and the highest."""
        # Column by column, which numpy does several times faster than along an axis.
        return np.array([(column.min(), column.max()) for column in self.vertices.T]).T

    @property
    def size(self) -> Floats:
        return self.bounds[1] - self.bounds[0]

    def normals(self) -> Floats:
        """Each triangle's normal, as long as twice its area."""
        a, b, c = (self.vertices.take(corner, axis=0) for corner in self.triangles.T)
        (ux, uy, uz), (vx, vy, vz) = (b - a).T, (c - a).T
        return np.array([uy * vz - uz * vy, uz * vx - ux * vz, ux * vy - uy * vx]).T

    def keeping(self, chosen: Mask | Integers) -> Mesh:
        return Mesh(self.vertices, self.triangles[chosen]).compacted()

    def compacted(self) -> Mesh:
        """Without the vertices that no triangle uses."""
        if self.triangles.size < len(self.vertices):
            numbers, triangles = np.unique(self.triangles, return_inverse=True)
            return Mesh(self.vertices[numbers], triangles)
        used = np.zeros(len(self.vertices), bool)
        used[self.triangles] = True
        if used.all():
            return self
        return Mesh(self.vertices[used], (np.cumsum(used) - 1)[self.triangles])

    def welded(self, cells: int = FINEST_CELLS) -> Mesh:
        """With one vertex for all in each cell of a grid over the bounds. Every triangle stays."""
        keys = np.zeros(len(self.vertices), np.int64)
        for column, low, size in zip(self.vertices.T, self.bounds[0], self.size, strict=True):
            keys *= cells + 1
            keys += ((column - low) * (cells / (size or 1)) + 0.5).astype(np.int32)
        if cells > MOST_LISTED_CELLS:
            keys = np.unique(keys, return_inverse=True)[1]
        examples = np.empty(keys.max() + 1, np.intp)
        examples[keys] = np.arange(len(keys))
        return Mesh(self.vertices, examples[keys][self.triangles]).compacted()


def joined(meshes: Sequence[Mesh]) -> Mesh:
    if len(meshes) == 1:
        return meshes[0]
    vertices: list[Floats] = [np.empty((0, 3))]
    triangles: list[Integers] = [np.empty((0, 3), np.intp)]
    count = 0
    for mesh in meshes:
        vertices.append(mesh.vertices)
        triangles.append(mesh.triangles + count)
        count += len(mesh.vertices)
    return Mesh(np.concatenate(vertices), np.concatenate(triangles))


@dataclass(frozen=True)
class Placement:
    """Where on Earth a mesh's origin lies, in WGS 84."""

    longitude: float
    latitude: float
    heading: float = 0.0
    """The direction of the mesh's y axis, in degrees clockwise from north."""


@dataclass(frozen=True)
class Model:
    """One building, as read from a file."""

    name: str
    file: str
    """The file's name, or its path within a zip."""
    part: str
    """The building's id in a file that holds several, else empty."""
    mesh: Mesh
    """Z is up and the plate is gone. The origin is at the middle of the base."""
    up: str
    """The file's axis that was taken to point up."""
    in_metres: bool
    """Whether the mesh's unit is known or evident. If not, it is the file's own."""
    plate_removed: bool
    placement: Placement | None
    needs_crs: bool
    """The file has map coordinates, but does not say of which system."""
    fingerprint: bytes = b""
    """Of the building as its file has it, so that no choice of axis or system changes it."""
