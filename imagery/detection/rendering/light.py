"""Photographs a canvas: sun and sky, cast shadows, and the lean of tall buildings."""

from math import cos, radians, sin, tan

import cv2
import numpy as np

from core.arrays import Floats
from imagery.detection.examples import GROUND, Labels
from imagery.detection.rendering.canvas import METRES_PER_PIXEL, Canvas
from imagery.rasters.grid import Pixels

GAMMA = 2.2
WALLS = ((225, 220, 210), (180, 170, 155), (140, 100, 85), (120, 120, 120))


def photograph(canvas: Canvas) -> tuple[Pixels, Labels]:
    azimuth, elevation = canvas.between(0, 2 * np.pi), radians(canvas.between(28, 68))
    down, across = (_slopes(canvas.heights, axis) for axis in (0, 1))
    towards_sun = across * cos(azimuth) + down * sin(azimuth)
    facing = (1 - towards_sun / tan(elevation)) / np.sqrt(1 + across**2 + down**2)
    sun = np.maximum(facing, 0) * _sunlit(canvas.heights, azimuth, elevation)
    hollows = cv2.blur(canvas.heights, (13, 13)) - canvas.heights
    sky = np.clip(1 - 0.15 * hollows, 0.55, 1)
    sky_share = canvas.between(0.14, 0.62) ** 2
    sky_colour = 1 + canvas.between(0, 0.35) * np.array([-1, 0, 1.2], np.float32)
    light = (1 - sky_share) * sun[..., None] + sky_share * sky[..., None] * sky_colour
    colours, labels = _leaning(canvas, canvas.colours * light ** (1 / GAMMA), azimuth)
    return np.clip(colours * 255, 0, 255).astype(np.uint8), labels


def _slopes(heights: Floats, axis: int) -> Floats:
    """The gentler of the slopes to either side, so that a wall does not tilt its neighbours."""
    ahead = np.roll(heights, -1, axis) - heights
    behind = np.roll(ahead, 1, axis)
    return np.where(abs(ahead) < abs(behind), ahead, behind) / METRES_PER_PIXEL


def _shifted(image: np.ndarray, pixels: float, azimuth: float) -> np.ndarray:
    move = np.array([[1, 0, pixels * cos(azimuth)], [0, 1, pixels * sin(azimuth)]])
    return cv2.warpAffine(image, move, image.shape[1::-1], flags=cv2.INTER_NEAREST)


def _sunlit(heights: Floats, azimuth: float, elevation: float) -> Floats:
    """Follow each ray in steps that double, keeping the height that its shadow reaches."""
    shadow = heights
    for step in (1, 2, 4, 8, 16, 32, 64):
        drop = step * METRES_PER_PIXEL * tan(elevation)
        shadow = np.maximum(shadow, _shifted(shadow, -step, azimuth) - drop)
    return cv2.GaussianBlur((shadow < heights + 0.25).astype(np.float32), (0, 0), 0.7)


def _leaning(canvas: Canvas, colours: Floats, sun_azimuth: float) -> tuple[Floats, Labels]:
    """Move each roof away from the camera by its height, which shows the walls below it."""
    azimuth, lean = canvas.between(0, 2 * np.pi), canvas.between(0, 0.5) ** 2
    wall = canvas.shade_of(WALLS) * (0.65 - 0.3 * cos(azimuth - sun_azimuth))
    picture, labels = colours.copy(), canvas.labels.copy()
    # A roof moves as one, or it would tear along its slopes.
    roofs = np.maximum(labels, GROUND)
    means = np.bincount(roofs.ravel(), canvas.heights.ravel()) / np.bincount(roofs.ravel()).clip(1)
    offsets = (means[roofs] * (roofs > GROUND) * lean / METRES_PER_PIXEL).astype(np.int32)
    rows, columns = np.nonzero(offsets)
    for step in range(1, offsets.max() + 1):
        if step == 1:
            labels[rows, columns] = GROUND
        tall = offsets[rows, columns] >= step
        source = rows, columns = rows[tall], columns[tall]
        target = tuple(
            np.clip(index + round(step * share), 0, canvas.side - 1)
            for index, share in ((rows, sin(azimuth)), (columns, cos(azimuth)))
        )
        below_roof = offsets[source] > step
        windows = 1 + 0.15 * canvas.clumps[target][:, None]
        picture[target] = np.where(below_roof[:, None], wall * windows, colours[source])
        labels[target] = np.where(below_roof, GROUND, canvas.labels[source])
    return picture, labels
