"""Which axis points up: the one along which the mesh looks most like a building."""

import numpy as np

from core.arrays import Floats, Integers, Mask
from retrieval.meshes.mesh import Mesh
from retrieval.meshes.plate import has_plate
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
# Log-odds for each cue of the form, mostly from a logistic regression: see docs/models.md.
WEIGHTS = {
    "broad_base": 9.0,
    "broad_top": -1.4,
    "no_floor": 3.1,
    "vertices_at_base": 11.7,
    "long_plan": -1.8,
    "legs": 3.1,
    "twin_towers": 3.5,
    "vault": 10.0,
    "plumb_or_level": 3.7,
    "pitched_roof": 13.7,
}
PLATE_WEIGHT = 2.4
# Log-odds for the axis that a file states, and for the one that is usual in its format.
STATED_WEIGHT = 7.0
USUAL_WEIGHT = 1.0
# To stand on zero is all but decisive, but not against a stated axis, nor for a corner at zero.
ZERO_WEIGHT, CONTESTED_ZERO_WEIGHT, CORNER_ZERO_WEIGHT = 12.0, 5.0, 2.0
# As shares of the height: how exactly ground level lies at zero, and a basement below it.
EXACT_SHARE = 1e-7
BASEMENT_SHARE = 0.3
# As shares of the height: the base or the top, a floor, and what counts as one level.
END_SHARE = 0.06
FLOOR_SHARE = 0.01
LEVEL_SHARE = 0.001
# A face within this sine of vertical is a wall, or of level a floor.
PLUMB_SINE = 0.02
# A few sloping faces are trim. From about this share of the area they are a roof.
ROOF_AREA_SHARE = 0.02
# Either end of any prism has half of its vertices, which must not count for too much.
MAX_BASE_VERTEX_SHARE = 0.4
# Twin towers are at least this many times as tall as the pair is wide.
MIN_TOWER_WIDTHS = 1.3
PLAN_PIXELS = 32
PLAN_DIRECTIONS = np.array([[1, 0, 1, 1], [0, 1, 1, -1]])


def stood_on(mesh: Mesh, up: str) -> Mesh:
    """The mesh, turned so that its axis `up` becomes z."""
    return mesh if up == "z" else Mesh(mesh.vertices @ TO_Z_UP[up].T.astype(float), mesh.triangles)


def find_up(mesh: Mesh, stated: str, usual: str = "", rough: Mesh | None = None) -> str:
    """Y or z. Exporters often ignore their format's rule, so strong evidence overrules `stated`.

    `usual` is the custom of a format that has no rule, and `rough` the sketch, if it is at hand.
    """
    if stated not in ("", "y", "z"):
        return stated
    rough = rough or sketch(mesh)
    zero_odds = _zero_odds(mesh, rough, bool(stated))

    def score(up: str) -> float:
        stood = stood_on(rough, up)
        cues = _form_cues(stood) | _face_cues(stood)
        return (
            sum(WEIGHTS[name] * value for name, value in cues.items())
            + zero_odds["xyz".index(up)]
            + STATED_WEIGHT * (up == stated)
            + USUAL_WEIGHT * (up == usual)
        )

    lead = score("z") - score("y")
    # The search for a plate is slow, so it is made only where it can turn the scales.
    if abs(lead) <= PLATE_WEIGHT:
        lead += PLATE_WEIGHT * (has_plate(rough) - has_plate(stood_on(rough, "y")))
    return "z" if lead >= 0 else "y"


def _zero_odds(mesh: Mesh, rough: Mesh, is_stated: bool) -> Floats:
    """For each axis, the log-odds that the model gains by standing on zero along it."""
    starts, ends = np.abs(mesh.bounds) < LEVEL_SHARE * mesh.size
    has_level = (np.abs(rough.vertices) < EXACT_SHARE * mesh.size).any(axis=0)
    stands = starts | (has_level & (-mesh.bounds[0] < BASEMENT_SHARE * mesh.size))
    # A plan may have its corner at zero, while the heights are above the sea.
    if starts[0] and not (stands | ends).all():
        return stands * CORNER_ZERO_WEIGHT
    return stands * (CONTESTED_ZERO_WEIGHT if is_stated else ZERO_WEIGHT)


def _form_cues(mesh: Mesh) -> dict[str, float]:
    points = (mesh.vertices - mesh.bounds[0]) / mesh.size
    heights, spans = points[:, 2], points[:, :2] @ PLAN_DIRECTIONS

    def breadth(chosen: Mask) -> float:
        return (np.ptp(spans[chosen], axis=0) / np.ptp(spans, axis=0).clip(LEVEL_SHARE)).min()

    def seen_from(side: int) -> tuple[Floats, Integers]:
        pixels = points * (PLAN_PIXELS, PLAN_PIXELS, side)
        depths, faces = nearest(pixels, mesh.triangles, (PLAN_PIXELS, PLAN_PIXELS))
        return side * depths, faces

    (top, _), (bottom, undersides) = seen_from(1), seen_from(-1)
    pixels, floor = max(np.isfinite(top).sum(), 1), bottom < FLOOR_SHARE
    # Legs, or twin towers, stand on floors that have a clear way between them.
    parted = any((np.diff(np.flatnonzero(floor.any(axis))) > 1).any() for axis in (0, 1))
    legs = parted * floor.sum() / pixels
    # The curve of an arch, which a U-shaped block seldom has in its court.
    soffit = undersides[(bottom > END_SHARE) & (top - bottom > FLOOR_SHARE)]
    curved = _are_sloping(Mesh(mesh.vertices, mesh.triangles[soffit]).normals())
    return {
        "broad_base": breadth(heights < END_SHARE),
        "broad_top": breadth(heights > 1 - END_SHARE),
        "no_floor": ((top - bottom < FLOOR_SHARE) & (bottom > END_SHARE)).sum() / pixels,
        "vertices_at_base": min((heights < LEVEL_SHARE).mean(), MAX_BASE_VERTEX_SHARE),
        "long_plan": abs(np.log(mesh.size[0] / mesh.size[1])),
        "legs": legs,
        "twin_towers": legs * (mesh.size[2] > MIN_TOWER_WIDTHS * mesh.size[:2].max()),
        "vault": min(legs, curved.sum() / pixels),
    }


def _are_sloping(normals: Floats) -> Mask:
    leans, rises = np.hypot(normals[:, 0], normals[:, 1]), np.abs(normals[:, 2])
    return np.minimum(leans, rises) > PLUMB_SINE * np.hypot(leans, rises)


def _face_cues(mesh: Mesh) -> dict[str, float]:
    normals = mesh.normals()
    normals /= np.linalg.norm(normals, axis=1).sum() or 1
    # Each face's outward lean, whichever way it is wound.
    leans = (normals[:, 0] + 1j * normals[:, 1]) * np.sign(normals[:, 2])
    shares = np.linalg.norm(normals, axis=1)
    sloping = _are_sloping(normals)
    leans, shares = leans[sloping], shares[sloping]
    heights = mesh.vertices[mesh.triangles[sloping], 2].mean(axis=1)
    above_middle = (heights - mesh.bounds[:, 2].mean()) / mesh.size[2]
    # A roof's slopes face each other. An oblique wall, seen as a slope, has no such partner.
    balance = 1 - abs(leans.sum()) / (np.abs(leans).sum() or 1)
    return {
        "plumb_or_level": 1 - shares.sum(),
        "pitched_roof": balance * shares @ above_middle / (shares.sum() + ROOF_AREA_SHARE),
    }
