"""Redraws traced outlines as a surveyor would: straight walls, and right angles where they fit."""

import numpy as np
import shapely

from buildings.shape.rings import Points, Rings, cross
from core.arrays import Floats, Geometries, Integers, Mask
from core.ranges import runs
from imagery.detection.walls import Walls, fit_walls

MIN_COURTYARD_M2 = 8.0
SIMPLIFY_PX = 1.0
CORNER_REACH_PX = 5.0
MIN_STEP_PX = 1.0
MAX_STRAY_PX = 6.0


def regularise(polygons: Geometries, metres_per_pixel: float) -> Geometries:
    """Give each polygon, in metres, straight walls and the area that it had."""
    if not len(polygons):
        return polygons.copy()
    lines, building = shapely.get_rings(shapely.orient_polygons(polygons), return_index=True)
    origins = shapely.bounds(polygons)[:, :2].copy().view(complex).ravel()
    raw = Rings.of_lines(lines)
    raw = Rings(
        ((raw.points - origins[building[raw.owner]]) / metres_per_pixel).round(4), raw.counts
    )
    areas = _areas(raw)
    kept = (areas >= 0) | (areas < -MIN_COURTYARD_M2 / metres_per_pixel**2)
    raw = Rings(raw.points[kept[raw.owner]], raw.counts[kept])
    building, areas = building[kept], areas[kept]

    traced = _smoothed(raw)
    walls = fit_walls(traced, building)
    drawn = _drawn(traced, walls, areas)

    def placed(rings: Rings) -> Geometries:
        points = rings.points * metres_per_pixel + origins[building[rings.owner]]
        closed = shapely.linearrings(points.real, points.imag, indices=rings.owner)
        return shapely.polygons(closed, indices=building)

    short = drawn.counts < 3
    drawn = Rings(
        np.repeat(drawn.points, np.where(short, 3, 1)[drawn.owner]),
        drawn.counts * np.where(short, 3, 1),
    )
    outlines = placed(drawn)
    failed = ~shapely.is_valid(outlines)
    outlines[failed] = shapely.simplify(polygons[failed], SIMPLIFY_PX * metres_per_pixel)
    return outlines


def _areas(rings: Rings) -> Floats:
    """By the shoelace formula: positive if anticlockwise."""
    return np.add.reduceat(cross(rings.points, rings.points[rings.after]), rings.starts) / 2


def _smoothed(rings: Rings) -> Rings:
    """A point for each pixel of length, with the stairs blurred away, starting at a corner."""
    sides = rings.points[rings.after] - rings.points
    steps = np.ceil(abs(sides)).astype(int)
    side, step = runs(np.zeros_like(steps), steps)
    dense = Rings(
        rings.points[side] + sides[side] * ((step + 0.5) / steps[side]),
        np.add.reduceat(steps, rings.starts),
    )
    points = dense.points
    points = (points[dense.before] + points + points[dense.after]) / 3
    centres = np.add.reduceat(points, dense.starts) / dense.counts
    reach = abs(points - centres[dense.owner])
    farthest = np.flatnonzero(reach == np.maximum.reduceat(reach, dense.starts)[dense.owner])
    ring, place = runs(
        farthest[np.searchsorted(farthest, dense.starts)] - dense.starts, dense.counts
    )
    return Rings(points[dense.starts[ring] + place % dense.counts[ring]], dense.counts)


def _drawn(traced: Rings, walls: Walls, areas: Floats) -> Rings:
    centres, onward = walls.centres, walls.directions
    bend, back = traced.points[walls.first], onward[centres.before]
    sine = cross(back, onward)

    def corners(centre: Points) -> tuple[Points, Points, Points]:
        earlier = centre[centres.before]
        end = earlier + back * ((bend - earlier) * back.conj()).real
        start = centre + onward * ((bend - centre) * onward.conj()).real
        with np.errstate(divide="ignore", invalid="ignore"):
            return end, start, earlier + back * (cross(centre - earlier, onward) / sine)

    end, start, crossing = corners(centres.points)
    meet = abs(crossing - bend) < CORNER_REACH_PX + 2 * abs(sine)
    step = ~meet & (
        (abs(end - start) > MIN_STEP_PX) | walls.is_square & walls.is_square[centres.before]
    )

    def ring(centre: Points) -> Rings:
        end, start, crossing = corners(centre)
        single = np.where(meet, crossing, np.where(walls.is_square, start, end))
        points = np.column_stack([end, np.where(step, start, single)])
        used = np.column_stack([step, np.ones_like(step)])
        return Rings(points[used], np.add.reduceat(1 + step, centres.starts))

    draft = ring(centres.points)
    lengths = np.add.reduceat(abs(draft.points[draft.after] - draft.points), draft.starts)
    outward = (areas - _areas(draft)) / np.maximum(lengths, 1)
    return ring(centres.points - 1j * onward * outward[centres.owner])
