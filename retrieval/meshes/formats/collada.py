"""COLLADA (DAE), in double precision and with the holes that SketchUp writes."""

from collections.abc import Iterator
from functools import cache, partial

import numpy as np

from core.arrays import Floats, Integers
from retrieval.meshes.files import File
from retrieval.meshes.formats import xml
from retrieval.meshes.formats.raw import RawModel
from retrieval.meshes.formats.scene import IDENTITY, Node, Shape, flatten, transforms
from retrieval.meshes.formats.xml import Element, local_name, numbers
from retrieval.meshes.mesh import Mesh, joined
from retrieval.meshes.polygons import checked, fan, from_faces, from_rings, strip

UP_AXES = {"X_UP": "x", "Y_UP": "y", "Z_UP": "z"}
SURFACES = ("triangles", "polylist", "polygons", "tristrips", "trifans")


def read(file: File) -> Iterator[RawModel]:
    root = xml.parse(file.read())
    if local_name(root) != "COLLADA":
        raise ValueError("it is not COLLADA")
    unit = root.find("{*}asset/{*}unit[@meter]")
    yield RawModel(
        partial(_scene, root),
        up=UP_AXES.get(root.findtext("{*}asset/{*}up_axis", "").strip(), ""),
        unit=None if unit is None else float(unit.get("meter").replace(",", ".")),
    )


def _scene(root: Element) -> Mesh:
    # Some writers give a node and its geometry the same id.
    by_id = {
        (local_name(element), element.get("id")): element for element in root.iterfind(".//*[@id]")
    }

    def target(kind: str, reference: str) -> Element:
        if (found := by_id.get((kind, reference.removeprefix("#")))) is None:
            raise ValueError(f"it refers to a {kind} that is not in the file")
        return found

    @cache
    def positions(reference: str) -> Floats:
        position = target("vertices", reference).find("{*}input[@semantic='POSITION']")
        source = target("source", position.get("source"))
        stride = int(source.find(".//{*}accessor").get("stride", 3))
        return numbers(source.findtext("{*}float_array")).reshape(-1, stride)[:, [0, 1, 2]]

    @cache
    def shape(geometry: Element) -> Shape:
        meshes = []
        for element in geometry.iterfind("{*}mesh/*"):
            if local_name(element) in SURFACES:
                vertex = element.find("{*}input[@semantic='VERTEX']")
                meshes.append(
                    _surface(element, vertex, positions(vertex.get("source"))).compacted()
                )
        mesh = joined(meshes)
        return Shape(len(mesh.triangles), lambda: mesh)

    @cache
    def node(element: Element) -> Node:
        children: list[Node | Shape] = []
        matrix = IDENTITY
        for child in element:
            match local_name(child):
                case "node":
                    children.append(node(child))
                case "instance_node":
                    children.append(node(target("node", child.get("url"))))
                case "instance_geometry":
                    children.append(shape(target("geometry", child.get("url"))))
                case "matrix" | "translate" | "rotate" | "scale" as kind:
                    matrix = matrix @ _matrix(kind, numbers(child.text))
        return Node(children, matrix)

    if (shown := root.find("{*}scene/{*}instance_visual_scene")) is not None:
        return flatten(node(target("visual_scene", shown.get("url"))))
    return flatten(Node([node(scene) for scene in root.iter("{*}visual_scene")][:1], IDENTITY))


def _matrix(kind: str, values: Floats) -> Floats:
    if kind == "matrix":
        return values.reshape(4, 4)
    quaternion = IDENTITY[3]
    if kind == "rotate" and values[:3].any():
        half = np.radians(values[3]) / 2
        quaternion = np.append(np.sin(half) * values[:3] / np.linalg.norm(values[:3]), np.cos(half))
    move = values if kind == "translate" else np.zeros(3)
    return transforms(move, quaternion, values if kind == "scale" else np.ones(3))


def _surface(element: Element, vertex: Element, vertices: Floats) -> Mesh:
    stride = 1 + max(int(each.get("offset", 0)) for each in element.iterfind("{*}input"))

    def indices(*lists: Element) -> Integers:
        values = np.fromstring(
            " ".join(each.text or "" for each in lists).strip(), np.intp, sep=" "
        )
        return checked(vertices, values[int(vertex.get("offset", 0)) :: stride])

    lists = element.findall("{*}p")
    match local_name(element):
        case "triangles":
            return Mesh(vertices, indices(*lists).reshape(-1, 3))
        case "polylist":
            sizes = numbers(element.findtext("{*}vcount")).astype(np.intp)
            return from_faces(vertices, indices(*lists), sizes)
        case "polygons":
            polygons = [[ring] for ring in lists] + element.findall("{*}ph")
            return from_rings(
                vertices, [[indices(ring).tolist() for ring in rings] for rings in polygons]
            )
        case kind:
            assemble = strip if kind == "tristrips" else fan
            return Mesh(vertices, np.concatenate([assemble(indices(each)) for each in lists]))
