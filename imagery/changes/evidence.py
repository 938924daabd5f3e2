"""What a detector sees at a footprint that seems to have lost its roof."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import rasterio.features
import shapely
from pyproj import CRS

from core.arrays import Floats, Geometries
from core.progress import Progress
from imagery.changes.ground import Side
from imagery.detection.detector import Detector
from imagery.detection.examples import BLANK, GROUND
from imagery.detection.windows import WINDOWS_AT_ONCE
from imagery.rasters.grid import Grid
from imagery.rasters.mosaic import Mosaic

CONTEXT_M = 25.0
MIN_SHOWN_SHARE = 0.9


def roof_odds(
    side: Side,
    parts: Geometries,
    roofs: Geometries,
    others: Geometries,
    crs: CRS,
    progress: Progress,
) -> Floats:
    """The log of the odds that each part shows a roof. NaN where it is not shown."""
    if not (side.mosaic and side.detector):
        return np.zeros(len(parts))
    progress(0, "Looking at the imagery")
    return 2 * roof_shares(side.mosaic, side.detector, crs, parts) - 1


def roof_shares(mosaic: Mosaic, detector: Detector, crs: CRS, outlines: Geometries) -> Floats:
    """The share of each outline, in `crs`, that the detector takes for roof at any confidence.

    Where the imagery does not show the outline, it is NaN.
    """

    def look(outline: shapely.Geometry) -> float:
        reach = outline.envelope.buffer(CONTEXT_M).bounds
        grid = Grid.covering(reach, crs, detector.metres_per_pixel)
        if max(grid.width, grid.height) > detector.window_pixels:
            middle = outline.point_on_surface().buffer(
                detector.window_pixels * grid.transform.a / 2.1
            )
            grid = Grid.covering(middle.bounds, crs, detector.metres_per_pixel)
        pixels, valid = mosaic.read(grid, detector.bands)
        inside = rasterio.features.geometry_mask([outline], valid.shape, grid.transform, True, True)
        if valid[inside].mean() < MIN_SHOWN_SHARE:
            return np.nan
        pixels[~valid] = BLANK
        return float((detector.find(pixels).labels[inside] > GROUND).mean())

    with ThreadPoolExecutor(WINDOWS_AT_ONCE) as pool:
        return np.fromiter(pool.map(look, outlines), float, len(outlines))
