"""Finding the black or white fill round the imagery, and telling it from shadows and roofs.

Patches of one flat fill value are traced on a thumbnail of each sheet. They are judged across the
whole mosaic, so that a white roof does not become a collar where a sheet's edge cuts it.
"""

import math
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, product

import cv2
import numpy as np
import shapely
from numpy.typing import NDArray
from rasterio.features import shapes

from core.arrays import Geometries, Integers, Mask
from core.errors import EavesError
from core.progress import Progress
from imagery.rasters import placement
from imagery.rasters.bands import LIGHT
from imagery.rasters.decoding import decode, fill_values, is_filled
from imagery.rasters.sheet import Collar, Level, Sheet

THUMBNAIL_PIXELS = 1024
BLOCK_PIXELS = 2048
# A large sheet is searched only if this much of its edge is blank in one piece.
MIN_RUN_METRES = 5.0
SIDE_PROBES = 16
# In 8 bits, a pixel of a compressed collar is this near to black or white.
NOISE = 10
# Their mean is nearer still. An overexposed roof comes as near to white as 2.
MEAN_NOISE = {0: 4.0, 255: 1.5}
MIN_PATCH_CELLS = 8
ZONE_MARGIN_CELLS = 2
# A collar runs along the mosaic's edge for longer than a roof does, or for a good part of a side.
MIN_CONTACT_METRES = 100.0
MIN_CONTACT_SHARE = 0.25
# Roofs are seldom pitch black, or of the value that is tagged as nodata.
MIN_SUSPECT_CONTACT_METRES = 20.0
# Or it is larger than any roof.
MAX_ROOF_SQUARE_METRES = 100_000.0
# Black that is tagged as nodata needs only to be larger than the pitch-black core of a shadow.
MAX_SHADOW_SQUARE_METRES = 400.0


@dataclass(frozen=True)
class _Patch:
    sheet: Sheet
    value: float | None
    """None where a mask or nodata already hides it."""
    noisy: bool
    shape: shapely.Polygon
    """In the sheet's pixels."""
    cell_pixels: float


def with_collars(sheets: Sequence[Sheet], progress: Progress) -> list[Sheet]:
    """Add each sheet's collars. Reading its edges also shows whether its file is complete."""
    patches: list[_Patch] = []
    for number, sheet in enumerate(sheets):
        progress(number / len(sheets), "Looking for collars")
        if _may_have_collar(sheet):
            patches += _patches(sheet)
    blank = defaultdict(list)
    for patch in [p for p in patches if p.value is None] + _collars(sheets, patches):
        blank[patch.sheet.path].append(patch)
    trimmed = [
        _trim(sheet, blank[sheet.path]) if sheet.path in blank else sheet for sheet in sheets
    ]
    if all(sheet.picture is not None and sheet.picture.is_empty for sheet in trimmed):
        raise EavesError(
            f"{sheets[0].path.name} holds no imagery: all of it is black, white or masked. "
            "Check it in QGIS, and export it again."
        )
    return trimmed


def _coarse_level(sheet: Sheet) -> Level:
    enough = [level for level in sheet.levels if max(level[2:4]) >= THUMBNAIL_PIXELS]
    return enough[-1] if enough else sheet.levels[0]


def _noise(sheet: Sheet) -> int:
    return NOISE if sheet.dtype == "uint8" else 0


def _may_have_collar(sheet: Sheet) -> bool:
    """Look only along the edges of a large sheet, as most sheets of a flight have none."""
    level = _coarse_level(sheet)
    width, height = level.width, level.height
    if level != sheet.levels[0] and not (sheet.striped and level.file == sheet.path.name):
        # A file that is cut short loses the last pixels of its finest level.
        decode(sheet, sheet.levels[0], (sheet.width - 1, sheet.height - 1, *sheet.box[2:]))
    if width * height <= THUMBNAIL_PIXELS**2:
        return True
    run = min(math.ceil(MIN_RUN_METRES / sheet.metres_per_pixel / level.scale_y), width, height)
    tops = np.linspace(0, height - run, SIDE_PROBES).astype(int).tolist()
    sides = [(x, top, x + 1, top + run) for top in tops for x in (0, width - 1)]
    for box in ((0, 0, width, 1), *sides, (0, height - 1, width, height)):
        values, valid = decode(sheet, level, box)
        blanks = [is_filled(values, sheet.bands, v, _noise(sheet)) for v in fill_values(sheet)]
        if any(np.convolve(line.ravel(), np.ones(run)).max() == run for line in (~valid, *blanks)):
            return True
    return False


