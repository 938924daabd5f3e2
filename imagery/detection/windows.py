"""Divides the ground into the overlapping squares that a detector looks at, one at a time.

The squares are fixed to the metric CRS and not to the imagery. So a building is seen alike however
the sheets were cut, and whatever area was drawn.
"""

from dataclasses import dataclass

import numpy as np
import shapely
from affine import Affine

from core.threads import CORES
from imagery.rasters.grid import Box

type Window = tuple[int, int]
"""A column and a row."""

STRIDE_PIXELS = 32
"""A network gives the same answer when its picture moves by a multiple of this."""
MARGIN_PIXELS = 48
"""Seen for context on each side of a window's core."""
# Each takes some 300 MB while it is looked at. Further cores share these windows' work.
WINDOWS_AT_ONCE = min(CORES, 3)
BLOCK_WINDOWS = 4


@dataclass(frozen=True)
class Tiling:
    """Pixels are counted from the CRS's origin."""

    metres_per_pixel: float
    window_pixels: int

    @property
    def to_metres(self) -> Affine:
        return Affine.scale(self.metres_per_pixel, -self.metres_per_pixel)

    @property
    def margin(self) -> int:
        return min(MARGIN_PIXELS, self.window_pixels // 8)

    @property
    def step(self) -> int:
        return self.window_pixels - 2 * self.margin

    def in_pixels(self, geometry: shapely.Geometry) -> shapely.Geometry:
        return shapely.transform(geometry, lambda xy: xy / (self.to_metres.a, self.to_metres.e))

    def in_metres[G: (shapely.Geometry, np.ndarray)](self, geometry: G) -> G:
        return shapely.transform(geometry, lambda xy: xy * (self.to_metres.a, self.to_metres.e))

    def core(self, window: Window) -> Box:
        """The part of a window that no other window's core covers."""
        left, top = (index * self.step + self.margin for index in window)
        return left, top, left + self.step, top + self.step

    def view(self, window: Window, ground: shapely.Geometry) -> Box:
        """The pixels to look at: the whole window, less what lies far from `ground`."""
        start = np.multiply(window, self.step)
        seen = shapely.box(*start, *(start + self.window_pixels)).intersection(ground)
        near, far = np.reshape(seen.bounds, (2, 2)) - start
        near = near // STRIDE_PIXELS * STRIDE_PIXELS
        far = np.minimum(np.ceil(far / STRIDE_PIXELS) * STRIDE_PIXELS, self.window_pixels)
        return tuple(np.concatenate([start + near, start + far]).astype(int).tolist())

    def covering(self, ground: shapely.Geometry) -> list[Window]:
        """The windows whose cores hold some of `ground`, in pixels, ordered block by block."""
        found: set[Window] = set()
        for part in shapely.get_parts(ground):
            left, top, right, bottom = (int((at - self.margin) // self.step) for at in part.bounds)
            windows = [(x, y) for x in range(left, right + 1) for y in range(top, bottom + 1)]
            cores = shapely.box(*np.transpose([self.core(window) for window in windows]))
            shapely.prepare(part)
            found.update(windows[index] for index in np.flatnonzero(part.intersects(cores)))
        return sorted(found, key=lambda w: (w[1] // BLOCK_WINDOWS, w[0] // BLOCK_WINDOWS, w[::-1]))
