"""The tree of placed parts that glTF and COLLADA share. A part may be used many times."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from core.arrays import Floats
from retrieval.meshes import limits
from retrieval.meshes.mesh import Mesh, joined

IDENTITY = np.eye(4)


@dataclass(frozen=True, eq=False)
class Shape:
    triangle_count: int
    load: Callable[[], Mesh]


@dataclass(frozen=True, eq=False)
class Node:
    children: Sequence[Node | Shape]
    matrices: Floats
    """A 4 x 4 matrix, or a stack with one for each copy of the children."""

    @cached_property
    def triangle_count(self) -> int:
        return self.matrices.size // 16 * sum(child.triangle_count for child in self.children)

    @cached_property
    def copy_count(self) -> int:
        """Of this node and of all below it."""
        below = sum(child.copy_count for child in self.children if isinstance(child, Node))
        return self.matrices.size // 16 * (1 + below) if self.triangle_count else 0


type Made = dict[Hashable, Node]
"""The nodes so far. Kept by a reader, they would hold its file in memory through a cycle."""


def flatten(root: Node) -> Mesh:
    """One mesh of all the copies. They are counted before any is made."""
    limits.check_triangles(root.triangle_count)
    limits.check_copies(root.copy_count)
    meshes = []
    # A level at a time, so that all the copies of a part are placed at once.
    level: dict[Node | Shape, list[Floats]] = {root: [IDENTITY[None]]}
    while level:
        below: dict[Node | Shape, list[Floats]] = defaultdict(list)
        for part, stacks in level.items():
            matrices = np.concatenate(stacks)
            if isinstance(part, Shape):
                meshes.append(copies(part.load().compacted(), matrices))
                continue
            matrices = (matrices[:, None] @ part.matrices).reshape(-1, 4, 4)
            for child in part.children:
                if child.triangle_count:
                    below[child].append(matrices)
        level = below
    return joined(meshes)


def copies(mesh: Mesh, matrices: Floats) -> Mesh:
    """The mesh, moved by each of a stack of 4 x 4 matrices."""
    if np.array_equal(matrices, IDENTITY[None]):
        return mesh
    vertices = mesh.vertices @ matrices[:, :3, :3].mT + matrices[:, None, :3, 3]
    triangles = mesh.triangles + len(mesh.vertices) * np.arange(len(matrices))[:, None, None]
    return Mesh(vertices.reshape(-1, 3), triangles.reshape(-1, 3))


def transforms(translation: Floats, quaternion: Floats, scale: Floats) -> Floats:
    """Matrices that scale, then turn by a quaternion (x, y, z, w), then move. Stacks broadcast."""
    quaternion = quaternion / np.linalg.norm(quaternion, axis=-1, keepdims=True)
    skew = np.cross(np.eye(3), quaternion[..., None, :3])
    turn = np.eye(3) + 2 * (quaternion[..., 3, None, None] * skew + skew @ skew)
    linear = turn * scale[..., None, :]
    matrices = np.tile(
        IDENTITY, (*np.broadcast_shapes(linear.shape[:-2], translation.shape[:-1]), 1, 1)
    )
    matrices[..., :3, :3], matrices[..., :3, 3] = linear, translation
    return matrices