def _thumbnail(sheet: Sheet) -> tuple[NDArray, Mask]:
    """Evenly spaced pixels, not averages. They include the edges, where a collar is thinnest."""
    level = _coarse_level(sheet)
    step = math.ceil(max(level.width, level.height) / THUMBNAIL_PIXELS)
    if step == 1:
        return decode(sheet, level, (0, 0, level.width, level.height))
    columns, rows = (
        np.linspace(0, side - 1, math.ceil(side / step)).round().astype(int)
        for side in (level.width, level.height)
    )
    values = np.empty((len(rows), len(columns), len(sheet.bands)), sheet.dtype)
    valid = np.empty(values.shape[:2], bool)
    width = level.width if sheet.striped else BLOCK_PIXELS
    for down, across in product(_runs(rows, BLOCK_PIXELS**2 // width), _runs(columns, width)):
        y, x = rows[down], columns[across]
        block = decode(sheet, level, (int(x[0]), int(y[0]), int(x[-1]) + 1, int(y[-1]) + 1))
        for whole, part in zip((values, valid), block, strict=True):
            whole[down, across] = part[y - y[0]].take(x - x[0], axis=1)
    return values, valid


def _runs(places: Integers, length: int) -> list[slice]:
    """Split sorted places wherever they pass a multiple of `length`."""
    starts = np.flatnonzero(np.diff(places // length, prepend=-1)).tolist()
    return [slice(*ends) for ends in pairwise([*starts, len(places)])]


def _patches(sheet: Sheet) -> Iterator[_Patch]:
    values, valid = _thumbnail(sheet)
    cell = np.divide((sheet.width, sheet.height), valid.shape[::-1])

    def traced(mask: Mask, value: float | None, noisy: bool) -> Iterator[_Patch]:
        for geometry, _ in shapes(mask.view(np.uint8), mask) if mask.any() else ():
            shape = shapely.transform(shapely.geometry.shape(geometry), lambda xy: xy * cell)
            yield _Patch(sheet, value, noisy, shape, cell.max())

    yield from traced(_at_edge(~valid), None, False)
    light = [role in LIGHT for role in sheet.bands]
    for fill in fill_values(sheet):
        tagged = fill == sheet.nodata
        exact = _at_edge(is_filled(values, sheet.bands, fill) & valid, anywhere=tagged)
        near = _at_edge(is_filled(values, sheet.bands, fill, _noise(sheet)) & valid)
        noisy = bool(_noise(sheet) and (sheet.lossy or exact.sum() < near.sum() / 2))
        if noisy and near.any():
            # Dark water or a white hall may come near the fill value, but is not that flat.
            error = np.abs(values[near][:, light] - np.float32(fill)).mean(axis=1)
            labels = cv2.connectedComponents(near.view(np.uint8), connectivity=4)[1][near].astype(
                int
            )
            near[near] = (np.bincount(labels, error - MEAN_NOISE[int(fill)]) <= 0)[labels]
        yield from traced(near | exact if noisy else exact, fill, noisy)


def _at_edge(mask: Mask, anywhere: bool = False) -> Mask:
    """The parts of `mask` that touch the edge, or any parts, if they are more than specks."""
    if not (mask.any() if anywhere else mask[[0, -1]].any() or mask[:, [0, -1]].any()):
        return np.zeros_like(mask)
    _, labels, sizes, _ = cv2.connectedComponentsWithStats(mask.view(np.uint8), connectivity=4)
    kept = np.full(len(sizes), anywhere)
    kept[labels[[0, -1]]] = kept[labels[:, [0, -1]]] = True
    kept &= sizes[:, cv2.CC_STAT_AREA] >= MIN_PATCH_CELLS
    kept[0] = False
    return kept[labels]


def _collars(sheets: Sequence[Sheet], patches: list[_Patch]) -> list[_Patch]:
    if all(patch.value is None for patch in patches):
        return []
    crs = placement.utm_zone(*placement.centre(sheets)).srs
    frames = placement.outlines(sheets, [shapely.box(*sheet.box) for sheet in sheets], crs)
    placed = shapely.make_valid(
        placement.outlines([p.sheet for p in patches], [p.shape for p in patches], crs)
    )
    slack = max(sheet.metres_per_pixel for sheet in sheets) / 2
    ground = shapely.union_all(shapely.buffer(frames, slack / 2, join_style="mitre"))
    west, south, east, north = ground.bounds
    side = min(east - west, north - south)

    is_collar = _shown_elsewhere(sheets, frames, patches, placed)
    for value in {patch.value for patch in patches} - {None}:
        members = np.flatnonzero([patch.value == value for patch in patches])
        grown = shapely.buffer(placed[members], slack, join_style="mitre")
        wholes = shapely.get_parts(shapely.union_all(grown))
        black, tagged = value == 0, any(patches[n].sheet.nodata == value for n in members)
        area = MAX_SHADOW_SQUARE_METRES if black and tagged else MAX_ROOF_SQUARE_METRES
        contact = MIN_SUSPECT_CONTACT_METRES if black or tagged else MIN_CONTACT_METRES
        large = shapely.area(wholes) > area
        shared = shapely.length(shapely.intersection(wholes, ground.boundary))
        along = shared >= min(contact, MIN_CONTACT_SHARE * side)
        inside = shapely.STRtree(shapely.point_on_surface(placed[members]))
        is_collar[members[inside.query(wholes[large | along], "intersects")[1]]] = True
    return [p for p, keep in zip(patches, is_collar, strict=True) if keep and p.value is not None]


def _shown_elsewhere(
    sheets: Sequence[Sheet], frames: Geometries, patches: list[_Patch], placed: Geometries
) -> Mask:
    """Whether most of each patch lies where another sheet has a picture."""
    holes = defaultdict(list)
    for patch, shape in zip(patches, placed, strict=True):
        holes[patch.sheet.path].append(shape)
    pictures = frames.copy()
    for number, sheet in enumerate(sheets):
        if sheet.path in holes:
            pictures[number] = frames[number].difference(shapely.union_all(holes[sheet.path]))
    patch, other = shapely.STRtree(pictures).query(placed)
    shared = shapely.area(shapely.intersection(placed[patch], pictures[other]))
    return np.bincount(patch, shared, len(placed)) > shapely.area(placed) / 2


def _trim(sheet: Sheet, patches: list[_Patch]) -> Sheet:
    cell = patches[0].cell_pixels

    def generous(shape: shapely.Geometry) -> shapely.Geometry:
        grown = shape.simplify(cell).buffer((ZONE_MARGIN_CELLS + 1) * cell, join_style="bevel")
        return shapely.make_valid(shapely.transform(grown, np.round), method="structure")

    kinds = defaultdict(list)
    for patch in patches:
        if patch.value is not None:
            kinds[patch.value, patch.noisy].append(patch.shape)
    collars = [Collar(*kind, generous(shapely.union_all(parts))) for kind, parts in kinds.items()]
    frame = shapely.box(*sheet.box)
    rest = frame.difference(shapely.union_all([patch.shape for patch in patches]))
    # Rounding leaves slivers between a patch and the frame.
    picture = generous(rest.buffer(-cell / 10)).intersection(frame)
    return replace(sheet, collars=tuple(collars), picture=picture)
