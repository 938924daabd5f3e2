"""From a building as its file has it to one that is upright, bare, centred and in metres."""

import hashlib
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from core.arrays import Floats, Mask
from core.errors import ChoiceError, EavesError
from retrieval.meshes import limits
from retrieval.meshes.files import File
from retrieval.meshes.formats.raw import RawModel
from retrieval.meshes.mesh import Mesh, Model, Placement
from retrieval.meshes.plate import without_plate
from retrieval.meshes.strays import without_strays
from retrieval.meshes.upright import find_up, stood_on

if TYPE_CHECKING:
    from retrieval.meshes.location import Grid

# A building's longest side. Beyond these, the unit that a file states is not believed.
BELIEVABLE_METRES = (2.0, 5_000.0)
# With no unit stated, only these sides in metres point to one. In between, it could as well be
# inches or centimetres.
EVIDENT_UNITS = {1.0: (5.0, 500.0), 0.001: (6.0, 1_000.0)}
# Map coordinates are at least this large, and this many times the size of the model.
MIN_MAP_METRES = 10_000.0
MIN_MAP_SIZES = 20.0
# A plan this small a share of the height is in degrees.
MAX_DEGREES_SHARE = 0.001
MAX_DEGREES = 360.0
MAX_COORDINATE = 1e15
MIN_SIZE = 1e-15
# These formats have no rule for which axis is up, only a custom.
USUAL_UP = {".obj": "y", ".stl": "z", ".ply": "z"}


def prepare(raw: RawModel, file: File, up: str, grid: Grid | None) -> Model:
    """`up` is the user's choice, and `grid` the system for a file that states none."""
    with np.errstate(all="ignore"):  # What overflows is refused just below.
        mesh = _whole(raw.load())
    fingerprint = _fingerprint(mesh, raw.anchor)
    if over_degrees := _up_over_degrees(mesh):
        raw = replace(raw, up=over_degrees, surveyed=True)
    if raw.surveyed:
        mesh, plate_removed = stood_on(mesh, up := up or raw.up), False
    else:
        mesh, up, plate_removed = _bare(mesh, raw, up, USUAL_UP.get(file.suffix, ""))
    origin = np.append(mesh.bounds[:, :2].mean(axis=0), mesh.bounds[0, 2])

    unit = _unit(mesh, raw)
    placement, to_metres = None, np.eye(3) * (unit or 1.0)
    on_map = not raw.anchor and bool(over_degrees or _is_far(mesh, unit)[:2].any())
    if raw.anchor:
        placement = _moved(raw.anchor, to_metres @ origin)
    elif located := _located(raw, to_metres @ origin, grid if on_map else None):
        placement, to_metres = located[0], located[1] @ to_metres
    elif over_degrees:
        raise ChoiceError("Its coordinates are in degrees. Say which system it is in.", "crs")
    return Model(
        name=raw.name or raw.part or file.stem.removesuffix(".city"),
        file=file.name,
        part=raw.part,
        mesh=Mesh((mesh.vertices - origin) @ to_metres.T, mesh.triangles),
        up=up,
        in_metres=bool(unit or placement),
        plate_removed=plate_removed,
        placement=placement,
        needs_crs=on_map and placement is None,
        fingerprint=fingerprint,
    )


def _whole(mesh: Mesh) -> Mesh:
    if not len(mesh.triangles):
        raise EavesError(
            "It has no surfaces. Make a mesh of a point cloud first, with CloudCompare or MeshLab."
        )
    limits.check_triangles(len(mesh.triangles))
    mesh = mesh.compacted()
    if not (np.abs(mesh.bounds) < MAX_COORDINATE).all():
        raise ValueError("some of its coordinates are not numbers")
    if mesh.size.min() < MIN_SIZE:
        raise EavesError("It is flat. Eaves needs a model with walls or a roof.")
    return mesh


def _fingerprint(mesh: Mesh, anchor: Placement | None) -> bytes:
    digest = hashlib.sha256(repr(anchor).encode())
    for array in (mesh.vertices, mesh.triangles):
        digest.update(np.ascontiguousarray(array).data)
    return digest.digest()


def _up_over_degrees(mesh: Mesh) -> str:
    """Y or z, if that axis has heights and the other two have degrees."""
    for up, plan in ("z", [0, 1]), ("y", [0, 2]):
        is_needle = mesh.size[plan].max() < MAX_DEGREES_SHARE * mesh.size.max()
        if is_needle and np.abs(mesh.bounds[:, plan]).max() <= MAX_DEGREES:
            return up
    return ""


def _bare(mesh: Mesh, raw: RawModel, up: str, usual: str) -> tuple[Mesh, str, bool]:
    """The building alone and upright, the axis that was up, and whether it had a plate."""
    mesh, rough = without_strays(mesh)
    up = up or _up_on_map(mesh, raw) or find_up(mesh, raw.up, usual, rough)
    mesh = stood_on(mesh, up)
    bare = without_plate(mesh, stood_on(rough, up))
    return bare, up, bare is not mesh


def _up_on_map(mesh: Mesh, raw: RawModel) -> str:
    """In map coordinates, whichever of y and z is far from zero is the northing."""
    _, y, z = _is_far(mesh, _unit(mesh, raw))
    return "" if y == z else "z" if y else "y"


def _is_far(mesh: Mesh, unit: float | None) -> Mask:
    """For each axis, whether its coordinates are like a map's."""
    least = max(MIN_MAP_METRES / (unit or 1.0), MIN_MAP_SIZES * mesh.size.max())
    return np.abs(mesh.bounds[0]) > least


def _unit(mesh: Mesh, raw: RawModel) -> float | None:
    """The mesh's unit in metres, if it is stated and believable, or evident from its size."""
    if raw.surveyed:
        return 1.0
    stated = [(raw.unit, BELIEVABLE_METRES)] if raw.unit else []
    for unit, (least, most) in [*stated, *EVIDENT_UNITS.items()]:
        if least <= mesh.size.max() * unit <= most:
            return unit
    return None


def _moved(anchor: Placement, offset: Floats) -> Placement:
    from retrieval.meshes.placing import to_degrees

    longitude, latitude, _ = to_degrees(offset[None], anchor)[0].tolist()
    return Placement(longitude, latitude, anchor.heading)


def _located(raw: RawModel, origin: Floats, chosen: Grid | None) -> tuple[Placement, Floats] | None:
    if raw.crs:
        from retrieval.meshes.location import stated_grid

        if (stated := stated_grid(raw.crs)) and (
            found := stated.locate(origin, raw.latitude_first)
        ):
            return found
    if chosen is None:
        return None
    if not (found := chosen.locate(origin, raw.latitude_first)):
        raise chosen.misfit()
    return found
