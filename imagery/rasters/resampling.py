"""Resampling lattices to a grid, once, and laying them over each other."""

import math
from collections.abc import Iterable, Sequence
from typing import NamedTuple

import cv2
import numpy as np
from numpy.typing import NDArray

from core.arrays import Floats, Integers, Mask
from imagery.rasters.antimeridian import unwrapped
from imagery.rasters.grid import Box, Grid, Pixels, overlap
from imagery.rasters.lattice import FULL, Lattice
from imagery.rasters.placement import between

# PROJ places every so many pixels, and the rest are interpolated.
MESH_PIXELS = 32
# The last step shrinks by between this and twice this, or else it interpolates cubically.
MIN_SHRINK = 1.25
KERNEL_PIXELS = 3


class Layer(NamedTuple):
    """What one lattice adds to a grid."""

    where: tuple[slice, slice]
    colours: Pixels
    """Multiplied by their valid share, so that no fill colour bleeds into the picture."""
    weights: Pixels | None
    """That share, out of FULL. None if every pixel is wholly valid."""


def mesh(grid: Grid, crs: str) -> Floats:
    """The x and y in `crs` of the grid's corners, at every MESH_PIXELS and just past its end."""
    columns, rows = (
        np.arange(0.0, side + MESH_PIXELS, MESH_PIXELS) for side in (grid.width, grid.height)
    )
    x, y = grid.transform @ tuple(np.meshgrid(columns, rows))
    nodes = np.array((x, y) if grid.crs.srs == crs else between(grid.crs.srs, crs).transform(x, y))
    nodes = np.where(np.isfinite(nodes), nodes, np.nan)
    nodes[0] = unwrapped(nodes[0], crs)
    return nodes


def resample(lattice: Lattice, grid: Grid, nodes: Floats, bands: Sequence[str]) -> Layer | None:
    """Average the source in squares, blur what is left to shrink, and interpolate.

    To shrink by s, the blur is a Gaussian of variance (s² - 1) / 8, in source pixels.
    """
    nodes = np.array(~lattice.transform @ tuple(nodes))
    if not (cells := _cells_over(nodes, lattice.box)):
        return None
    nodes = nodes[:, cells[1] : cells[3] + 1, cells[0] : cells[2] + 1]
    left, top, right, bottom = (edge * MESH_PIXELS for edge in cells)
    width, height = min(right, grid.width) - left, min(bottom, grid.height) - top

    # How many of the source's columns, and of its rows, one pixel of the grid spans.
    spans = np.hypot(np.diff(nodes, axis=1)[:, :, 1:], np.diff(nodes, axis=2)[:, 1:])
    shrink = np.round(np.nanmedian(spans, axis=(1, 2)) / MESH_PIXELS, 3)
    factor = 2 ** int(math.log2(max(shrink.min() / MIN_SHRINK, 1)))
    shrink, nodes = shrink / factor, np.nan_to_num(nodes / factor, nan=-MESH_PIXELS)
    sigmas = np.sqrt(np.maximum(shrink**2 - 1, 0) / 8)
    margin = KERNEL_PIXELS + math.ceil(3 * sigmas.max())

    places = [_interpolate(axis, width, height) for axis in nodes - nodes[:, :1, :1]]
    origin = nodes[:, 0, 0]
    ends = np.array([cv2.minMaxLoc(axis)[:2] for axis in places]).T + origin
    start = np.maximum(np.floor(ends[0]), 0).astype(int) - margin
    stop = np.minimum(np.ceil(ends[1]), np.ceil(np.divide(lattice.box[2:], factor))).astype(int)
    box = (*start.tolist(), *(stop + margin).tolist())
    if not overlap(box, box):
        return None
    colours, weights = lattice.read(box, factor, bands)
    # OpenCV counts from the centre of the first pixel.
    x, y = (
        axis + offset for axis, offset in zip(places, (origin - start - 0.5).tolist(), strict=True)
    )

    def warp(image: Pixels) -> NDArray:
        if shrink.max() < MIN_SHRINK:
            # In steps of 1/32 pixel, which is how the shipped detector was scored.
            return cv2.remap(image, *cv2.convertMaps(x, y, cv2.CV_16SC2), cv2.INTER_CUBIC)
        sigma_x, sigma_y = np.maximum(sigmas, 0.1).tolist()
        blurred = cv2.GaussianBlur(image, (0, 0), sigma_x, sigmaY=sigma_y)
        return cv2.remap(blurred, x, y, cv2.INTER_LINEAR)

    where = slice(top, top + height), slice(left, left + width)
    solid = weights.min() == FULL
    return Layer(where, np.atleast_3d(warp(colours)), None if solid else warp(weights))


