"""glTF 2 and GLB, with Draco, sparse or quantised positions and GPU instances."""

import json
import struct
from base64 import b64decode
from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats
from core.errors import EavesError
from retrieval.meshes import limits
from retrieval.meshes.files import File
from retrieval.meshes.formats.raw import RawModel
from retrieval.meshes.formats.scene import IDENTITY, Made, Node, Shape, flatten, transforms
from retrieval.meshes.mesh import Mesh
from retrieval.meshes.polygons import checked, fan, strip

type Json = dict[str, Any]

# "glTF", the version and the length; then the length and the type of the first chunk.
GLB_HEADER = struct.Struct("<4sIII4s")
CHUNK_HEADER = struct.Struct("<I4s")
COMPONENTS = {5120: "i1", 5121: "u1", 5122: "<i2", 5123: "<u2", 5125: "<u4", 5126: "<f4"}
WIDTHS = {"SCALAR": 1, "VEC3": 3, "VEC4": 4}
TRIANGLES, STRIP, FAN = 4, 5, 6
POSE = {"translation": (0, 0, 0), "rotation": (0, 0, 0, 1), "scale": (1, 1, 1)}
DRACO = "KHR_draco_mesh_compression"
# Rows that a file leaves out are zeros, which cost it nothing and cost us memory.
MAX_IMPLIED_ROWS = 10_000


def read(file: File) -> Iterator[RawModel]:
    load = partial(parse, file.read(), lambda uri: file.beside(uri).read())
    yield RawModel(load, up="y", unit=1.0)


def parse(data: bytes, fetch: Callable[[str], bytes]) -> Mesh:
    """The default scene as one mesh. `fetch` gives the bytes of a side file."""
    text, binary = _chunks(data) if data.startswith(b"glTF") else (data, memoryview(b""))
    tree = json.loads(text, parse_float=_number)
    if not str(tree["asset"]["version"]).startswith("2"):
        raise _too_old()
    if any("meshopt" in name for name in tree.get("extensionsRequired", ())):
        raise EavesError("It is compressed with meshopt. Export it with Draco, or uncompressed.")
    return flatten(_Document(tree, binary, fetch).scene())


def pack(tree: Json, binary: bytes) -> bytes:
    """A GLB. The binary data must fill a whole number of four-byte words."""
    text = json.dumps(tree, separators=(",", ":")).encode()
    text += b" " * (-len(text) % 4)
    body = text + CHUNK_HEADER.pack(len(binary), b"BIN\0") + binary
    return GLB_HEADER.pack(b"glTF", 2, GLB_HEADER.size + len(body), len(text), b"JSON") + body


def _chunks(data: bytes) -> tuple[bytes, memoryview]:
    _, version, length, text_length, _ = GLB_HEADER.unpack_from(data)
    if version != 2:
        raise _too_old()
    if length > len(data):
        raise ValueError(f"it has {len(data):,} of its {length:,} bytes")
    end = GLB_HEADER.size + text_length
    return data[GLB_HEADER.size : end].rstrip(b"\0"), memoryview(data)[end + CHUNK_HEADER.size :]


def _number(text: str) -> float:
    """The format lets an index be written as 1.0."""
    return int(value) if (value := float(text)).is_integer() else value


def _too_old() -> EavesError:
    return EavesError("It is not in version 2 of glTF. Export it again as glTF 2.0.")


