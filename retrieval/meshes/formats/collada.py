"""COLLADA (DAE), in double precision and with the holes that SketchUp writes."""

from collections.abc import Iterator
from itertools import islice

import numpy as np

from core.arrays import Floats, Integers
from retrieval.meshes.files import File
from retrieval.meshes.formats import xml
from retrieval.meshes.formats.raw import RawModel
from retrieval.meshes.formats.scene import IDENTITY, Made, Node, Shape, flatten, transforms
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
        _Document(root).mesh,
        up=UP_AXES.get(root.findtext("{*}asset/{*}up_axis", "").strip(), ""),
        unit=None if unit is None else float(unit.get("meter").replace(",", ".")),
    )


class _Document:
    def __init__(self, root: Element) -> None:
        self.root = root
        # Some writers give a node and its geometry the same id.
        self.by_id = {(local_name(e), e.get("id")): e for e in root.iterfind(".//*[@id]")}
        self.sources: dict[Element, Floats] = {}

    def mesh(self) -> Mesh:
        if (shown := self.root.find("{*}scene/{*}instance_visual_scene")) is not None:
            return flatten(self.node(self.target("visual_scene", shown.get("url")), {}))
        first = islice(self.root.iter("{*}visual_scene"), 1)
        return flatten(Node([self.node(scene, {}) for scene in first], IDENTITY))

    def target(self, kind: str, reference: str) -> Element:
        if (found := self.by_id.get((kind, reference.removeprefix("#")))) is None:
            raise ValueError(f"it refers to a {kind} that is not in the file")
        return found

    def node(self, element: Element, made: Made) -> Node:
        if element not in made:
            is_leaf = local_name(element) == "geometry"
            made[element] = self.geometry(element) if is_leaf else self.group(element, made)
        return made[element]

    def group(self, element: Element, made: Made) -> Node:
        children = []
        matrix: Floats = IDENTITY
        for child in element:
            match local_name(child):
                case "node":
                    children.append(self.node(child, made))
                case "instance_node" | "instance_geometry" as kind:
                    target = self.target(kind.removeprefix("instance_"), child.get("url"))
                    children.append(self.node(target, made))
                case "matrix" | "translate" | "rotate" | "scale" as kind:
                    matrix = matrix @ _matrix(kind, numbers(child.text))
        return Node(children, matrix)

    def geometry(self, geometry: Element) -> Node:
        meshes = []
        for element in geometry.iterfind("{*}mesh/*"):
            if local_name(element) in SURFACES and element.get("count") != "0":
                vertex = element.find("{*}input[@semantic='VERTEX']")
                vertices = self.positions(vertex.get("source"))
                meshes.append(_surface(element, int(vertex.get("offset", 0)), vertices).compacted())
        mesh = joined(meshes)
        return Node([Shape(len(mesh.triangles), lambda: mesh)], IDENTITY)

    def positions(self, reference: str) -> Floats:
        position = self.target("vertices", reference).find("{*}input[@semantic='POSITION']")
        source = self.target("source", position.get("source"))
        if source not in self.sources:
            stride = int(source.find(".//{*}accessor").get("stride", 3))
            rows = numbers(source.findtext("{*}float_array")).reshape(-1, stride)
            self.sources[source] = rows[:, [0, 1, 2]]
        return self.sources[source]


def _matrix(kind: str, values: Floats) -> Floats:
    if kind == "matrix":
        return values.reshape(4, 4)
    quaternion = IDENTITY[3]
    if kind == "rotate" and values[:3].any():
        half = np.radians(values[3]) / 2
        quaternion = np.append(np.sin(half) * values[:3] / np.linalg.norm(values[:3]), np.cos(half))
    move = values if kind == "translate" else np.zeros(3)
    return transforms(move, quaternion, values if kind == "scale" else np.ones(3))


def _surface(element: Element, offset: int, vertices: Floats) -> Mesh:
    """Each corner has an index for each input, such as its normal. `offset` picks the vertex."""
    stride = 1 + max(int(each.get("offset", 0)) for each in element.iterfind("{*}input"))

    def indices(*lists: Element) -> Integers:
        text = " ".join(each.text or "" for each in lists)
        return checked(vertices, numbers(text, np.intp)[offset::stride])

    lists = element.findall("{*}p")
    match local_name(element):
        case "triangles":
            return Mesh(vertices, indices(*lists).reshape(-1, 3))
        case "polylist":
            sizes = numbers(element.findtext("{*}vcount"), np.intp)
            return from_faces(vertices, indices(*lists), sizes)
        case "polygons":
            polygons = [[ring] for ring in lists] + element.findall("{*}ph")
            rings = [[indices(ring).tolist() for ring in polygon] for polygon in polygons]
            return from_rings(vertices, rings)
        case kind:
            assemble = strip if kind == "tristrips" else fan
            return Mesh(vertices, np.concatenate([assemble(indices(each)) for each in lists]))
