"""Which axis points up: the one along which the mesh looks most like a building."""

import numpy as np

from core.arrays import Floats, Mask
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
    "broad_base": 7.2,
    "broad_top": -3.0,
    "flat_floor": 3.2,
    "no_floor": 4.7,
    "vertices_at_base": 9.6,
    "long_plan": -0.7,
    "plumb_or_level": 4.0,
    "pitched_roof": 10.0,
    "base_at_zero": 2.0,
    "stated": 6.0,
}
# As shares of the height: the base or the top, a floor, and what counts as one level.
END_SHARE = 0.06
FLOOR_SHARE = 0.01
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
        stood = stood_on(rough, up)
        cues = _form_cues(stood) | _face_cues(stood)
        cues |= {"base_at_zero": at_zero, "stated": up == stated}
        return sum(WEIGHTS[name] * value for name, value in cues.items())

    return max("zy", key=score)


def _form_cues(mesh: Mesh) -> dict[str, float]:
    points = (mesh.vertices - mesh.bounds[0]) / mesh.size
    heights, spans = points[:, 2], points[:, :2] @ PLAN_DIRECTIONS

    def breadth(chosen: Mask) -> float:
        return (np.ptp(spans[chosen], axis=0) / np.ptp(spans, axis=0).clip(LEVEL_SHARE)).min()

    def seen_from(side: int) -> Floats:
        pixels = points * (PLAN_PIXELS, PLAN_PIXELS, side)
        depth, seen = nearest(pixels, mesh.triangles, (PLAN_PIXELS, PLAN_PIXELS))
        return side * depth[seen >= 0]

    top, bottom = seen_from(1), seen_from(-1)
    pixels = max(len(top), 1)
    return {
        "broad_base": breadth(heights < END_SHARE),
        "broad_top": breadth(heights > 1 - END_SHARE),
        "flat_floor": (bottom < FLOOR_SHARE).sum() / pixels,
        "no_floor": ((top - bottom < FLOOR_SHARE) & (bottom > END_SHARE)).sum() / pixels,
        "vertices_at_base": (heights < LEVEL_SHARE).mean(),
        "long_plan": abs(np.log(mesh.size[0] / mesh.size[1])),
    }


def _face_cues(mesh: Mesh) -> dict[str, float]:
    normals = mesh.normals()
    normals /= np.linalg.norm(normals, axis=1).sum() or 1
    # Each face's outward lean, whichever way it is wound.
    leans, rises = (normals[:, 0] + 1j * normals[:, 1]) * np.sign(normals[:, 2]), normals[:, 2]
    shares = np.linalg.norm(normals, axis=1)
    sloping = np.minimum(np.abs(leans), np.abs(rises)) > PLUMB_SINE * shares
    leans, shares = leans[sloping], shares[sloping]
    heights = mesh.vertices[mesh.triangles[sloping], 2].mean(axis=1)
    above_middle = (heights - mesh.bounds[:, 2].mean()) / mesh.size[2]
    # A roof's slopes face each other. An oblique wall, seen as a slope, has no such partner.
    balance = 1 - abs(leans.sum()) / (np.abs(leans).sum() or 1)
    return {
        "plumb_or_level": 1 - shares.sum(),
        "pitched_roof": balance * shares @ above_middle / (shares.sum() + ROOF_AREA_SHARE),
    }
