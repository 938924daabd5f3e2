"""Buildings: wings under pitched or flat roofs, and the things that stand on them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from core.arrays import Floats
from imagery.detection.rendering.canvas import Box, Canvas, Colour

SHINGLES = ((70, 70, 74), (95, 95, 98), (125, 124, 122), (150, 150, 152), (105, 110, 122),
            (120, 108, 96), (150, 135, 118), (92, 76, 68), (52, 54, 60))  # fmt: skip
TILES = ((170, 100, 78), (140, 84, 70), (196, 140, 110), (112, 84, 80), (190, 112, 80),
         (135, 112, 108), (86, 84, 88))  # fmt: skip
SHEETS = ((225, 226, 228), (190, 194, 198), (160, 168, 176), (245, 245, 242), (84, 122, 108),
          (96, 124, 160), (150, 70, 62), (140, 110, 92), (70, 76, 86))  # fmt: skip
MEMBRANES = ((60, 60, 62), (100, 100, 100), (140, 138, 134), (175, 172, 165), (205, 205, 205),
             (238, 238, 236), (160, 148, 132), (120, 96, 88))  # fmt: skip
COVERINGS = (SHINGLES, SHINGLES, TILES, SHEETS)
SOLAR_PANELS = ((40, 50, 78), (36, 38, 46), (80, 96, 130))


@dataclass(frozen=True)
class Roof:
    form: Literal["gable", "hip", "flat"]
    eaves_m: float
    slope: float
    colour: Floats


def any_roof(
    canvas: Canvas, eaves_m: float, covering: tuple[Colour, ...], flat_share: float
) -> Roof:
    if canvas.chance(flat_share):
        return Roof("flat", eaves_m, 0, canvas.shade_of(MEMBRANES))
    if canvas.chance(0.3):
        covering = COVERINGS[canvas.rng.integers(len(COVERINGS))]
    slope = canvas.between(0.2, 1.1)
    return Roof("hip" if canvas.chance(0.4) else "gable", eaves_m, slope, canvas.shade_of(covering))


def build(canvas: Canvas, body: Box, roof: Roof, wings: int = 0) -> None:
    """Raise one building: its body, and wings that stick out of it where there is room."""
    boxes = [_wing(canvas, body) for _ in range(wings)]
    boxes += [_wing(canvas, box) for box in boxes if canvas.chance(0.25)]
    boxes = [box for box in boxes if not _touches_a_building(canvas, box)]
    canvas.buildings += 1
    _cover(canvas, body, roof)
    for box in boxes:
        annexe = any_roof(canvas, roof.eaves_m * canvas.between(0.6, 1), SHEETS, 0.5)
        _cover(canvas, box, annexe if canvas.chance(0.33) else roof)
    if body.depth > 9 and canvas.chance(0.5):  # an upper storey, or a roof within a roof
        length, depth = (side * canvas.between(0.3, 0.9) for side in (body.length, body.depth))
        u, v = (canvas.between(-0.5, 0.5) * s for s in (body.length - length, body.depth - depth))
        upper = any_roof(canvas, roof.eaves_m + canvas.between(0.5, 4), SHINGLES, 0.7)
        _cover(canvas, body.part(u, v, length, depth), upper)
    for box in (body, *boxes):
        _furnish(canvas, box, roof)


def _wing(canvas: Canvas, body: Box) -> Box:
    width = min(body.depth, body.length) * canvas.between(0.45, 1)
    out = canvas.between(1, max(2, 0.8 * body.depth))
    side = canvas.either_side()
    if canvas.chance(0.3):
        v = (body.depth - width) / 2 * canvas.between(-1.6, 1.6)
        return body.part(side * (body.length + out - 2) / 2, v, out + 2, width)
    u = (body.length - width) / 2 * float(np.clip(canvas.between(-2, 2), -1, 1))
    length = body.depth / 2 + out
    return body.part(u, side * length / 2, length, width, np.pi / 2)


def _touches_a_building(canvas: Canvas, box: Box) -> bool:
    patch = canvas.patch(box.grown(0.8))
    return bool(canvas.labels[patch.pixels][patch.inside].any())


def _cover(canvas: Canvas, box: Box, roof: Roof) -> None:
    patch = canvas.patch(box)
    from_ends, from_sides = box.length / 2 - abs(patch.u), box.depth / 2 - abs(patch.v)
    from_edge = np.minimum(from_ends, from_sides)
    ribs = canvas.between(0, 0.05) * np.sin(patch.u * canvas.between(2, 9))
    if roof.form == "flat":
        parapet = from_edge < canvas.between(0, 0.6)
        rise = parapet * canvas.between(0.1, 0.9)
        pattern = 1 + parapet * canvas.between(-0.3, 0.5) + ribs * canvas.chance(0.3)
    else:
        slope = min(roof.slope, 10 / box.depth)
        rise = slope * (from_edge if roof.form == "hip" else from_sides)
        ridge = (abs(patch.v) < 0.2) & (rise > 0.45 * slope * box.depth)
        gutter = from_edge < 0.25
        pattern = 1 + ribs + ridge * canvas.between(-0.1, 0.25) + gutter * canvas.between(-0.1, 0.2)
    heights = roof.eaves_m + rise
    on_top = patch.inside & (heights > canvas.heights[patch.pixels])
    canvas.paint(patch, on_top, roof.colour, canvas.between(0.1, 0.38) ** 2, pattern)
    canvas.heights[patch.pixels][on_top] = heights[on_top]
    canvas.labels[patch.pixels][on_top] = canvas.buildings
    canvas.taken[patch.pixels] |= patch.inside


def _furnish(canvas: Canvas, box: Box, roof: Roof) -> None:
    """Add chimneys, dormers, skylights, air conditioners, repairs and solar panels."""
    count = canvas.rng.poisson(canvas.between(0, 1) * (box.length * box.depth) ** 0.6 / 5)
    for _ in range(count):
        kind = canvas.rng.random()
        colour: tuple[Colour, ...] | None
        if kind < 0.7:
            largest, height, colour = 2.5 if roof.form == "flat" else 1.3, 1.2, MEMBRANES
        elif kind < 0.94:
            largest, height, colour = box.depth / 2, 1.5, None
        else:
            largest, height, colour = box.depth / 2, 0, SOLAR_PANELS
        u, v = canvas.between(-0.42, 0.42) * box.length, canvas.between(-0.38, 0.38) * box.depth
        size = canvas.between(0.5, largest), canvas.between(0.5, largest)
        patch = canvas.patch(box.part(u, v, *size))
        where = patch.inside & (canvas.labels[patch.pixels] == canvas.buildings)
        shade = canvas.shade_of(colour) if colour else roof.colour * canvas.between(0.8, 1.2)
        canvas.paint(patch, where, shade, 0.03)
        canvas.heights[patch.pixels][where] += canvas.between(0, height)
