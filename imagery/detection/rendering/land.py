"""What is no building but is easily taken for one: fields, paving, cars, pools and trees."""

import numpy as np

from core.arrays import Floats
from imagery.detection.examples import GROUND
from imagery.detection.rendering.canvas import Box, Canvas

GRASS = ((92, 120, 70), (120, 145, 85), (74, 100, 66), (128, 128, 92), (140, 165, 120),
         (110, 104, 84), (150, 140, 110))  # fmt: skip
SOIL = ((160, 135, 105), (120, 100, 84), (195, 180, 150), (96, 84, 72), (170, 165, 155))
PAVING = ((75, 75, 78), (105, 105, 106), (135, 134, 132), (165, 163, 158), (195, 192, 184),
          (215, 208, 194), (150, 135, 122))  # fmt: skip
PAINT = ((240, 240, 240), (235, 235, 238), (170, 172, 178), (40, 40, 44), (90, 92, 98),
         (160, 40, 40), (50, 70, 130))  # fmt: skip
WATER = ((90, 190, 210), (70, 150, 200), (150, 215, 220), (50, 80, 84))
LAKES = ((50, 70, 70), (70, 100, 96), (40, 52, 70), (112, 116, 92), (96, 128, 140))
COURTS = ((70, 125, 90), (175, 95, 70), (70, 105, 150), (110, 110, 110))
LEAVES = ((58, 88, 48), (76, 108, 56), (48, 70, 52), (98, 120, 66), (66, 84, 70), (104, 100, 62))
TWIGS = ((120, 105, 92), (135, 128, 120), (104, 84, 68))


def grow_grass(canvas: Canvas) -> None:
    worn = np.clip(canvas.noise(canvas.between(8, 40)) + canvas.between(-1.8, 0.4), 0, 1)[..., None]
    colours = (1 - worn) * canvas.shade_of(GRASS) + worn * canvas.shade_of(GRASS + SOIL)
    blotches = sum(
        canvas.between(0, 0.07) * n for n in (canvas.grain, canvas.clumps, canvas.stains)
    )
    canvas.colours[:] = colours * np.expand_dims(1 + blotches, -1)


def till(canvas: Canvas, box: Box) -> None:
    """A field, a lawn or a garden bed, with the stripes that machines leave."""
    patch = canvas.patch(box)
    stripes = 1 + canvas.between(0, 0.3) ** 2 * np.sin(patch.v * canvas.between(1, 8))
    where = patch.inside & ~canvas.taken[patch.pixels]
    colour = canvas.shade_of(GRASS + GRASS + SOIL)
    canvas.paint(patch, where, colour, canvas.between(0.01, 0.08), stripes)


def open_land(canvas: Canvas) -> None:
    """Water, or a bare or mown patch, with a ragged edge. Some have bales or boats on them."""
    patch = canvas.patch(canvas.anywhere(2 * canvas.metres, 2 * canvas.metres))
    shore = canvas.noise(canvas.between(15, 120))[patch.pixels]
    where = shore + 0.04 * canvas.clumps[patch.pixels] > canvas.between(-0.3, 1.5)
    colour = canvas.shade_of(LAKES if canvas.chance(0.35) else SOIL + GRASS + PAVING[3:])
    canvas.paint(patch, where, colour, canvas.between(0, 0.25) ** 2)
    canvas.taken[patch.pixels] |= where & canvas.chance(0.5)
    for _ in range(canvas.rng.integers(150) * canvas.chance(0.35)):
        canvas.lay(canvas.anywhere(1.5, 1.3), canvas.shade_of(SOIL + PAINT), height=1.2)


def gravel(canvas: Canvas, box: Box) -> None:
    """A worn yard, which fades into what is around it."""
    patch = canvas.patch(box.grown(2))
    at = patch.pixels
    middle = 1 - (2 * patch.u / box.length) ** 4 - (2 * patch.v / box.depth) ** 4
    share = np.clip(canvas.between(1, 4) * (middle + 0.4 * canvas.stains[at]), 0, 1)
    share = (share * (canvas.heights[at] == 0) * (canvas.labels[at] == GROUND))[..., None]
    colours = canvas.shade_of(PAVING[2:] + SOIL) * (1 + 0.04 * canvas.clumps[at][..., None])
    canvas.colours[at] += share * (colours - canvas.colours[at])


def lay_railway(canvas: Canvas) -> None:
    line = canvas.anywhere(3 * canvas.metres, canvas.between(5, 30))
    canvas.lay(line, canvas.shade_of(SOIL + PAVING), 0.07)
    sleepers, rails = canvas.shade_of(SOIL), canvas.shade_of(PAVING[:2])
    for v in np.arange(2.5 - line.depth / 2, line.depth / 2 - 2, 4.5).tolist():
        canvas.lay(line.part(0, v, line.length, 2.6), sleepers, 0.1)
        for rail in (v - 0.7, v + 0.7):
            canvas.lay(line.part(0, rail, line.length, 0.25), rails)


