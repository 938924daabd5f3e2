"""Buildings to describe. Z is up."""

import numpy as np
import shapely
import trimesh

from retrieval.meshes.mesh import Mesh


def mesh_of(*solids):
    whole = trimesh.util.concatenate(solids)
    return Mesh(np.array(whole.vertices), np.array(whole.faces))


def solid_of(mesh):
    return trimesh.Trimesh(mesh.vertices, mesh.triangles, process=False)


def box(west, south, east, north, top, bottom=0):
    return trimesh.creation.box(bounds=[(west, south, bottom), (east, north, top)])


def prism(outline, top, bottom=0):
    solid = trimesh.creation.extrude_polygon(outline, top - bottom, engine="earcut")
    return solid.apply_translation((0, 0, bottom))


def disc(radius, x=0):
    return shapely.Point(x, 0).buffer(radius, quad_segs=8)


def spire(x, y, radius, top, bottom):
    return trimesh.creation.cone(radius, top - bottom, sections=8).apply_translation((x, y, bottom))


def church(length=60, tower=55):
    return mesh_of(
        box(0, -8, length, 8, 20),
        box(length - 25, -22, length - 12, 22, 20),
        box(0, -5, 10, 5, tower - 20),
        spire(5, 0, 5, tower, tower - 20),
    )


def save(mesh, path):
    """GLB files are Y-up."""
    x, y, z = mesh.vertices.T
    vertices = np.column_stack([x, z, -y]) if path.suffix == ".glb" else mesh.vertices
    path.parent.mkdir(parents=True, exist_ok=True)
    solid_of(Mesh(vertices, mesh.triangles)).export(path)
    return path


COURT = shapely.box(0, 0, 50, 40) - shapely.box(12, 12, 38, 28)
U_PLAN = shapely.box(0, 0, 46, 45) - shapely.box(12, 12, 34, 45)
L_PLAN = shapely.box(0, 0, 50, 36) - shapely.box(14, 12, 50, 36)

BUILDINGS = {
    "shed": (mesh_of(box(0, 0, 30, 12, 7)), "convex", "convex"),
    "silo": (mesh_of(prism(disc(10), 40)), "convex", "convex"),
    "court": (mesh_of(prism(COURT, 18)), "hole", "convex"),
    "castle": (mesh_of(prism(COURT, 14), box(0, 0, 11, 11, 40)), "hole", "concave"),
    "u block": (mesh_of(prism(U_PLAN, 22)), "concave", "convex"),
    "church": (church(), "concave", "concave"),
    "arch": (
        mesh_of(box(0, 0, 12, 20, 30), box(32, 0, 44, 20, 30), box(0, 0, 44, 20, 44, 30)),
        "convex",
        "concave",
    ),
    # Square and round in plan, with openings so deep that they show only along the walls.
    "gate": (
        mesh_of(
            box(0, 0, 40, 40, 10),
            box(0, 0, 40, 40, 40, 30),
            box(0, 0, 17, 40, 30, 10),
            box(23, 0, 40, 40, 30, 10),
        ),
        "convex",
        "hole",
    ),
    "pierced drum": (
        mesh_of(
            prism(disc(20), 10),
            prism(disc(20), 40, 30),
            *(prism(half, 30, 10) for half in (disc(20) - shapely.box(-3, -30, 3, 30)).geoms),
        ),
        "convex",
        "hole",
    ),
    "twins": (mesh_of(box(0, 0, 20, 20, 90), box(26, 0, 46, 20, 75)), "separated", "separated"),
}
