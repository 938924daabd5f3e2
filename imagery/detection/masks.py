"""A detector's buildings as pixels, before any wall is fitted."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import cv2
import numpy as np
import rasterio
import rasterio.features
import rasterio.warp
from affine import Affine
from rasterio.vrt import WarpedVRT
from rasterio.windows import Window as Span

from core.progress import Progress, silent
from imagery.detection.detector import DEFAULT_MIN_CONFIDENCE
from imagery.detection.examples import GROUND
from imagery.detection.survey import Survey
from imagery.detection.windows import WINDOWS_AT_ONCE, Window
from imagery.rasters.grid import Bounds, Box, Pixels, overlap, shape_of, within

NO_IMAGERY = 255
TINT = (0, 140, 255, 150)
"""Orange as blue, green, red and opacity."""


def write_mask(
    survey: Survey,
    path: Path,
    min_confidence: float = DEFAULT_MIN_CONFIDENCE,
    progress: Progress = silent,
) -> None:
    """A GeoTIFF in the imagery's UTM zone: 1 for a building, 0 for ground, and else no data."""
    low, high = np.reshape(survey.tiling.in_pixels(survey.wanted).bounds, (2, 2))
    left, top, right, bottom = np.r_[np.floor(low), np.ceil(high)].astype(int).tolist()
    whole = left, top, right, bottom
    place = survey.tiling.to_metres @ Affine.translation(left, top)
    layout = {"tiled": True, "compress": "deflate", "sparse_ok": True, "bigtiff": "if_safer"}
    size, crs = shape_of(whole)[::-1], survey.mosaic.metric_crs
    with rasterio.open(
        path, "w", "GTiff", *size, 1, crs, place, "uint8", NO_IMAGERY, **layout
    ) as file:
        for box, mask in _parts(survey, whole, min_confidence, progress):
            file.write(mask, 1, window=Span.from_slices(*within(box, whole)))


def mask_picture(path: Path) -> tuple[bytes, Bounds]:
    """A small mask's buildings as a PNG to lay over a web map, and its bounds in degrees."""
    with rasterio.open(path) as file, WarpedVRT(file, crs="EPSG:3857") as warped:
        picture = np.where(warped.read(1)[..., None] == 1, TINT, 0).astype(np.uint8)
        bounds = rasterio.warp.transform_bounds(warped.crs, "EPSG:4326", *warped.bounds)
    return cv2.imencode(".png", picture)[1].tobytes(), bounds


def _parts(
    survey: Survey, whole: Box, min_confidence: float, progress: Progress
) -> Iterator[tuple[Box, Pixels]]:
    wanted = survey.tiling.in_pixels(survey.wanted)

    def look(window: Window) -> tuple[Box, Pixels] | None:
        view, roofs, valid = survey.roofs_in(window)
        box = (core := overlap(survey.tiling.core(window), whole)) and overlap(core, view)
        if not (roofs and box):
            return None
        is_roof = (roofs.labels > GROUND) & (roofs.confidences >= min_confidence)[roofs.labels]
        corner = Affine.translation(*view[:2])
        valid &= rasterio.features.geometry_mask([wanted], valid.shape, corner, invert=True)
        return box, np.where(valid, is_roof, NO_IMAGERY).astype(np.uint8)[within(box, view)]

    windows, pool = survey.tiling.covering(wanted), ThreadPoolExecutor(WINDOWS_AT_ONCE)
    try:
        for done, part in enumerate(pool.map(look, windows), 1):
            progress(done / len(windows), "Marking the buildings")
            if part:
                yield part
    finally:
        pool.shutdown(cancel_futures=True)
