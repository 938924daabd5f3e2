"""Web Mercator tiles for the map, numbered as XYZ tiles are.

Near zooms are read from the sheets. Far zooms, where one tile spans many sheets, are files in a
pyramid: call `build_part` for each of `pyramid_parts`, in any order and any process, and then
`finish_pyramid`. Each step can be repeated.
"""

import math
import os
from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import NamedTuple

import cv2
import numpy as np
import shapely
from affine import Affine
from numpy.typing import NDArray

from core.arrays import Mask
from core.outputs import staged
from core.progress import Progress, silent
from imagery.rasters.antimeridian import WEB_MERCATOR, WORLD_METRES
from imagery.rasters.grid import Grid, Pixels
from imagery.rasters.lattice import FULL
from imagery.rasters.mosaic import Mosaic
from imagery.rasters.resampling import unweighted

TILE_PIXELS = 512
# At the deepest zoom, a tile's pixel is at most this many of the imagery's across.
MAX_DEEPEST_SHRINK = 1.2
# The pyramid takes over where a tile's pixel is this many across.
MIN_PYRAMID_SHRINK = 3.0
# A part is a tile so many zooms above the pyramid's base, with all the tiles under it.
PART_ZOOMS = 2
QUALITY = 85

type Address = tuple[int, int, int]
"""Zoom, x and y."""

# A web server gives each request a new thread, in which PROJ takes longer to start than a tile
# takes to draw. These threads last, and also bound the memory that many requests can claim.
_renderers = ThreadPoolExecutor(os.cpu_count(), "tiles")


class Tile(NamedTuple):
    content: bytes
    media_type: str
    """JPEG, or WebP where part of the tile is transparent."""


def max_zoom(mosaic: Mosaic) -> int:
    """The zoom whose tiles show all the detail there is. The map enlarges those beyond it."""
    return math.ceil(_native_zoom(mosaic) - math.log2(MAX_DEEPEST_SHRINK))


def render_tile(mosaic: Mosaic, pyramid: Path, zoom: int, x: int, y: int) -> Tile | None:
    """None where there is no imagery, or where the pyramid has not got that far yet."""
    if zoom <= _base_zoom(mosaic):
        content = _stored(pyramid, (zoom, x, y))
    else:
        grid = tile_grid(zoom, x, y)
        content = _renderers.submit(lambda: _encode(*mosaic.read(grid))).result()
    if not content:
        return None
    return Tile(content, "image/webp" if content.startswith(b"RIFF") else "image/jpeg")


def tile_grid(zoom: int, x: int, y: int, pixels: int = TILE_PIXELS) -> Grid:
    side = WORLD_METRES / 2**zoom
    west, north = x * side - WORLD_METRES / 2, WORLD_METRES / 2 - y * side
    transform = Affine(side / pixels, 0, west, 0, -side / pixels, north)
    return Grid(WEB_MERCATOR, transform, pixels, pixels)


def pyramid_parts(mosaic: Mosaic) -> list[Address]:
    """The parts that hold imagery. Neighbours are near each other in the list."""
    footprint = mosaic.footprint(WEB_MERCATOR)
    parts = [(0, 0, 0)]
    for _ in range(_base_zoom(mosaic) - PART_ZOOMS):
        parts = [child for part in parts for child in _children(part)]
        bounds = np.array([tile_grid(*part).bounds for part in parts])
        wanted = shapely.STRtree(shapely.box(*bounds.T)).query(footprint, "intersects")
        parts = [parts[number] for number in np.sort(wanted)]
    return parts


def build_part(mosaic: Mosaic, pyramid: Path, part: Sequence[int]) -> None:
    """Takes a few seconds at most. `part` may have been through JSON."""
    zoom, x, y = part
    pixels, valid = mosaic.read(tile_grid(zoom, x, y, TILE_PIXELS << PART_ZOOMS))
    for depth in reversed(range(PART_ZOOMS + 1)):
        for row, column in np.ndindex(1 << depth, 1 << depth):
            there = _square(row, column)
            address = zoom + depth, (x << depth) + column, (y << depth) + row
            _store(pyramid, address, _encode(pixels[there], valid[there]))
        pixels, valid = _halved(pixels, valid)


