"""Reading a window of one sheet, with which of its pixels are imagery."""

import threading
from contextlib import AbstractContextManager, nullcontext

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray
from rasterio.io import DatasetReader
from rasterio.windows import Window

from core.arrays import Mask
from core.errors import EavesError
from imagery.rasters.bands import LIGHT, MIN_OPAQUE_VALUE
from imagery.rasters.datasets import borrowed
from imagery.rasters.grid import Box, shape_of
from imagery.rasters.sheet import Collar, Level, Sheet

# JPEG rings round the edge of a collar by about this much, and smears it this far into the picture.
RINGING = 24
FRINGE = np.ones((5, 5), np.uint8)
SUBPIXEL_BITS = 4

# Threads take turns at a striped sheet, as the second then finds its rows in GDAL's cache.
_turns = [threading.Lock() for _ in range(64)]


def fill_values(sheet: Sheet) -> tuple[float, ...]:
    """The values that programs fill a sheet with, where they have no imagery."""
    if np.dtype(sheet.dtype).kind == "u":
        return 0, np.iinfo(sheet.dtype).max
    return (0,) if sheet.dtype == "int8" else (0, -9999, -32768)


def is_filled(values: NDArray, roles: tuple[str, ...], fill: float, tolerance: int = 0) -> Mask:
    """Where all bands of light have the value `fill`. Bands come last in `values`."""
    filled = np.ones(values.shape[:-1], bool)
    for band, role in enumerate(roles):
        if role in LIGHT or not role:
            plane = values[..., band]
            if tolerance:
                filled &= (plane >= fill - tolerance) & (plane <= fill + tolerance)
            else:
                filled &= plane == fill
    return filled


def decode(sheet: Sheet, level: Level, box: Box) -> tuple[NDArray, Mask]:
    """The stored values of `box`, which is in the level's pixels, and which of them are valid."""
    window = Window.from_slices((box[1], box[3]), (box[0], box[2]))
    with _turn(sheet), borrowed(sheet.path.with_name(level.file), level.overview) as dataset:
        if dataset.shape != (level.height, level.width):
            raise EavesError(f"{level.file} has changed since it was added. Add the imagery again.")
        values = dataset.read(window=window).transpose(1, 2, 0)
    if sheet.palette:
        values, valid = _look_up(sheet, values[..., 0])
    else:
        valid = _has_data(sheet, values)
    if sheet.mask_file:
        valid &= _read_mask(sheet, level, box)
    for collar in sheet.collars:
        if (filled := _in_collar(sheet, collar, level, box, values)) is not None:
            valid &= ~filled
    return values, valid


def _turn(sheet: Sheet) -> AbstractContextManager:
    return _turns[hash(sheet.path) % len(_turns)] if sheet.striped else nullcontext()


def _has_data(sheet: Sheet, values: NDArray) -> Mask:
    valid = np.ones(values.shape[:2], bool)
    eight_bits = values.dtype == np.uint8
    # In 8 bits, shadows and roofs also reach 0 and 255: `collars` says where those mean nodata.
    if sheet.nodata is not None and not (eight_bits and sheet.nodata in fill_values(sheet)):
        with np.errstate(over="ignore"):
            valid &= ~is_filled(values, sheet.bands, sheet.nodata)
    for band, role in enumerate(sheet.bands):
        if role == "alpha":
            valid &= values[..., band] >= MIN_OPAQUE_VALUE if eight_bits else values[..., band] > 0
        if values.dtype.kind == "f" and role != "none":
            valid &= np.isfinite(values[..., band])
    return valid


def _look_up(sheet: Sheet, indices: NDArray) -> tuple[NDArray, Mask]:
    with borrowed(sheet.path) as dataset:
        colours = dataset.colormap(1)
    table = np.zeros((np.iinfo(indices.dtype).max + 1, 4), np.uint8)
    table[list(colours)] = list(colours.values())
    opaque = table[:, 3] >= MIN_OPAQUE_VALUE
    if sheet.nodata is not None and sheet.nodata in colours:
        opaque[int(sheet.nodata)] = False
    return table[:, :3].take(indices, axis=0), opaque.take(indices)


def _read_mask(sheet: Sheet, level: Level, box: Box) -> Mask:
    left, right = (min(round(x * level.scale_x), sheet.width) for x in box[::2])
    top, bottom = (min(round(y * level.scale_y), sheet.height) for y in box[1::2])
    window = Window.from_slices((top, bottom), (left, right))
    inside = sheet.mask_file == sheet.path.name
    read = DatasetReader.read_masks if inside else DatasetReader.read
    with borrowed(sheet.path.with_name(sheet.mask_file)) as dataset:
        return read(dataset, 1, window=window, out_shape=shape_of(box)) > 0


def _in_collar(
    sheet: Sheet, collar: Collar, level: Level, box: Box, values: NDArray
) -> Mask | None:
    scale = np.array([level.scale_x, level.scale_y])
    if not collar.zone.intersects(shapely.box(*(np.tile(scale, 2) * box))):
        return None
    rings = [
        ((shapely.get_coordinates(ring) / scale - box[:2] - 0.5) * 2**SUBPIXEL_BITS).astype("i4")
        for ring in shapely.get_rings(shapely.get_parts(collar.zone))
    ]
    zone = np.zeros(shape_of(box), np.uint8)
    cv2.fillPoly(zone, rings, (1,), shift=SUBPIXEL_BITS)
    zone &= is_filled(values, sheet.bands, collar.value, RINGING if collar.noisy else 0)
    # An overview blends the collar into the picture, much as JPEG does.
    blended = collar.noisy or level.scale_x > 1
    return (cv2.dilate(zone, FRINGE) if blended else zone).view(bool)
