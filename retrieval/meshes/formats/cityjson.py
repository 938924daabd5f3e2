"""CityJSON 1 and 2, and CityJSONSeq, which has a building to a line."""

import json
from collections.abc import Iterator
from functools import partial
from typing import Any

import numpy as np

from core.arrays import Floats
from retrieval.meshes import limits
from retrieval.meshes.files import File
from retrieval.meshes.formats.levels import gives_way
from retrieval.meshes.formats.raw import DAMAGE, ForeignError, RawModel
from retrieval.meshes.formats.scene import copies
from retrieval.meshes.mesh import Mesh, joined
from retrieval.meshes.polygons import checked, from_rings

type Json = dict[str, Any]

# How many lists lie round the polygons of each kind of geometry.
DEPTHS = {
    "MultiSurface": 0,
    "CompositeSurface": 0,
    "Solid": 1,
    "MultiSolid": 2,
    "CompositeSolid": 2,
}
RECORD_SEPARATORS = b"\x1e \t\r\n"
OUTER_CHILDREN = ("BuildingPart", "BuildingInstallation", "BuildingConstructiveElement")


def read(file: File) -> Iterator[RawModel]:
    header = _header(_parsed(file.read()))
    yield from _buildings(header, header)


def read_sequence(file: File) -> Iterator[RawModel]:
    header: Json = {}
    with file.open() as stream:
        lines = iter(partial(stream.readline, limits.MAX_WHOLE_BYTES), b"")
        for number, line in enumerate(lines, 1):
            if not (text := line.strip(RECORD_SEPARATORS)):
                continue
            try:
                feature = _parsed(text)
                # Files that were strung together each bring their own first line.
                if not header or feature["type"] == "CityJSON":
                    header = _header(feature)
                yield from _buildings(header, feature)
            except DAMAGE as error:
                if not header or not line.endswith(b"\n"):
                    raise
                yield RawModel(partial(_fail, error), part=f"line {number}")


def _parsed(text: bytes) -> Any:
    limits.check_limit(
        text.count(b"[") + text.count(b"{"), limits.MAX_JSON_LISTS, "lists and objects"
    )
    return json.loads(text)


def _fail(error: Exception) -> Mesh:
    raise error


def _header(tree: Any) -> Json:
    kind = tree.get("type") if isinstance(tree, dict) else None
    if kind == "CityJSONFeature":
        raise ValueError("it lacks the first line, which gives the scale of its coordinates")
    if kind != "CityJSON":
        raise ForeignError("It is JSON, but not CityJSON. Footprints belong under Data.")
    if "transform" not in tree and not str(tree.get("version")).startswith(("0.", "1.0")):
        raise ValueError("it lacks the transform, which gives the scale of its coordinates")
    return tree


def _buildings(header: Json, feature: Json) -> Iterator[RawModel]:
    objects = feature["CityObjects"]
    vertices = np.array(feature.pop("vertices"), float).reshape(-1, 3)
    if transform := header.get("transform"):
        scale, shift = np.array([transform["scale"], transform["translate"]], float)
        vertices = vertices * scale + shift
    crs = str((header.get("metadata") or {}).get("referenceSystem") or "")
    for id, entry in objects.items():
        kind, orphan = entry.get("type"), objects.keys().isdisjoint(entry.get("parents") or ())
        if kind == "Building" or (kind == "BuildingPart" and orphan):
            name = (entry.get("attributes") or {}).get("name")
            yield RawModel(
                partial(_mesh, header.get("geometry-templates", {}), objects, vertices, id),
                part=id,
                name=name if isinstance(name, str) else "",
                up="z",
                surveyed=True,
                crs=crs,
            )


def _mesh(templates: Json, objects: Json, vertices: Floats, root: str) -> Mesh:
    finest = {}
    for id in _family(objects, root):
        geometries = [_resolved(each, templates) for each in objects[id].get("geometry") or ()]
        if surfaces := [each for each in geometries if each["type"] in DEPTHS]:
            finest[id] = max(surfaces, key=_detail)

    meshes, count = {}, 0
    for id, geometry in finest.items():
        if instance := geometry.get("instance"):
            points = np.array(templates["vertices-templates"], float)
            matrix = np.array(instance["transformationMatrix"], float).reshape(1, 4, 4)
            matrix[:, :3, 3] += vertices[checked(vertices, np.array(instance["boundaries"]))]
            meshes[id] = copies(from_rings(points, _polygons(geometry)).compacted(), matrix)
        else:
            meshes[id] = from_rings(vertices, _polygons(geometry)).compacted()
        limits.check_triangles(count := count + len(meshes[id].triangles))

    parts = [id for id in finest if id != root and objects[id]["type"] == "BuildingPart"]
    if root in finest:
        level = _detail(finest[root])
        is_coarser = any(level < _detail(finest[id]) for id in parts)
        if is_coarser and gives_way(meshes[root], level, joined([meshes[id] for id in parts])):
            del meshes[root]
    return joined(list(meshes.values()))


def _family(objects: Json, root: str) -> list[str]:
    """The ids of a building and of all its outer parts."""
    ids, seen = [root], {root}
    for id in ids:
        for child in objects[id].get("children") or ():
            if child not in seen and objects.get(child, {}).get("type") in OUTER_CHILDREN:
                seen.add(child)
                ids.append(child)
    return ids


def _resolved(geometry: Json, templates: Json) -> Json:
    if geometry["type"] != "GeometryInstance":
        return geometry
    return templates["templates"][geometry["template"]] | {"instance": geometry}


def _detail(geometry: Json) -> float:
    return float(geometry["lod"])


def _polygons(geometry: Json) -> list[list[list[int]]]:
    polygons = geometry["boundaries"]
    for _ in range(DEPTHS[geometry["type"]]):
        polygons = [inner for outer in polygons for inner in outer]
    return polygons