class _Document:
    def __init__(self, tree: Json, binary: memoryview, fetch: Callable[[str], bytes]) -> None:
        self.tree, self.binary, self.fetch = tree, binary, fetch
        self.buffers: dict[str, bytes] = {}

    def item(self, kind: str, index: int) -> Json:
        if not 0 <= index < len(self.tree.get(kind, ())):
            raise ValueError(f"it refers to one of its {kind} that is not there")
        return self.tree[kind][index]

    def scene(self) -> Node:
        nodes = self.tree.get("nodes", ())
        if self.tree.get("scenes"):
            roots = self.item("scenes", self.tree.get("scene", 0)).get("nodes", ())
        else:
            children = {child for node in nodes for child in node.get("children", ())}
            roots = sorted(set(range(len(nodes))) - children)
        made: Made = {}
        return Node([self.node(root, made) for root in roots], IDENTITY)

    def node(self, index: int, made: Made) -> Node:
        if ("node", index) in made:
            return made["node", index]
        node = self.item("nodes", index)
        children = [self.node(child, made) for child in node.get("children", ())]
        if "mesh" in node:
            if (key := ("mesh", node["mesh"])) not in made:
                made[key] = self.mesh(node["mesh"])
            children.append(self.instances(node, made[key]))
        return made.setdefault(("node", index), Node(children, _matrices(node)))

    def instances(self, node: Json, mesh: Node) -> Node:
        extension = node.get("extensions", {}).get("EXT_mesh_gpu_instancing", {})
        poses = {key.lower(): index for key, index in extension.get("attributes", {}).items()}
        if not (poses := {key: poses[key] for key in POSE if key in poses}):
            return mesh
        count = max(self.item("accessors", index)["count"] for index in poses.values())
        limits.check_triangles(count * mesh.triangle_count)
        limits.check_copies(count)
        return Node([mesh], _matrices({key: self.floats(index) for key, index in poses.items()}))

    def mesh(self, index: int) -> Node:
        shapes = []
        for primitive in self.item("meshes", index)["primitives"]:
            mode, attributes = primitive.get("mode", TRIANGLES), primitive["attributes"]
            if mode in (TRIANGLES, STRIP, FAN) and "POSITION" in attributes:
                corners = self.item("accessors", primitive.get("indices", attributes["POSITION"]))
                count = corners["count"] // 3 if mode == TRIANGLES else corners["count"] - 2
                shapes.append(Shape(max(count, 0), partial(self.primitive, primitive, count)))
        return Node(shapes, IDENTITY)

    def primitive(self, primitive: Json, count: int) -> Mesh:
        if packed := primitive.get("extensions", {}).get(DRACO):
            mesh = _draco(self.view(packed["bufferView"]))
            # The limit was checked against the count that the file declares.
            if len(mesh.triangles) > 2 * count:
                raise ValueError("its Draco data has more triangles than it declares")
            return mesh
        vertices = self.values(primitive["attributes"]["POSITION"])
        if "indices" in primitive:
            indices = checked(vertices, self.values(primitive["indices"]).ravel())
        else:
            indices = np.arange(len(vertices))
        assemble = {STRIP: strip, FAN: fan}.get(primitive.get("mode", TRIANGLES))
        # Primitives often share one long list of vertices, of which each uses a few.
        mesh = Mesh(vertices, assemble(indices) if assemble else indices.reshape(-1, 3)).compacted()
        return Mesh(self.scaled(primitive["attributes"]["POSITION"], mesh.vertices), mesh.triangles)

    def floats(self, index: int) -> Floats:
        return self.scaled(index, self.values(index))

    def scaled(self, index: int, values: NDArray[Any]) -> Floats:
        if self.item("accessors", index).get("normalized"):
            return np.maximum(values / np.iinfo(values.dtype).max, -1)
        return values.astype(float)

    def values(self, index: int) -> NDArray[Any]:
        accessor = self.item("accessors", index)
        kind, width = accessor["componentType"], WIDTHS[accessor["type"]]
        limits.check_limit(accessor["count"], limits.MAX_VERTICES, "vertices")
        values = self.table(accessor, kind, accessor["count"], width)
        if sparse := accessor.get("sparse"):
            rows = self.table(
                sparse["indices"], sparse["indices"]["componentType"], sparse["count"], 1
            )
            values = values.copy()
            values[rows.ravel()] = self.table(sparse["values"], kind, sparse["count"], width)
        return values

    def table(self, source: Json, kind: int, count: int, width: int) -> NDArray[Any]:
        dtype = np.dtype(COMPONENTS[kind])
        if "bufferView" not in source:
            if count - source.get("sparse", {}).get("count", 0) > MAX_IMPLIED_ROWS:
                raise ValueError("it has no data for most of its vertices")
            return np.zeros((count, width), dtype)
        stride = self.item("bufferViews", source["bufferView"]).get("byteStride")
        strides = (stride or width * dtype.itemsize, dtype.itemsize)
        data = self.view(source["bufferView"])
        return np.ndarray((count, width), dtype, data, source.get("byteOffset", 0), strides)

    def view(self, index: int) -> memoryview:
        view = self.item("bufferViews", index)
        data = self.buffer(view["buffer"])[view.get("byteOffset", 0) :][: view["byteLength"]]
        if len(data) != view["byteLength"]:
            raise ValueError("its binary data ends too soon")
        return data

    def buffer(self, index: int) -> memoryview:
        if (uri := self.item("buffers", index).get("uri")) is None:
            return self.binary
        if uri not in self.buffers:
            embedded = uri.startswith("data:")
            self.buffers[uri] = b64decode(uri.partition(",")[2]) if embedded else self.fetch(uri)
        return memoryview(self.buffers[uri])


def _matrices(pose: Json) -> Floats:
    if "matrix" in pose:
        return np.array(pose["matrix"], float).reshape(4, 4).T
    if POSE.keys().isdisjoint(pose):
        return IDENTITY
    return transforms(*(np.array(pose.get(key, default), float) for key, default in POSE.items()))


def _draco(data: memoryview) -> Mesh:
    import DracoPy

    try:
        decoded = DracoPy.decode(bytes(data))
    except (DracoPy.FileTypeException, DracoPy.EncodingFailedException) as error:
        raise ValueError("its Draco data cannot be decoded") from error
    vertices = np.array(decoded.points, float)
    return Mesh(vertices, checked(vertices, np.array(decoded.faces).reshape(-1, 3)))
