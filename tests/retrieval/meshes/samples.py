"""Small Z-up buildings, and ways to save and to compare them."""

from zipfile import ZIP_DEFLATED, ZipFile

import numpy as np
import trimesh

from retrieval.meshes.mesh import Mesh, joined
from retrieval.meshes.read import read_models


def box(size, at=(0, 0, 0)):
    """`at` is the middle of its base."""
    made = trimesh.creation.box(size)
    return Mesh(np.array(made.vertices) + np.add(at, (0, 0, size[2] / 2)), np.array(made.faces))


def sheet(width, depth, cells=1, height=lambda x, y: 0 * x):
    x, y = np.meshgrid(*(np.linspace(-side / 2, side / 2, cells + 1) for side in (width, depth)))
    corner = np.arange(x.size).reshape(x.shape)[:-1, :-1].reshape(-1, 1, 1)
    triangles = corner + np.array([[0, 1, cells + 2], [0, cells + 2, cells + 1]])
    return Mesh(np.dstack([x, y, height(x, y)]).reshape(-1, 3), triangles.reshape(-1, 3))


def house():
    """Gabled and closed, 12 x 8 x 9 m."""
    eaves = box((12, 8, 6)).vertices
    hull = trimesh.convex.convex_hull(np.vstack([eaves, (-6, 0, 9), (6, 0, 9)]))
    return Mesh(np.array(hull.vertices), np.array(hull.faces))


def church():
    """22 x 8 x 25 m, with the middle of its base at the origin."""
    return joined([moved(house(), (5, 0, 0)), box((10, 6, 25), (-6, 0, 0))])


def moved(mesh, by=(0, 0, 0), scale=1.0):
    return Mesh(mesh.vertices * scale + by, mesh.triangles)


def area(mesh):
    return np.linalg.norm(mesh.normals(), axis=1).sum() / 2


def centres(mesh):
    """The middles of the triangles, in an order that does not depend on the file's."""
    middles = mesh.vertices[mesh.triangles].mean(axis=1)
    return middles[np.argsort(middles @ (1, np.pi, np.e**3))]


def assert_same(mesh, expected, within=1e-4):
    np.testing.assert_allclose(centres(mesh), centres(expected), atol=within)


def exported(mesh, kind, **options):
    """As trimesh writes it, so that a reader is checked against another's idea of its format."""
    data = trimesh.Trimesh(mesh.vertices, mesh.triangles, process=False).export(
        None, kind, **options
    )
    return data.encode() if isinstance(data, str) else data


def saved(path, content):
    path.write_bytes(content.encode() if isinstance(content, str) else content)
    return path


def zipped(path, members):
    with ZipFile(path, "w", ZIP_DEFLATED) as archive:
        for name, content in members.items():
            archive.writestr(name, content)
    return path


def read_one(path, **options):
    [model] = read_models(path, **options)
    return model


def read_all(path, **options):
    """The models, and the reason for each name that was skipped."""
    skipped = {}
    return list(read_models(path, skip=skipped.__setitem__, **options)), skipped
