"""Scenes of any size, made by laying a real one side by side."""

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np
import rasterio
import shapely

from core.arrays import Geometries
from imagery.detection.evaluation import write_example
from imagery.detection.examples import BLANK, GROUND, UNKNOWN, Example
from imagery.rasters.mosaic import open_mosaic

BLOCK_PX = 512
GAP_PX = 24
MAX_BUILDINGS_IN_TILE = 2**16


def repeated(image: Path, square_km: float, scratch: Path) -> Path:
    """Write a square, tiled GeoTIFF with the image's resolution, bands and compression.

    It lies alone in a folder under `scratch`, and is made only once.
    """
    path = scratch / f"{square_km:g}-km2" / "scene.tif"
    if path.exists():
        return path
    path.parent.mkdir()
    side = round(1000 * math.sqrt(square_km) / open_mosaic([image]).metres_per_pixel)
    with rasterio.open(image) as source:
        pixels = source.read()
        profile = dict(source.profile, driver="GTiff", width=side, height=side, bigtiff="if_safer")
        profile.update(tiled=True, blockxsize=BLOCK_PX, blockysize=BLOCK_PX)
        # A small cache, or this process's peak memory would be reported as its children's.
        with rasterio.Env(GDAL_CACHEMAX=32), rasterio.open(path, "w", **profile) as scene:
            scene.colorinterp, scene.descriptions = source.colorinterp, source.descriptions
            for _, window in scene.block_windows(1):
                rows, columns = (np.arange(*limits) for limits in window.toranges())
                block = pixels.take(rows, 1, mode="wrap").take(columns, 2, mode="wrap")
                scene.write(block, window=window)
    return path


def laid_out(tiles: Sequence[Example], path: Path) -> tuple[Geometries, shapely.Geometry]:
    """Write labelled tiles as one GeoTIFF. Returns its buildings, and its labelled ground."""
    step = max(max(tile.labels.shape) for tile in tiles) + GAP_PX
    across = math.ceil(math.sqrt(len(tiles)))
    shape = step * math.ceil(len(tiles) / across), step * across
    pixels, labels = np.full((*shape, 3), BLANK, np.uint8), np.full(shape, UNKNOWN, np.int32)
    for number, tile in enumerate(tiles):
        (top, left), (height, width) = np.multiply(divmod(number, across), step), tile.labels.shape
        place = np.s_[top : top + height, left : left + width]
        pixels[place] = tile.pixels
        labels[place] = tile.labels + (tile.labels > GROUND) * number * MAX_BUILDINGS_IN_TILE
    return write_example(replace(tiles[0], pixels=pixels, labels=labels), path)