def finish_pyramid(mosaic: Mosaic, pyramid: Path, progress: Progress = silent) -> None:
    """Make the zooms above the parts, each from the one below it."""
    tiles = set(pyramid_parts(mosaic))
    top = _base_zoom(mosaic) - PART_ZOOMS
    for zoom in reversed(range(top)):
        tiles = {(zoom, x // 2, y // 2) for _, x, y in tiles}
        for number, address in enumerate(tiles):
            # Each zoom is a quarter of the work of the last.
            left = 4.0 ** (zoom + 1 - top) * (1 - 0.75 * number / len(tiles))
            progress(1 - left, "Drawing the far zooms")
            pixels = np.zeros((2 * TILE_PIXELS, 2 * TILE_PIXELS, 3), np.uint8)
            valid = np.zeros(pixels.shape[:2], bool)
            for child in _children(address):
                if content := _stored(pyramid, child):
                    there = _square(child[2] % 2, child[1] % 2)
                    pixels[there], valid[there] = _decode(content)
            _store(pyramid, address, _encode(*_halved(pixels, valid)))


def _native_zoom(mosaic: Mosaic) -> float:
    ground_share = math.cos(math.radians(mosaic.centre[1]))
    return math.log2(WORLD_METRES * ground_share / TILE_PIXELS / mosaic.metres_per_pixel)


def _base_zoom(mosaic: Mosaic) -> int:
    return math.floor(_native_zoom(mosaic) - math.log2(MIN_PYRAMID_SHRINK))


def _children(address: Address) -> list[Address]:
    zoom, x, y = address
    return [(zoom + 1, 2 * x + right, 2 * y + down) for down in (0, 1) for right in (0, 1)]


def _square(row: int, column: int) -> tuple[slice, slice]:
    top, left = row * TILE_PIXELS, column * TILE_PIXELS
    return slice(top, top + TILE_PIXELS), slice(left, left + TILE_PIXELS)


def _halved(pixels: Pixels, valid: Mask) -> tuple[Pixels, Mask]:
    colours, weights = (
        cv2.resize(image, None, fx=0.5, fy=0.5, interpolation=cv2.INTER_AREA)
        for image in (pixels, valid.view(np.uint8) * np.uint8(FULL))
    )
    return unweighted(np.asarray(colours, np.uint8), np.asarray(weights, np.uint8))


def _encode(pixels: Pixels, valid: Mask) -> bytes | None:
    if valid.all():
        image = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGR)
        return cv2.imencode(".jpg", image, (cv2.IMWRITE_JPEG_QUALITY, QUALITY))[1].tobytes()
    if not valid.any():
        return None
    image = cv2.cvtColor(pixels, cv2.COLOR_RGB2BGRA)
    image[..., 3] = valid * np.uint8(255)
    return cv2.imencode(".webp", image, (cv2.IMWRITE_WEBP_QUALITY, QUALITY))[1].tobytes()


def _decode(content: bytes) -> tuple[NDArray, Mask]:
    image = np.asarray(cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_UNCHANGED))
    valid = image[..., 3] > 0 if image.shape[2] == 4 else np.ones(image.shape[:2], bool)
    return cv2.copyTo(cv2.cvtColor(image, cv2.COLOR_BGRA2RGB), valid.view(np.uint8)), valid


def _file(pyramid: Path, address: Address) -> Path:
    return pyramid.joinpath(*map(str, address))


def _stored(pyramid: Path, address: Address) -> bytes | None:
    try:
        return _file(pyramid, address).read_bytes()
    except FileNotFoundError:
        return None


def _store(pyramid: Path, address: Address, content: bytes | None) -> None:
    if content:
        file = _file(pyramid, address)
        with staged(file.parent) as scratch:
            (scratch / file.name).write_bytes(content)
