"""From a building as its file has it to one that is upright, bare, centred and in metres."""

import hashlib
from typing import TYPE_CHECKING

import numpy as np

from core.arrays import Floats, Mask
from core.errors import ChoiceError, EavesError
from retrieval.meshes import limits
from retrieval.meshes.files import File
from retrieval.meshes.formats.raw import RawModel
from retrieval.meshes.mesh import Mesh, Model, Placement
from retrieval.meshes.plate import without_plate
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
MAX_COORDINATE = 1e15


def prepare(raw: RawModel, file: File, up: str, grid: "Grid | None") -> Model:
    """`up` is the user's choice, and `grid` the system for a file that states none."""
    mesh = _whole(raw.load())
    fingerprint = _fingerprint(mesh, raw.anchor)
    upright = stood_on(mesh, up := up or _up(mesh, raw))
    mesh = upright if raw.surveyed else without_plate(upright, _unit(upright, raw))
    origin = np.append(mesh.bounds[:, :2].mean(axis=0), mesh.bounds[0, 2])

    unit = _unit(mesh, raw)
    placement, to_metres = None, np.eye(3) * (unit or 1.0)
    in_degrees = raw.surveyed and mesh.size[:2].max() < MAX_DEGREES_SHARE * mesh.size[2]
    on_map = not raw.anchor and (in_degrees or bool(_is_far(mesh, unit)[:2].any()))
    if raw.anchor:
        placement = _moved(raw.anchor, to_metres @ origin)
    elif located := _located(raw, to_metres @ origin, grid if on_map else None):
        placement, to_metres = located[0], located[1] @ to_metres
    elif in_degrees:
        raise ChoiceError("Its coordinates are in degrees. Say which system it is in.", "crs")
    return Model(
        name=raw.name or raw.part or file.stem.removesuffix(".city"),
        file=file.name,
        part=raw.part,
        mesh=Mesh((mesh.vertices - origin) @ to_metres.T, mesh.triangles),
        up=up,
        in_metres=bool(unit or placement),
        plate_removed=mesh is not upright,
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
    if not mesh.size.all():
        raise EavesError("It is flat. Eaves needs a model with walls or a roof.")
    return mesh


def _fingerprint(mesh: Mesh, anchor: Placement | None) -> bytes:
    digest = hashlib.sha256(repr(anchor).encode())
    for array in (mesh.vertices, mesh.triangles):
        digest.update(np.ascontiguousarray(array).data)
    return digest.digest()


def _up(mesh: Mesh, raw: RawModel) -> str:
    if raw.surveyed:
        return raw.up
    _, y, z = _is_far(mesh, _unit(mesh, raw))
    # In map coordinates, whichever of the two is far from zero is the northing.
    return find_up(mesh, raw.up) if y == z else "z" if y else "y"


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


def _located(
    raw: RawModel, origin: Floats, chosen: "Grid | None"
) -> tuple[Placement, Floats] | None:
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
