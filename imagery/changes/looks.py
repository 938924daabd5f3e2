"""What the imagery shows within one outline and around it, and what a detector makes of that."""

from collections.abc import Sequence
from typing import NamedTuple

import cv2
import numpy as np
import rasterio.features
import shapely
from pyproj import CRS

from core.arrays import Floats, Mask
from imagery.detection.detector import Detector
from imagery.detection.examples import BLANK, GROUND
from imagery.detection.segmenter import Segmenter
from imagery.rasters.bands import LIGHT
from imagery.rasters.grid import Grid, Pixels
from imagery.rasters.mosaic import Mosaic

METRES_PER_PIXEL = 0.35
SURROUNDINGS_M = 4.0
DETECTOR_CONTEXT_M = 16.0
MAX_SIDE_PIXELS = 512
MIN_SHOWN_SHARE = 0.9
RIM = np.ones((5, 5), np.uint8)
WALL_BLUR_PIXELS = 2
TINY = 1e-3


class View(NamedTuple):
    pixels: Pixels
    inside: Mask

    @property
    def core(self) -> Mask:
        """Less the rim, where an outline that is a little off takes in other ground."""
        core = cv2.erode(self.inside.view(np.uint8), RIM) > 0
        return core if core.any() else self.inside


def roof_probability(
    mosaic: Mosaic, detector: Detector, crs: CRS, outline: shapely.Geometry
) -> float:
    """The mean within the outline, however low. NaN if the imagery does not show it."""
    side = min(detector.window_pixels, MAX_SIDE_PIXELS)
    grid = _around(outline, crs, DETECTOR_CONTEXT_M, detector.metres_per_pixel, side)
    if not (view := _view(mosaic, grid, detector.bands, outline)):
        return np.nan
    if isinstance(detector, Segmenter):
        roof = detector.probabilities(view.pixels)[detector.settings.maps.index("roof")]
    else:
        roofs = detector.find(view.pixels)
        roof = roofs.confidences[roofs.labels] * (roofs.labels > GROUND)
    return float(roof[view.core].mean())


def appearance(mosaic: Mosaic, crs: CRS, outline: shapely.Geometry) -> Floats | None:
    """Colour, texture, edges and shadow. None if the imagery does not show the outline.

    The first figure says how much the edges along its walls run with them, and not across them.
    """
    grid = _around(outline, crs, SURROUNDINGS_M, METRES_PER_PIXEL, MAX_SIDE_PIXELS)
    bands = [band for band in mosaic.bands if band in LIGHT]
    if not (view := _view(mosaic, grid, bands, outline)):
        return None
    inside, core, colour = view.inside, view.core, view.pixels.astype(np.float32)
    ring = (cv2.dilate(inside.view(np.uint8), RIM, iterations=2) > 0) & ~inside
    ring = ring if ring.any() else inside
    grey = colour.mean(axis=2)
    tint, slope = colour / (grey[..., None] + 1), _slopes(grey)
    inwards = _slopes(cv2.GaussianBlur(inside.astype(np.float32), (0, 0), WALL_BLUR_PIXELS))
    steepness, walls = np.abs(slope), np.abs(inwards).sum() + TINY
    turned = slope * inwards.conj()
    across, along = (np.abs(part).sum() / walls + TINY for part in (turned.real, turned.imag))
    # Which side is darker: the sun is the same for the whole flight.
    shadow = ((grey - grey[ring].mean()) * inwards)[ring].sum() / walls
    # Turned four times over, edges at right angles all point the same way.
    squareness = abs((slope**4 / (steepness**3 + TINY))[inside].sum())
    return np.hstack(
        [
            *(np.log(across / along), across, across / (np.median(steepness[core]) + 1)),
            *(shadow.real, shadow.imag, squareness / (steepness[inside].sum() + TINY)),
            *(np.median(steepness[core]), steepness[core].mean(), grey[core].std()),
            *(grey[core].mean(), grey[core].mean() - grey[ring].mean()),
            *(tint[core].mean(axis=0), tint[core].std(axis=0)),
            tint[core].mean(axis=0) - tint[ring].mean(axis=0),
        ]
    )


def _slopes(grey: Floats) -> np.ndarray:
    """As complex numbers: to the right, and downwards."""
    return cv2.Sobel(grey, -1, 1, 0) + 1j * cv2.Sobel(grey, -1, 0, 1)


def _around(
    outline: shapely.Geometry, crs: CRS, margin_m: float, pixel_m: float, max_side: int
) -> Grid:
    """Of a very large outline, the middle."""
    grid = Grid.covering(outline.envelope.buffer(margin_m).bounds, crs, pixel_m)
    if max(grid.width, grid.height) <= max_side:
        return grid
    middle = outline.point_on_surface().buffer((max_side - 1) * pixel_m / 2)
    return Grid.covering(middle.bounds, crs, pixel_m)


def _view(
    mosaic: Mosaic, grid: Grid, bands: Sequence[str], outline: shapely.Geometry
) -> View | None:
    pixels, valid = mosaic.read(grid, bands)
    inside = rasterio.features.geometry_mask([outline], valid.shape, grid.transform, True, True)
    if valid[inside].mean() < MIN_SHOWN_SHARE:
        return None
    pixels[~valid] = BLANK
    return View(pixels, inside)
