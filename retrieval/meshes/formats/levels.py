"""Levels of detail in city files, where a building and its parts may each have their own."""

import numpy as np

from core.arrays import Mask
from retrieval.meshes.mesh import Mesh
from retrieval.meshes.raster import nearest

BLOCK_LEVEL = 1  # Below it, geometry is a flat outline.
PLAN_PX = 64
MIN_COVERED_SHARE = 0.8  # A coarse plan smooths over some corners that the parts leave out.


def gives_way(whole: Mesh, level: float, parts: Mesh) -> bool:
    """Whether a building's coarser geometry only repeats its parts, or is a wing of its own."""
    if level < BLOCK_LEVEL or not len(whole.triangles):
        return True
    if not len(parts.triangles):
        return False

    def plan_of(mesh: Mesh) -> Mask:
        points = (mesh.vertices - whole.bounds[0]) * PLAN_PX / np.where(whole.size, whole.size, 1)
        return nearest(points, mesh.triangles, (PLAN_PX, PLAN_PX))[1] >= 0

    plan = plan_of(whole)
    return bool(plan_of(parts)[plan].sum() >= MIN_COVERED_SHARE * plan.sum())
