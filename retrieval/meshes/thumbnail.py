"""A picture of a model, like a photograph of an architect's card model. It needs no display."""

import cv2
import numpy as np

from core.arrays import Floats, Integers
from retrieval.meshes.mesh import Mesh
from retrieval.meshes.raster import nearest

WIDTH_PIXELS, HEIGHT_PIXELS = 384, 288
OVERSAMPLING = 2
MARGIN_SHARE = 0.07
WEBP_QUALITY = 82
ELEVATION_DEGREES = 28.0
# From square on to the longer walls.
AZIMUTH_DEGREES = 35.0
# In the camera's axes on the ground: right, away, up.
SUN = np.array([-0.62, -0.38, 0.69])
SHADE_RGB, LIT_RGB, INK_RGB = (104, 120, 142), (253, 250, 243), (44, 55, 72)
CREASE_DEGREES = 22.0
STEP_PIXELS = 3.0
INK_OPACITY = 0.6
OCCLUSION_PIXELS = 9.0
OCCLUSION_STRENGTH = 0.3
SHADOW_OPACITY = 0.3
SHADOW_COARSENESS = 4


def thumbnail(mesh: Mesh) -> bytes:
    """A three-quarter view, as WebP with a clear background."""
    shape = (HEIGHT_PIXELS * OVERSAMPLING, WIDTH_PIXELS * OVERSAMPLING)
    normals = mesh.normals()
    turn = _rotation(2, -_wall_angle(mesh, normals) - np.radians(AZIMUTH_DEGREES))
    # Its rows point right, down and towards the viewer.
    tilt = _rotation(0, np.radians(ELEVATION_DEGREES - 90)) * [[1], [-1], [1]]
    camera = tilt @ turn
    points = mesh.vertices @ camera.T
    view = Mesh(points, mesh.triangles)
    scale = (1 - 2 * MARGIN_SHARE) / (view.size[:2] / shape[::-1]).max()
    points = (points - view.bounds.mean(axis=0)) * scale + (shape[1] / 2, shape[0] / 2, 0)
    depth, seen = nearest(points, mesh.triangles, shape)

    # Whichever way a triangle is wound, the side that shows is the one to light.
    normals = normals @ camera.T
    normals /= np.copysign(np.linalg.norm(normals, axis=1) + 1e-300, normals[:, 2])[:, None]
    light = (
        0.2
        + 0.62 * (normals @ (tilt @ SUN)).clip(0)
        + 0.3 * (normals @ tilt[:, 2]).clip(0)
        + 0.1 * normals[:, 2]
    )
    covered = seen >= 0
    tone = light.astype(np.float32)[seen] * covered
    depth = np.nan_to_num(depth).astype(np.float32)
    ink = _edges(normals.astype(np.float32), seen, depth)
    tone *= 1 - OCCLUSION_STRENGTH * _occlusion(depth, covered.astype(np.float32))

    heights = (mesh.vertices[:, 2] - mesh.bounds[0, 2]) * scale
    shadow = _shadow(points - heights[:, None] * tilt[:, 2], mesh.triangles, shape)
    cover, tone, ink = (_shrunk(layer) for layer in (covered, tone.clip(0, 1), ink))
    ink *= INK_OPACITY
    body = cover[..., None] * np.float32(SHADE_RGB) + tone[..., None] * np.subtract(
        LIT_RGB, SHADE_RGB, dtype=np.float32
    )
    dark = ink + (1 - ink) * (1 - cover) * shadow
    alpha = dark + (1 - ink) * cover
    colour = (body * (1 - ink)[..., None] + (dark + 1e-6)[..., None] * np.float32(INK_RGB)) / (
        alpha + 1e-6
    )[..., None]
    picture = np.dstack([colour[..., ::-1], alpha * 255]).round().astype(np.uint8)
    return cv2.imencode(".webp", picture, [cv2.IMWRITE_WEBP_QUALITY, WEBP_QUALITY])[1].tobytes()


def _rotation(axis: int, angle: float) -> Floats:
    return cv2.Rodrigues(np.eye(3)[axis] * angle)[0]


def _wall_angle(mesh: Mesh, normals: Floats) -> float:
    """The direction in which the longer walls run."""
    facing = normals[:, 0] + 1j * normals[:, 1]
    angle = np.angle((facing**4 / (np.abs(facing) ** 3 + 1e-100)).sum()) / 4
    along, across = (np.ptp(mesh.vertices @ axis) for axis in _rotation(2, -angle)[:2])
    return angle if along >= across else angle + np.pi / 2


def _edges(normals: Floats, seen: Integers, depth: Floats) -> Floats:
    """Where the surface ends, folds, or steps back."""
    edges = np.zeros(seen.shape, np.float32)
    for axis, (rows, columns) in enumerate([(0, 1), (1, 0)]):
        changes = np.nonzero(np.diff(seen, axis=1 - axis))
        beside = (changes[0] + rows, changes[1] + columns)
        a, b = normals[seen[changes]], normals[seen[beside]]
        folds = np.abs((a * b).sum(axis=1)) < np.cos(np.radians(CREASE_DEGREES))
        steps = np.abs((depth[beside] - depth[changes]) * a[:, 2] + a[:, axis]) > STEP_PIXELS
        drawn = folds | steps | (seen[changes] < 0) | (seen[beside] < 0)
        edges[changes[0][drawn], changes[1][drawn]] = 1
    return edges


def _occlusion(depth: Floats, covered: Floats) -> Floats:
    """From 0 to 1, how far each pixel lies behind its surroundings."""
    around, weight = (
        cv2.stackBlur(layer, (int(4 * OCCLUSION_PIXELS + 1),) * 2) for layer in (depth, covered)
    )
    return np.tanh((around / (weight + 1e-3) - depth).clip(0) / (2 * OCCLUSION_PIXELS))


def _shadow(feet: Floats, triangles: Integers, shape: tuple[int, int]) -> Floats:
    coarse = (shape[0] // SHADOW_COARSENESS, shape[1] // SHADOW_COARSENESS)
    under = (nearest(feet / SHADOW_COARSENESS, triangles, coarse)[1] >= 0).astype(np.float32)
    return SHADOW_OPACITY * cv2.resize(
        cv2.GaussianBlur(under, (0, 0), 3), (WIDTH_PIXELS, HEIGHT_PIXELS)
    )


def _shrunk(layer: Floats) -> Floats:
    return cv2.resize(
        layer.astype(np.float32), (WIDTH_PIXELS, HEIGHT_PIXELS), interpolation=cv2.INTER_AREA
    )
