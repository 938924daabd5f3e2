"""IFC, through IfcOpenShell: the fabric of each building."""

from collections.abc import Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np

from core.arrays import Floats
from core.errors import EavesError
from core.threads import CORES
from retrieval.meshes import limits
from retrieval.meshes.files import File
from retrieval.meshes.formats.raw import RawModel
from retrieval.meshes.formats.scene import IDENTITY, copies, transforms
from retrieval.meshes.location import stated_grid
from retrieval.meshes.mesh import Mesh, joined

try:
    import ifcopenshell.geom
    from ifcopenshell.util import element, geolocation, unit
except ImportError as error:
    raise EavesError(
        "Reading IFC needs IfcOpenShell. Install Eaves with its `ifc` extra."
    ) from error

# IFC 4.3 has the second name for the first.
FABRIC = ("IfcBuildingElement", "IfcBuiltElement")
PROXY = "IfcBuildingElementProxy"
NOT_FABRIC = (
    PROXY,
    "IfcPile",
    "IfcDeepFoundation",
    "IfcEarthworksElement",
    "IfcPavement",
    "IfcKerb",
    "IfcCourse",
)


def read(file: File) -> Iterator[RawModel]:
    text = file.read().decode("utf-8-sig", errors="replace").strip()
    # The parser would take a file that is cut short, and give a part of the building.
    if not text.startswith("ISO-10303-21") or "END-ISO-10303-21" not in text:
        raise ValueError("it lacks the first or the last line of an IFC file")
    try:
        model = ifcopenshell.file.from_string(text)
    except ifcopenshell.Error as error:
        raise ValueError(str(error)) from error
    crs = str((geolocation.get_crs(model) or {}).get("Name") or "")
    to_map = _to_map(model, crs)
    whole = RawModel(
        partial(_mesh, model, _fabric(model.by_type("IfcElement")), to_map),
        up="z",
        surveyed=True,
        crs=crs,
    )
    buildings = [
        replace(
            whole,
            load=partial(_mesh, model, elements, to_map),
            part=each.GlobalId or "",
            name=each.Name or "",
        )
        for each in model.by_type("IfcBuilding")
        if (elements := _fabric(element.get_decomposition(each)))
    ]
    if len(buildings) == 1:
        # It is mostly called "Default building", and the file's own name says more.
        buildings = [replace(buildings[0], part="", name="")]
    yield from buildings or [whole]


def _fabric(products: Any) -> list[Any]:
    """Walls, roofs, slabs and the like; or proxies, from a program that writes nothing else."""
    drawn = [each for each in products if getattr(each, "Representation", None)]
    fabric = [
        each
        for each in drawn
        if any(map(each.is_a, FABRIC)) and not any(map(each.is_a, NOT_FABRIC))
    ]
    return fabric or [each for each in drawn if each.is_a(PROXY)]


def _to_map(model: Any, crs: str) -> Floats:
    """The matrix from the project's coordinates, in metres, to the map's."""
    conversion = geolocation.get_helmert_transformation_parameters(model)
    if conversion is None:
        return IDENTITY
    # Writers disagree on what Scale means, so the map's own unit comes first.
    map_unit = (geolocation.get_crs(model) or {}).get("MapUnit")
    if isinstance(map_unit, ifcopenshell.entity_instance):
        metres = _metres(map_unit)
    else:
        metres = unit.calculate_unit_scale(model) / conversion.scale
    half = np.arctan2(conversion.xao, conversion.xaa) / 2
    origin = np.array([conversion.e, conversion.n, conversion.h]) * metres
    matrix = transforms(origin, np.array([0, 0, np.sin(half), np.cos(half)]), np.ones(3))
    if grid := stated_grid(crs):
        matrix[:3] /= grid.units[:, None]
    return matrix


def _metres(length: Any) -> float:
    if length.is_a("IfcConversionBasedUnit"):
        factor = length.ConversionFactor
        return factor.ValueComponent.wrappedValue * _metres(factor.UnitComponent)
    return unit.get_prefix_multiplier(length.Prefix)


def _mesh(model: Any, elements: list[Any], to_map: Floats) -> Mesh:
    settings = ifcopenshell.geom.settings()
    shapes: Any = ifcopenshell.geom.iterator(settings, model, CORES, include=elements)
    meshes, count = {}, 0
    for shape in shapes if elements else ():
        vertices = np.frombuffer(shape.geometry.verts_buffer).reshape(-1, 3)
        triangles = np.frombuffer(shape.geometry.faces_buffer, np.int32).reshape(-1, 3)
        limits.check_triangles(count := count + len(triangles))
        matrix = to_map @ np.reshape(shape.transformation.matrix, (4, 4)).T
        meshes[shape.id] = copies(Mesh(vertices, triangles.astype(np.intp)), matrix[None])
    # The threads finish in any order.
    return joined([meshes[id] for id in sorted(meshes)])
