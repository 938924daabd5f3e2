"""Makes one picture look as if other cameras had taken it, in other countries and seasons."""

import cv2
import numpy as np
from numpy.random import Generator

from core.arrays import Floats
from imagery.detection.examples import GROUND, Labels
from imagery.detection.rendering.roofs import MEMBRANES, SHEETS, SHINGLES, TILES
from imagery.rasters.bands import estimated_blue
from imagery.rasters.grid import Pixels

ROOF_COLOURS = np.array(SHINGLES + SHINGLES + TILES + SHEETS + MEMBRANES, np.float32) / 255
PANCHROMATIC_SHARE = 0.07
NO_BLUE_SHARE = 0.06
"""As in NIR-R-G imagery."""
LUMA = np.array([0.3, 0.55, 0.15], np.float32)


def repaint_roofs(rng: Generator, pixels: Pixels, labels: Labels) -> Pixels:
    """Give most roofs the colour of another material. Their shading and texture stay."""
    roofs = np.maximum(labels, GROUND)
    image = pixels.astype(np.float32) / 255
    grey = image @ LUMA + 0.02
    count = roofs.max() + 1
    means = np.bincount(roofs.ravel(), grey.ravel()) / np.maximum(np.bincount(roofs.ravel()), 1)
    colours = ROOF_COLOURS[rng.integers(len(ROOF_COLOURS), size=count)]
    shading = (grey / np.maximum(means, 0.02)[roofs]) ** rng.uniform(0.5, 1)
    chosen = (rng.random(count) < 0.7)[roofs] & (roofs > GROUND)
    share = cv2.GaussianBlur(chosen.astype(np.float32), (0, 0), 0.6)[..., None]
    return _bytes(share * shading[..., None] * colours[roofs] + (1 - share) * image)


def reexpose(rng: Generator, pixels: Pixels) -> Pixels:
    """Vary the light no more than the sheets of one flight do, in any number of bands."""
    gains = np.exp(rng.normal(0, 0.12) + rng.normal(0, 0.04, pixels.shape[2]))
    curves = np.linspace(0, 1, 256)[:, None] ** np.exp(rng.normal(0, 0.15)) * gains
    return np.atleast_3d(cv2.LUT(pixels, _bytes(curves + rng.normal(0, 0.03))[None]))


def rephotograph(rng: Generator, pixels: Pixels) -> Pixels:
    if rng.random() < NO_BLUE_SHARE:
        red, green, _ = cv2.split(pixels)
        pixels = cv2.merge([red, green, estimated_blue(red, green)])
    image = _develop(rng, pixels.astype(np.float32) / 255)
    return _through_optics(rng, image)


def _develop(rng: Generator, image: Floats) -> Floats:
    if rng.random() < 0.3:  # Plants are greener or browner in another season.
        red, green, blue = image.transpose(2, 0, 1)
        leafy = np.clip((2 * green - red - blue) * 8, 0, 1)[..., None]
        image = image * (1 + leafy * rng.normal(0, (0.18, 0.14, 0.12)).astype(np.float32))
    saturation = np.exp(rng.normal(-0.1, 0.4))
    mixing = saturation * np.eye(3) + (1 - saturation) * LUMA
    crosstalk = rng.normal(0, 0.12, (3, 3))
    mixing += crosstalk - crosstalk.mean(1, keepdims=True)
    image = np.clip(cv2.transform(image, mixing * rng.normal(1, 0.05, (3, 1))), 1e-4, 1.2)
    image = cv2.pow(image, np.exp(rng.normal(0, 0.25))) * float(np.exp(rng.normal(0.03, 0.2)))
    haze = (rng.uniform(-0.15, 0.3) * rng.normal(1, 0.15, 3)).astype(np.float32)
    image = image * (1 - haze) + haze * rng.uniform(0.4, 1)
    if rng.random() < PANCHROMATIC_SHARE:
        image[:] = (image @ rng.dirichlet((3, 3, 3)).astype(np.float32))[..., None]
    return image


def _through_optics(rng: Generator, image: Floats) -> Pixels:
    size = image.shape[1::-1]
    if rng.random() < 0.45:
        coarser = np.divide(size, rng.uniform(1.1, 2.7)).astype(int)
        image = cv2.resize(image, coarser, interpolation=cv2.INTER_AREA)
    if rng.random() < 0.5:  # It blurs below zero, and sharpens above.
        image = image + rng.uniform(-1, 1.3) * (image - cv2.GaussianBlur(image, (0, 0), 0.9))
    noise = rng.standard_normal((*image.shape[:2], 1), np.float32)
    pixels = _bytes(image + noise * rng.uniform(0, 0.17) ** 2)
    if rng.random() < 0.4:
        quality = [cv2.IMWRITE_JPEG_QUALITY, int(rng.integers(55, 95))]
        pixels = cv2.imdecode(cv2.imencode(".jpg", pixels, quality)[1], cv2.IMREAD_COLOR)
    smoothly = cv2.INTER_CUBIC if rng.random() < 0.6 else cv2.INTER_LINEAR
    return cv2.resize(pixels, size, interpolation=smoothly)


def _bytes(image: Floats) -> Pixels:
    return np.clip(image * 255 + 0.5, 0, 255).astype(np.uint8)