def _cells_over(nodes: Floats, box: Box) -> Box | None:
    """The cells of the mesh that may see `box`."""
    corners = np.array([nodes[:, :-1, :-1], nodes[:, :-1, 1:], nodes[:, 1:, :-1], nodes[:, 1:, 1:]])
    low, high = corners.min(axis=0), corners.max(axis=0)
    reach = KERNEL_PIXELS * (1 + (high - low) / MESH_PIXELS)
    size = np.reshape(box[2:], (2, 1, 1))
    rows, columns = np.nonzero(((high + reach > 0) & (low - reach < size)).all(axis=0))
    if not len(rows):
        return None
    return int(columns.min()), int(rows.min()), int(columns.max()) + 1, int(rows.max()) + 1


def _interpolate(nodes: Floats, width: int, height: int) -> NDArray:
    """The value at the centre of each pixel, from those at the nodes of the mesh."""
    dense = cv2.resize(nodes.astype(np.float32), None, fx=MESH_PIXELS, fy=MESH_PIXELS)
    half = MESH_PIXELS // 2
    return dense[half : half + height, half : half + width]


def flatten(layers: Iterable[Layer], grid: Grid, band_count: int) -> tuple[Pixels, Mask]:
    """Let each layer fill what those before it left. A pixel is valid once half of it is filled."""
    shape = grid.height, grid.width
    colours, weights = np.zeros((*shape, band_count), np.uint8), np.zeros(shape, np.uint8)
    for where, new_colours, new_weights in layers:
        if new_weights is None:
            if new_colours.shape == colours.shape and not weights.any():
                return new_colours, np.ones(shape, bool)
            new_weights = np.full(new_colours.shape[:2], FULL, np.uint8)
        own_colours, own_weights = colours[where], weights[where]
        edge = _where((own_weights > 0) & (own_weights < FULL) & (new_weights > 0))
        added = np.minimum(FULL - own_weights[edge], new_weights[edge])
        mixed = own_colours[edge] + new_colours[edge] * (added / new_weights[edge])[:, None]
        empty = (own_weights == 0).view(np.uint8)
        cv2.copyTo(new_colours, empty, own_colours)
        cv2.copyTo(new_weights, empty, own_weights)
        own_colours[edge] = np.minimum(mixed + 0.5, 255)
        own_weights[edge] += added
        if weights.min() >= FULL:
            break
    return unweighted(colours, weights)


def unweighted(colours: Pixels, weights: Pixels) -> tuple[Pixels, Mask]:
    """Divide colours by their valid share, in place. Invalid pixels become black."""
    valid = weights >= FULL // 2
    edge = _where((weights > 0) & (weights != FULL))
    gain = valid[edge] * FULL / weights[edge]
    colours[edge] = np.minimum(colours[edge] * gain[:, None] + 0.5, 255)
    return np.atleast_3d(cv2.copyTo(colours, valid.view(np.uint8))), valid


def _where(mask: Mask) -> tuple[Integers, Integers]:
    """As np.nonzero, which takes ten times as long on a sparse picture."""
    return np.divmod(np.flatnonzero(mask), mask.shape[1])
