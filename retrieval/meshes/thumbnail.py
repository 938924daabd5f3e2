"""A picture of a model, like a photograph of an architect's card model. It needs no display."""

import cv2
import numpy as np

from core.arrays import Floats, Integers, Mask
from retrieval.meshes.alignment import aligned, turned
from retrieval.meshes.mesh import Mesh
from retrieval.meshes.raster import nearest

WIDTH_PIXELS, HEIGHT_PIXELS = 384, 288
OVERSAMPLING = 2
MARGIN_SHARE = 0.08
WEBP_QUALITY = 85

# From square on to the longer walls.
AZIMUTH = np.radians(35)
ELEVATION = np.radians(28)
# From right, away and up on the ground, to right, down and towards the viewer in the picture.
CAMERA = np.array(
    [
        [1, 0, 0],
        [0, -np.sin(ELEVATION), -np.cos(ELEVATION)],
        [0, -np.cos(ELEVATION), np.sin(ELEVATION)],
    ]
)
UP = CAMERA[:, 2]
SUN = CAMERA @ (-0.62, -0.3, 0.72)
# The sun, the sky and a lamp by the camera, each as long as it is bright.
LIGHTS = np.array([0.66 * SUN, 0.22 * UP, (0, 0, 0.12)])
AMBIENT_LIGHT = 0.24
# The colours of shade, of full light and of ink.
PALETTE_BGR = np.array([(140, 116, 98), (238, 248, 253), (70, 53, 42)], np.float32)

CREASE_DEGREES = 24.0
STEP_PIXELS = 3.0
INK_OPACITY = 0.7
OCCLUSION_PIXELS = 15
OCCLUSION_STRENGTH = 0.32
# The shadow is drawn coarsely, as it is blurred, and fades before it can reach the frame.
SHADOW_COARSENESS = 4
SHADOW_BLUR_PIXELS = 1.6
SHADOW_FADE_PIXELS = 130.0
SHADOW_OPACITY = 0.34
SHADOW_RUN = CAMERA @ (0.5, 0.12, -1)


def thumbnail(mesh: Mesh) -> bytes:
    """A three-quarter view, as WebP with a clear background."""
    frame = OVERSAMPLING * np.array([WIDTH_PIXELS, HEIGHT_PIXELS])
    mesh = turned(aligned(mesh), -AZIMUTH)
    view = Mesh(mesh.vertices @ CAMERA.T, mesh.triangles)
    scale = (1 - 2 * MARGIN_SHARE) / (view.size[:2] / frame).max()
    points = (view.vertices - view.bounds.mean(axis=0)) * scale + (*frame / 2, 0)
    depth, seen = nearest(points, mesh.triangles, (frame[1], frame[0]))
    covered = seen >= 0
    depth = np.where(covered, depth, 0).astype(np.float32)

    # Whichever way a triangle is wound, the side that shows is the one to light.
    normals = view.normals()
    normals /= np.copysign(np.linalg.norm(normals, axis=1) + 1e-30, normals[:, 2])[:, None]
    light = (AMBIENT_LIGHT + (normals @ LIGHTS.T).clip(0).sum(axis=1)).clip(0, 1)
    cover = _shrunk(covered)
    tone = _shrunk(light.astype(np.float32)[seen] * covered)
    sampled = np.s_[::OVERSAMPLING, ::OVERSAMPLING]
    tone *= 1 - OCCLUSION_STRENGTH * _occlusion(normals, seen[sampled], depth[sampled])
    ink = INK_OPACITY * _shrunk(_edges(normals, seen, depth))
    heights = (mesh.vertices[:, 2] - mesh.bounds[0, 2]) * scale
    return _encoded(cover, tone, ink, _shadow(Mesh(points, mesh.triangles), heights))


def _edges(normals: Floats, seen: Integers, depth: Floats) -> Mask:
    """Where the surface ends, folds or steps back."""
    flat, depth = seen.ravel(), depth.ravel()
    edges = np.zeros(seen.size, bool)
    for axis, stride in enumerate((1, seen.shape[1])):
        here = np.flatnonzero(flat[:-stride] != flat[stride:])
        there = here + stride
        a, b = normals[flat[here]], normals[flat[there]]
        folds = np.abs((a * b).sum(axis=1)) < np.cos(np.radians(CREASE_DEGREES))
        steps = np.abs((depth[there] - depth[here]) * a[:, 2] + a[:, axis]) > STEP_PIXELS
        edges[here[folds | steps | (flat[here] < 0) | (flat[there] < 0)]] = True
    return edges.reshape(seen.shape)


def _occlusion(normals: Floats, seen: Integers, depth: Floats) -> Floats:
    """From 0 to 1, how far the surroundings of each pixel rise above its own plane."""
    covered = seen >= 0
    rows, columns = OVERSAMPLING * np.indices(seen.shape, np.float32)
    points = cv2.merge([columns * covered, rows * covered, depth, covered.astype(np.float32)])
    window = (OCCLUSION_PIXELS, OCCLUSION_PIXELS)
    around = cv2.blur(cv2.blur(points, window), window)[covered]
    offsets = around[:, :3] / around[:, 3:] - points[covered][:, :3]
    occlusion = np.zeros(seen.shape, np.float32)
    occlusion[covered] = np.einsum("ij,ij->i", offsets, normals[seen[covered]]).clip(0)
    return np.tanh(occlusion / OCCLUSION_PIXELS)


def _shadow(view: Mesh, heights: Floats) -> Floats:
    """The opacity of the shadow on the ground, which is fainter the higher its cause."""
    cast = (view.vertices + heights[:, None] * SHADOW_RUN) / (OVERSAMPLING * SHADOW_COARSENESS)
    cast[:, 2] = -heights / SHADOW_FADE_PIXELS
    shape = (HEIGHT_PIXELS // SHADOW_COARSENESS, WIDTH_PIXELS // SHADOW_COARSENESS)
    shadow = np.nan_to_num(np.exp(nearest(cast, view.triangles, shape)[0])).astype(np.float32)
    to_frame = cv2.distanceTransform(np.pad(np.ones(shape, np.uint8), 1), cv2.DIST_L1, 3)[
        1:-1, 1:-1
    ]
    fade = ((to_frame - 1) / (MARGIN_SHARE * shape[0])).clip(0, 1)
    shadow = cv2.GaussianBlur(shadow, (0, 0), SHADOW_BLUR_PIXELS) * fade * SHADOW_OPACITY
    return cv2.resize(shadow, (WIDTH_PIXELS, HEIGHT_PIXELS))


def _shrunk(layer: Floats | Mask) -> Floats:
    size = (WIDTH_PIXELS, HEIGHT_PIXELS)
    return cv2.resize(layer.astype(np.float32, copy=False), size, interpolation=cv2.INTER_AREA)


def _encoded(cover: Floats, tone: Floats, ink: Floats, shadow: Floats) -> bytes:
    """Lay the ink over the body, and that over the shadow. The tone is zero where no body is."""
    dark = ink + (1 - ink) * (1 - cover) * shadow
    alpha = dark + (1 - ink) * cover
    shares = cv2.merge([(1 - ink) * (cover - tone), (1 - ink) * tone, dark + 1e-6])
    colour = cv2.transform(shares / (alpha + 1e-6)[..., None], PALETTE_BGR.T)
    picture = cv2.convertScaleAbs(cv2.merge([colour, 255 * alpha]))
    return cv2.imencode(".webp", picture, [cv2.IMWRITE_WEBP_QUALITY, WEBP_QUALITY])[1].tobytes()
