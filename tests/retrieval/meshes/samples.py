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
    return hull([*box((12, 8, 6)).vertices, (-6, 0, 9), (6, 0, 9)])


def church():
    """22 x 8 x 25 m, with the middle of its base at the origin."""
    return joined([moved(house(), (5, 0, 0)), box((10, 6, 25), (-6, 0, 0))])


def arch():
    """40 x 12 x 40 m."""
    return joined(
        [*(box((10, 12, 30), (x, 0, 0)) for x in (-15, 15)), box((40, 12, 10), (0, 0, 30))]
    )


def courtyard():
    """40 x 40 x 15 m."""
    wings = [box((40, 8, 15), (0, y, 0)) for y in (-16, 16)]
    return joined(wings + [box((8, 24, 15), (x, 0, 0)) for x in (-16, 16)])


def twins():
    """45 x 15 x 80 m."""
    return joined([box((15, 15, 80), (x, 0, 0)) for x in (-15, 15)])


def hull(points):
    made = trimesh.convex.convex_hull(np.array(points))
    return Mesh(np.array(made.vertices), np.array(made.faces))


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
