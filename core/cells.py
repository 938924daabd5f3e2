"""The values of scattered cells in a raster of any size."""

import numpy as np
from rasterio.io import DatasetReader

from core.arrays import Floats

WINDOW_PIXELS = 1024


def values_at(raster: DatasetReader, columns: Floats, rows: Floats) -> Floats:
    """The first band at these places, in pixels. NaN on nodata and off the raster."""
    values = np.full(len(rows), np.nan)
    covered = (rows >= 0) & (rows < raster.height) & (columns >= 0) & (columns < raster.width)
    if not len(covered := np.flatnonzero(covered)):
        return values
    cells = np.array([rows[covered], columns[covered]], int)
    tiles = cells[0] // WINDOW_PIXELS * raster.width + cells[1] // WINDOW_PIXELS
    order = np.argsort(tiles, kind="stable")
    for members in np.split(order, np.flatnonzero(np.diff(tiles[order])) + 1):
        wanted = cells[:, members]
        low, high = wanted.min(axis=1), wanted.max(axis=1) + 1
        band = raster.read(1, window=tuple(zip(low, high, strict=True)), masked=True)
        values[covered[members]] = band[*(wanted - low[:, None])].astype(float).filled(np.nan)
    values[np.isinf(values)] = np.nan
    return values
