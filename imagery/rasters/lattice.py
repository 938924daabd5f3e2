"""Sheets whose pixels line up, read as the one image that they were cut from."""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import cv2
import numpy as np
import shapely
from affine import Affine
from numpy.typing import NDArray

from core.arrays import Integers, Mask
from imagery.rasters.bands import compose
from imagery.rasters.decoding import decode
from imagery.rasters.grid import Box, Pixels, overlap, shape_of, shifted, within
from imagery.rasters.sheet import Sheet
from imagery.rasters.stretch import stretched

MAX_MISALIGNMENT_PIXELS = 0.05
# An overview of an odd-sized sheet is not exactly half as large.
SCALE_SLACK = 1.05
STRIP_PIXELS = 4_000_000
# The weight of a wholly valid pixel. It leaves room in a byte for cubic interpolation's overshoot.
FULL = 128


@dataclass(frozen=True, eq=False)
class Lattice:
    crs: str
    transform: Affine
    """Starts at the corner of all its sheets, so that it does not depend on how they were cut."""
    sheets: tuple[Sheet, ...]
    boxes: Integers
    """Where each sheet lies, in the lattice's pixels."""

    @cached_property
    def box(self) -> Box:
        return 0, 0, int(self.boxes[:, 2].max()), int(self.boxes[:, 3].max())

    @property
    def outline(self) -> shapely.Polygon:
        """Round all its sheets, in its CRS."""
        _, _, width, height = self.box
        corners = (0, 0), (width, 0), (width, height), (0, height)
        return shapely.Polygon([self.transform @ corner for corner in corners])

    @cached_property
    def _index(self) -> shapely.STRtree:
        return shapely.STRtree(shapely.box(*self.boxes.T))

    def sheets_in(self, box: Box) -> Iterator[tuple[Sheet, Box]]:
        for number in np.sort(self._index.query(shapely.box(*box))):
            if overlap(box, place := tuple(self.boxes[number].tolist())):
                yield self.sheets[number], place

    def read(self, box: Box, factor: int, bands: Sequence[str]) -> tuple[Pixels, Pixels]:
        """Average squares of `factor` pixels, a power of two. `box` counts in such squares.

        Returns colours that are multiplied by their valid share, and that share, out of FULL.
        """
        sheets = list(self.sheets_in(_times(box, factor)))
        step = min((_coarsest_step(sheet, factor) for sheet, _ in sheets), default=factor)
        rest = factor // step
        if rest == 1:
            return _paste(sheets, box, step, bands)
        height, width = shape_of(box)
        colours = np.empty((height, width, len(bands)), np.uint8)
        weights = np.empty((height, width), np.uint8)
        rows = max(STRIP_PIXELS // (width * rest**2), 1)
        for top in range(box[1], box[3], rows):
            strip = box[0], top, box[2], min(top + rows, box[3])
            pasted = _paste(sheets, _times(strip, rest), step, bands)
            for whole, part in zip((colours, weights), pasted, strict=True):
                target = whole[within(strip, box)]
                cv2.resize(part, shape_of(strip)[::-1], target, interpolation=cv2.INTER_AREA)
        return colours, weights


def find_lattices(sheets: Sequence[Sheet]) -> list[Lattice]:
    """Group the sheets. Where they overlap, an earlier lattice or sheet lies on top."""
    by_crs = defaultdict(list)
    for sheet in sheets:
        by_crs[sheet.crs].append(sheet)
    lattices = [lattice for group in by_crs.values() for lattice in _aligned(group)]
    return sorted(lattices, key=lambda lattice: round(lattice.sheets[0].metres_per_pixel, 2))


def _aligned(sheets: list[Sheet]) -> Iterator[Lattice]:
    steps = np.array([[(0, 0), (sheet.width, 0), (0, sheet.height)] for sheet in sheets])
    a, b, c, d, e, f = np.array([sheet.transform[:6] for sheet in sheets]).T[..., None]
    x, y = a * steps[..., 0] + b * steps[..., 1] + c, d * steps[..., 0] + e * steps[..., 1] + f
    left = np.arange(len(sheets))
    while len(left):
        first = sheets[left[0]]
        corners = np.stack(~first.transform @ (x[left], y[left]), axis=-1)
        origins = np.round(corners[:, :1])
        fits = np.abs(corners - origins - steps[left]).max(axis=(1, 2)) < MAX_MISALIGNMENT_PIXELS
        fits[0] = True
        members, origins = left[fits], origins[fits, 0].astype(np.int64)
        start = origins.min(axis=0)
        yield Lattice(
            first.crs,
            first.transform @ Affine.translation(*start.tolist()),
            tuple(sheets[member] for member in members),
            np.hstack([origins - start, origins - start + steps[members].max(axis=1)]),
        )
        left = left[~fits]


def _times(box: Box, factor: int) -> Box:
    return box[0] * factor, box[1] * factor, box[2] * factor, box[3] * factor


def _coarsest_step(sheet: Sheet, factor: int) -> int:
    """The largest power of two, up to `factor`, that one of the sheet's overviews can serve."""
    steps = (2 ** math.ceil(math.log2(level.scale_x / SCALE_SLACK)) for level in sheet.levels)
    return max(step for step in steps if step <= factor)


def _paste(
    sheets: list[tuple[Sheet, Box]], box: Box, step: int, bands: Sequence[str]
) -> tuple[Pixels, Pixels]:
    colours = np.zeros((*shape_of(box), len(bands)), np.uint8)
    covered = np.zeros(shape_of(box), bool)
    for sheet, place in sheets:
        left, top, right, bottom = ((edge + step // 2) // step for edge in place)
        if not (part := overlap(box, (left, top, right, bottom))):
            continue
        there = within(part, box)
        if covered[there].all():
            continue
        window = shifted(_times(part, step), -place[0], -place[1])
        pixels, valid = _read_sheet(sheet, window, step, bands)
        if part == box and valid.all() and not covered.any():
            return pixels, np.full(valid.shape, FULL, np.uint8)
        cv2.copyTo(pixels, (valid > covered[there]).view(np.uint8), colours[there])
        covered[there] |= valid
    return colours, covered.view(np.uint8) * np.uint8(FULL)


def _read_sheet(sheet: Sheet, box: Box, step: int, bands: Sequence[str]) -> tuple[Pixels, Mask]:
    """One pixel for each square of `step` in `box`, which is in the sheet's own pixels."""
    level = [level for level in sheet.levels if level.scale_x <= step * SCALE_SLACK][-1]
    left, top, right, bottom = np.divide(box, (level.scale_x, level.scale_y) * 2).tolist()
    source = (
        min(max(math.floor(left), 0), level.width - 1),
        min(max(math.floor(top), 0), level.height - 1),
        min(math.ceil(right), level.width),
        min(math.ceil(bottom), level.height),
    )
    values, valid = decode(sheet, level, source)
    pixels = compose(sheet.path.name, stretched(values, sheet.stretch), sheet.bands, bands)
    if _times(source, step) == box and level.scale_x == level.scale_y == step:
        return pixels, valid
    # The overview's pixels straddle those of the lattice.
    across, down = step / level.scale_x, step / level.scale_y
    x, y = left - source[0] + (across - 1) / 2, top - source[1] + (down - 1) / 2
    size = (box[2] - box[0]) // step, (box[3] - box[1]) // step

    def fitted(image: Pixels) -> NDArray:
        matrix = np.array([[across, 0, x], [0, down, y]])
        flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE)

    return np.atleast_3d(fitted(pixels)), fitted(valid.view(np.uint8) * np.uint8(FULL)) == FULL
