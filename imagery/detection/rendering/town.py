"""Lays out streets and plots, from farmland to city blocks."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from imagery.detection.examples import GROUND, Example
from imagery.detection.rendering import land
from imagery.detection.rendering.canvas import METRES_PER_PIXEL, Box, Canvas, Colour
from imagery.detection.rendering.light import photograph
from imagery.detection.rendering.roofs import COVERINGS, any_roof, build

PLACE = "rendered"
STREET_STEP_M = 4

type Range = tuple[float, float]


@dataclass(frozen=True)
class District:
    """How a kind of district is built. Lengths are in metres."""

    frontage: Range
    depth: Range
    eaves: Range
    gap: Range
    """Between neighbours. Below zero, they share a wall."""
    setback: Range
    flat_share: float
    wings: int
    street_spacing: Range
    trees_per_hectare: int
    paved_share: float = 0


SUBURB = District((9, 22), (7, 13), (2.7, 6), (3, 14), (4, 14), 0.08, 4, (65, 100), 220)
FARMS = District((8, 26), (6, 14), (2.7, 7), (6, 60), (5, 35), 0.04, 3, (110, 200), 220)
ROWS = District((6, 10), (11, 22), (4, 10), (0.8, 4), (2, 7), 0.4, 1, (70, 90), 110, 0.3)
TERRACES = District((5, 9), (8, 12), (5, 9), (-6, 1.5), (1, 6), 0.15, 1, (50, 75), 90, 0.3)
CITY = District((14, 48), (10, 22), (7, 20), (-2, 14), (0, 8), 0.5, 5, (60, 95), 70, 0.6)
WORKS = District((20, 90), (14, 60), (4, 10), (6, 30), (5, 25), 0.65, 2, (100, 170), 50, 0.7)
COUNTRY = replace(FARMS, gap=(30, 300), street_spacing=(200, 400), trees_per_hectare=100)
SHARES = {SUBURB: 30, FARMS: 13, COUNTRY: 11, ROWS: 15, TERRACES: 6, CITY: 14, WORKS: 11}


def any_district(rng: np.random.Generator) -> District:
    return list(SHARES)[rng.choice(len(SHARES), p=np.divide(list(SHARES.values()), 100))]


def render(
    rng: np.random.Generator, side: int, district: District, ground: Example | None = None
) -> Example:
    """Draw a town `side` pixels across, on invented ground or into a real picture."""
    canvas = Canvas(rng, side)
    covering = COVERINGS[rng.integers(len(COVERINGS))]
    if ground:
        canvas.colours[:] = ground.pixels / 255
        canvas.labels[:] = ground.labels
        canvas.buildings = int(ground.labels.max(initial=GROUND))
        built = (ground.labels != GROUND).astype(np.uint8)
        canvas.taken[:] = cv2.dilate(built, np.ones((9, 9), np.uint8))
    else:
        _prepare_ground(canvas, district)

    streets = _streets(canvas, district)
    _pave(canvas, streets)
    for street in streets:
        for side_of_street in (0, np.pi):
            _line_with_plots(canvas, street, side_of_street, district, covering)
    hectares = canvas.metres**2 / 10_000
    for _ in range(rng.poisson(1 + 4 * hectares * district.paved_share)):
        lot = canvas.anywhere(canvas.between(12, 50), canvas.between(8, 30))
        if canvas.is_free(lot.grown(-3)):
            land.car_park(canvas, lot)
    trees = district.trees_per_hectare * hectares * canvas.between(0.05, 0.4 if ground else 1.5)
    land.plant_trees(canvas, int(trees))
    return Example(*photograph(canvas), METRES_PER_PIXEL, PLACE)


def _prepare_ground(canvas: Canvas, district: District) -> None:
    land.grow_grass(canvas)
    for _ in range(canvas.rng.integers(7)):
        land.till(canvas, canvas.anywhere(canvas.between(20, 150), canvas.between(10, 60)))
    for _ in range(canvas.rng.poisson(1.2 if district in (FARMS, COUNTRY) else 0.15)):
        land.open_land(canvas)
    if canvas.chance(0.2 * district.paved_share + 0.03):
        land.lay_railway(canvas)
    for _ in range(canvas.rng.poisson(6 * district.paved_share)):
        patch = canvas.patch(canvas.anywhere(canvas.between(20, 120), canvas.between(20, 80)))
        canvas.paint(patch, patch.inside, canvas.shade_of(land.PAVING), canvas.between(0.02, 0.08))


def _streets(canvas: Canvas, district: District) -> list[list[Box]]:
    """Streets side by side and one across them, each a chain of short boxes."""
    spacing = canvas.between(*district.street_spacing)
    centre = replace(canvas.anywhere(0, 0), x=canvas.metres / 2, y=canvas.metres / 2)
    reach = 0.7 * canvas.metres
    offsets = np.arange(canvas.between(0, spacing) - reach, reach, spacing).tolist()
    starts = [centre.part(-reach, offset, 0, 0) for offset in offsets]
    starts.append(centre.part(canvas.between(-reach, reach), -reach, 0, 0, np.pi / 2))
    bend = canvas.between(-0.03, 0.03) * canvas.chance(0.5)
    streets = []
    for start in starts:
        width = canvas.between(3.5, 9) + 10 * canvas.chance(0.1)
        street = [start.part(0, 0, STREET_STEP_M + 0.6, width)]
        while len(street) * STREET_STEP_M < 2 * reach:
            street.append(street[-1].part(STREET_STEP_M, 0, STREET_STEP_M + 0.6, width, bend))
        streets.append(street)
    return streets


def _pave(canvas: Canvas, streets: list[list[Box]]) -> None:
    pavement, verge_m = canvas.shade_of(land.PAVING), canvas.between(0.5, 3) * canvas.chance(0.6)
    for street in streets:
        for box in street:
            canvas.lay(box.grown(verge_m), pavement)
    for street in streets:
        surface, marked = canvas.shade_of(land.PAVING), canvas.chance(0.3)
        traffic = canvas.between(0, 0.8) ** 3
        for box in street:
            canvas.lay(box, surface)
        for box in street:
            if marked:
                canvas.lay(box.part(0, 0, 2.5, 0.2), canvas.shade_of(land.PAINT[:2]))
            if canvas.chance(0.01):
                land.park_lorry(canvas, box.part(0, canvas.between(-0.4, 0.4) * box.depth, 0, 0))
            elif canvas.chance(traffic):
                land.park_car(canvas, box.part(0, canvas.either_side() * (box.depth / 2 - 1), 0, 0))


def _line_with_plots(
    canvas: Canvas, street: list[Box], turn: float, district: District, covering: tuple[Colour, ...]
) -> None:
    along, setback, depth, gap = 0.0, 0.0, 0.0, 1.0
    while True:
        frontage = canvas.between(*district.frontage)
        step, rest = divmod(along + frontage / 2, STREET_STEP_M)
        if step >= len(street):
            return
        if gap:
            setback, depth = canvas.between(*district.setback), canvas.between(*district.depth)
        gap = max(canvas.between(*district.gap), 0)
        along += frontage + gap
        kerb = street[int(step)].part(rest, 0, 0, 0, turn)
        skew = canvas.rng.normal(0, 0.01 * min(max(gap - 8, 0), 50))
        v = street[0].depth / 2 + 2 + setback + depth / 2
        house = kerb.part(0, v, frontage, depth, skew)
        if canvas.is_free(house.grown(-0.3)):
            _develop(canvas, house, setback + 2, gap, district, covering)


def _develop(
    canvas: Canvas,
    house: Box,
    front_m: float,
    gap_m: float,
    district: District,
    covering: tuple[Colour, ...],
) -> None:
    """Build a house, with its drive, its garden and its sheds."""
    back = house.depth / 2
    if canvas.chance(0.3):
        land.till(canvas, house.part(0, 4, house.length + min(gap_m, 15), 2 * (back + front_m)))
    roof = any_roof(canvas, canvas.between(*district.eaves), covering, district.flat_share)
    body = house
    if house.depth > house.length and gap_m:
        body = house.part(0, 0, house.depth, house.length, np.pi / 2)
    build(canvas, body, roof, int(canvas.rng.integers(district.wings + 1)))

    paving = canvas.shade_of(land.PAVING)
    if canvas.chance(0.25):
        canvas.lay(house.grown(canvas.between(0.5, 3)), paving)
    if gap_m > 8 and canvas.chance(0.5):
        u, v = (canvas.between(-0.8, 0.8) * side for side in (house.length, house.depth))
        land.gravel(canvas, house.part(u, v, canvas.between(10, 35), canvas.between(8, 22)))
    if canvas.chance(0.75):
        u, width = canvas.between(-0.6, 0.6) * house.length, canvas.between(2.5, 7)
        drive = house.part(u, -back - front_m / 2 + 1, front_m + 2, width, np.pi / 2)
        canvas.lay(drive, paving, canvas.between(0.01, 0.07))
        if front_m > 6 and canvas.chance(0.5):
            land.park_car(canvas, drive)
    _fill_garden(canvas, house, gap_m, covering)


def _fill_garden(canvas: Canvas, house: Box, gap_m: float, covering: tuple[Colour, ...]) -> None:
    back = house.depth / 2
    for _ in range(canvas.rng.integers(4)):
        u, v = canvas.between(-0.8, 0.8) * house.length, back + canvas.between(3, 20)
        shed = house.part(u, v, canvas.between(3, 9), canvas.between(3, 7))
        if canvas.chance(0.55):
            land.yard_feature(canvas, shed)
        elif canvas.is_free(shed.grown(0.8)):
            build(canvas, shed, any_roof(canvas, canvas.between(2, 3.2), covering, 0.3))
    if canvas.chance(0.4):
        u = (house.length + min(gap_m, 15)) / 2
        land.fence(canvas, house.part(u, back + 4, canvas.between(12, 35), 0, np.pi / 2))
