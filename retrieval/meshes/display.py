"""What the page shows of a model: a plain GLB."""

import numpy as np

from retrieval.meshes.alignment import facing
from retrieval.meshes.formats import gltf
from retrieval.meshes.mesh import Mesh
from retrieval.meshes.simplification import simplified
from retrieval.meshes.upright import stood_on

DISPLAY_TRIANGLES = 200_000
FLOAT, UNSIGNED_INT = 5126, 5125
VERTEX_DATA, INDEX_DATA = 34962, 34963


def display_glb(mesh: Mesh) -> bytes:
    """Y-up, with no normals, so that viewers shade each face flat, and seen from both sides."""
    # The viewer turns a model by this, so that like buildings face the same way.
    extras = {"turn": facing(mesh)}
    mesh = stood_on(simplified(mesh, DISPLAY_TRIANGLES).welded(), "-y")
    vertices, indices = mesh.vertices.astype("<f4"), mesh.triangles.astype("<u4")
    low, high = mesh.bounds.astype(np.float32).tolist()
    tree = {
        "asset": {"version": "2.0", "generator": "Eaves"},
        "scene": 0,
        "scenes": [{"nodes": [0], "extras": extras}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1, "material": 0}]}],
        "materials": [{"doubleSided": True, "pbrMetallicRoughness": {"metallicFactor": 0}}],
        "accessors": [
            {
                "bufferView": 0,
                "componentType": FLOAT,
                "type": "VEC3",
                "count": len(vertices),
                "min": low,
                "max": high,
            },
            {
                "bufferView": 1,
                "componentType": UNSIGNED_INT,
                "type": "SCALAR",
                "count": indices.size,
            },
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": vertices.nbytes, "target": VERTEX_DATA},
            {
                "buffer": 0,
                "byteOffset": vertices.nbytes,
                "byteLength": indices.nbytes,
                "target": INDEX_DATA,
            },
        ],
        "buffers": [{"byteLength": vertices.nbytes + indices.nbytes}],
    }
    return gltf.pack(tree, vertices.tobytes() + indices.tobytes())


def mesh_of_glb(data: bytes) -> Mesh:
    """The inverse of `display_glb`."""
    return stood_on(gltf.parse(data, fetch=lambda uri: b""), "y")