def park_lorry(canvas: Canvas, spot: Box) -> None:
    length = canvas.between(6, 14)
    canvas.lay(spot.part(0, 0, length, 2.5), canvas.shade_of(PAINT[:3] + PAINT), height=3)
    canvas.lay(spot.part(length / 2 + 1.3, 0, 2, 2.2), canvas.shade_of(PAINT), height=2.3)


def park_car(canvas: Canvas, spot: Box) -> None:
    colour = canvas.shade_of(PAINT)
    canvas.lay(spot.part(0, 0, canvas.between(4, 5.4), 1.8), colour, height=1)
    canvas.lay(spot.part(-0.2, 0, 2.8, 1.5), canvas.shade_of(((45, 50, 58),)), height=1.2)
    canvas.lay(spot.part(-0.3, 0, 1.6, 1.5), colour, height=1.4)


def car_park(canvas: Canvas, box: Box) -> None:
    canvas.lay(box, canvas.shade_of(PAVING), canvas.between(0.01, 0.08))
    full, marked, lines = canvas.between(0, 0.9) ** 2, canvas.chance(0.6), canvas.shade_of(PAVING)
    if canvas.chance(0.2):
        for u in np.arange(2 - box.length / 2, box.length / 2 - 2, 3.6).tolist():
            if canvas.chance(0.5):
                park_lorry(canvas, box.part(u, canvas.between(-1, 1), 0, 0, np.pi / 2))
        return
    for v in np.arange(3 - box.depth / 2, box.depth / 2 - 2, canvas.between(6, 12)).tolist():
        for u in np.arange(2 - box.length / 2, box.length / 2 - 2, 2.7).tolist():
            if marked:
                canvas.lay(box.part(u + 1.35, v, 0.2, 5), lines)
            if canvas.chance(full):
                park_car(canvas, box.part(u, v, 0, 0, np.pi / 2))


def yard_feature(canvas: Canvas, spot: Box) -> None:
    """A pool, a patio, a games court, a trailer or a bed, if there is room for it."""
    kind = canvas.rng.random()
    box = spot.part(0, 0, canvas.between(4, 11), canvas.between(3, 6))
    if kind < 0.05:
        box = spot.part(0, 0, canvas.between(20, 34), canvas.between(11, 17))
    if not canvas.is_free(box):
        return
    if kind < 0.05:
        canvas.lay(box, canvas.shade_of(COURTS))
        canvas.lay(box.grown(-2), canvas.shade_of(PAINT[:2]))
        canvas.lay(box.grown(-2.2), canvas.shade_of(COURTS))
    elif kind < 0.25:
        canvas.lay(box.grown(canvas.between(0.3, 2)), canvas.shade_of(PAVING[3:]))
        canvas.lay(box, canvas.shade_of(WATER))
    elif kind < 0.55:
        canvas.lay(box, canvas.shade_of(PAVING + SOIL), canvas.between(0.02, 0.1))
    else:
        till(canvas, box)


def fence(canvas: Canvas, line: Box) -> None:
    if canvas.chance(0.5):
        width, colour, wear = 0.25, canvas.shade_of(PAVING + SOIL), 0.05
    else:
        width, colour, wear = canvas.between(0.8, 2), canvas.shade_of(LEAVES), 0.2
    canvas.lay(line.part(0, 0, line.length, width), colour, wear, canvas.between(0.8, 2))


def plant_trees(canvas: Canvas, count: int) -> None:
    """Scatter trees, thicker in some parts than in others. Their crowns may hide a roof's edge."""
    woods = canvas.noise(60)
    bare_share = canvas.between(0.4, 1) if canvas.chance(0.35) else 0
    leaves, twigs = canvas.shade_of(LEAVES), canvas.shade_of(TWIGS)
    largest_m, thinning = canvas.between(7, 17), canvas.between(-2, 0.5)
    for _ in range(count):
        width = canvas.between(1.5, largest_m)
        box = canvas.anywhere(1.2 * width, 1.2 * width)
        foot = int(box.y / canvas.metres * canvas.side), int(box.x / canvas.metres * canvas.side)
        if canvas.taken[foot] or woods[foot] + canvas.between(-1, 1) < thinning:
            continue
        bare = canvas.chance(bare_share)
        colour = twigs if bare else 0.6 * leaves + 0.4 * canvas.shade_of(LEAVES)
        _plant(canvas, box, width, colour, bare)


def _plant(canvas: Canvas, box: Box, width: float, colour: Floats, bare: bool) -> None:
    patch = canvas.patch(box)
    at = patch.pixels
    clumps, grain = canvas.clumps[at], canvas.grain[at]
    dome = 1 - (patch.u**2 + patch.v**2) / (width / 2) ** 2 + 0.22 * clumps + 0.1 * grain
    heights = width * (canvas.between(0.3, 0.8) + 0.25 * dome)
    crown = (dome > 0) & (heights > canvas.heights[at])
    if bare:
        crown &= abs(clumps + 0.4 * grain) < 0.4 * dome
    # A building that is mostly hidden would be a label for a tree.
    if (canvas.labels[at][crown] != GROUND).sum() < 220:
        canvas.paint(patch, crown, colour, 0.1)
        canvas.heights[at][crown] = heights[crown]
