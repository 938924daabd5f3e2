"""Which axis points up: the one along which the mesh looks most like a building."""

import numpy as np

from core.arrays import Floats
from retrieval.meshes.mesh import Mesh
from retrieval.meshes.raster import nearest
from retrieval.meshes.simplification import sketch

# For each axis, the rotation that turns it to z.
TO_Z_UP = {
    "x": np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]]),
    "y": np.array([[1, 0, 0], [0, 0, -1], [0, 1, 0]]),
    "z": np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1]]),
    "-x": np.array([[0, -1, 0], [0, 0, 1], [-1, 0, 0]]),
    "-y": np.array([[1, 0, 0], [0, 0, 1], [0, -1, 0]]),
    "-z": np.array([[1, 0, 0], [0, -1, 0], [0, 0, -1]]),
}
# Log-odds for each cue. All but the last two come from a logistic regression: see docs/models.md.
WEIGHTS = {
    "broad_base": 5.8,
    "open_base": 6.3,
    "vertices_at_base": 10.0,
    "long_plan": -1.6,
    "high_slopes": 3.6,
    "walls": 1.9,
    "base_at_zero": 2.0,
    "stated": 5.0,
}
# As shares of the height: the lowest storey or so, and what counts as one level.
BASE_SHARE = 0.06
LEVEL_SHARE = 0.001
# A face within this sine of vertical is a wall, or of level a floor.
PLUMB_SINE = 0.02
# A few sloping faces are trim. From about this share of the area they are a roof.
ROOF_AREA_SHARE = 0.02
PLAN_PIXELS = 32
PLAN_DIRECTIONS = np.array([[1, 0, 1, 1], [0, 1, 1, -1]])


def stood_on(mesh: Mesh, up: str) -> Mesh:
    """The mesh, turned so that its axis `up` becomes z."""
    return mesh if up == "z" else Mesh(mesh.vertices @ TO_Z_UP[up].T.astype(float), mesh.triangles)


def find_up(mesh: Mesh, stated: str) -> str:
    """Y or z. Exporters often ignore their format's rule, so strong evidence overrules `stated`."""
    if stated not in ("", "y", "z"):
        return stated
    rough = sketch(mesh)

    def score(up: str) -> float:
        axis = "xyz".index(up)
        at_zero = abs(mesh.bounds[0, axis]) < LEVEL_SHARE * mesh.size[axis]
        cues = _cues(stood_on(rough, up)) | {"base_at_zero": at_zero, "stated": up == stated}
        return sum(WEIGHTS[name] * value for name, value in cues.items())

    return max("zy", key=score)


def _cues(mesh: Mesh) -> dict[str, float]:
    """Signs that z points up."""
    width, depth, _ = mesh.size
    unit = (mesh.vertices - mesh.bounds[0]) / mesh.size
    spans = unit[:, :2] @ PLAN_DIRECTIONS
    normals = mesh.normals()
    areas = np.linalg.norm(normals, axis=1)
    is_wall = np.abs(normals[:, 2]) <= PLUMB_SINE * areas
    is_level = np.hypot(normals[:, 0], normals[:, 1]) <= PLUMB_SINE * areas
    shares = areas / (areas.sum() or 1)
    slopes = shares * ~(is_wall | is_level)
    above_middle = unit[mesh.triangles, 2].mean(axis=1) - 0.5
    return {
        "broad_base": (
            np.ptp(spans[unit[:, 2] < BASE_SHARE], axis=0) / np.ptp(spans, axis=0)
        ).min(),
        "open_base": _roofed_but_floorless(unit, mesh),
        "vertices_at_base": (unit[:, 2] < LEVEL_SHARE).mean(),
        "long_plan": abs(np.log(width / depth)),
        "high_slopes": slopes @ above_middle / (slopes.sum() + ROOF_AREA_SHARE),
        "walls": shares @ is_wall,
    }


def _roofed_but_floorless(unit: Floats, mesh: Mesh) -> float:
    """The share of the plan where a roof is the only surface."""
    top, bottom = (
        side
        * nearest(unit * (PLAN_PIXELS, PLAN_PIXELS, side), mesh.triangles, (PLAN_PIXELS,) * 2)[0]
        for side in (1, -1)
    )
    alone = (top - bottom < LEVEL_SHARE) & (bottom > BASE_SHARE)
    return alone.sum() / max(np.isfinite(top).sum(), 1)
