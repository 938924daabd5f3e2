"""Redraws traced outlines as a surveyor would: straight walls, and right angles where they fit.

Inside, lengths are in pixels and a point is the complex number x + iy.
"""

import numpy as np
import shapely

from buildings.shape.rings import Points, Rings, cross
from core.arrays import Floats, Geometries, Mask
from core.polygons import largest_parts
from core.ranges import batches, runs
from imagery.detection.walls import MIN_STEP_PX, Kind, Walls, fit_walls

MIN_COURTYARD_M2 = 8.0
# Two walls are extended until they meet, unless that is farther than this from the traced corner.
CORNER_REACH_PX = 10.0
# A blurred mask lacks its roof's corners, about 2% of its area. Walls this much farther out make
# that good. A sharp mask lacks nothing, and is known by a small root mean square misfit.
OUTSET_PX = 0.18
SHARP_PX, BLURRED_PX = 0.3, 0.6
# A network rounds the corners of anything smaller, so that a shed cannot be told from a silo.
MIN_RADIUS_PX = 7.0
# A round ring is within both of these of its circle (root mean square).
ROUND_RADII = 0.04
ROUND_PX = 0.6
CIRCLE_CORNERS = 32
# A drawing is given up if it strays from the trace by this much, plus a share of √area, or if
# its area is out by this share.
STRAY_PX = 5.0
STRAY_SIZES = 0.15
STRAY_AREA_SHARE = 0.25
# Measuring that takes quadratic time, so a trace with more bends than any building is given up too.
MAX_BENDS = 2000
SIMPLIFY_PX = 1.0
OUTLINES_AT_ONCE = 2000


def regularise(polygons: Geometries, metres_per_pixel: float) -> Geometries:
    """Redraw valid polygons, in metres, with few walls, keeping their area but for the corners.

    Courtyards stay and smaller holes go. Where walls do not fit, the polygon is only simplified.
    Each result depends on its own polygon alone.
    """
    outlines = polygons.copy()
    present = np.flatnonzero(~shapely.is_empty(polygons))
    for rows in filter(len, batches(len(present), OUTLINES_AT_ONCE)):
        outlines[present[rows]] = _regularise(polygons[present[rows]], metres_per_pixel)
    return outlines


def _regularise(polygons: Geometries, metres_per_pixel: float) -> Geometries:
    lines, building = shapely.get_rings(shapely.orient_polygons(polygons), return_index=True)
    holes = np.flatnonzero(np.diff(building, prepend=-1) == 0)
    tiny = holes[shapely.area(shapely.polygons(lines[holes])) < MIN_COURTYARD_M2]
    lines, building = np.delete(lines, tiny), np.delete(building, tiny)

    # Rounded, so that the same pixels give the same walls wherever they lie.
    origins = (shapely.bounds(polygons)[:, :2] @ (1, 1j))[building]
    raw = Rings.of_lines(lines)
    raw = Rings(((raw.points - origins[raw.owner]) / metres_per_pixel).round(4), raw.counts)
    traced, areas = _smoothed(raw), _areas(raw)
    walls = fit_walls(traced, building)

    def placed(rings: Rings, origins: Points) -> Geometries:
        points = rings.points * metres_per_pixel + origins[rings.owner]
        # A ring needs three points, even if it has come down to one.
        copies = np.where(rings.counts < 3, 3, 1)[rings.owner]
        points, ring = points.repeat(copies), rings.owner.repeat(copies)
        return shapely.linearrings(points.real, points.imag, indices=ring)

    drawn = placed(_corners(traced, walls, areas), origins)
    is_round, circles = _circles(traced, areas)
    drawn[is_round] = placed(circles, origins[is_round])
    outlines, plain = (shapely.polygons(each, indices=building) for each in (drawn, lines))
    return _checked(outlines, plain, metres_per_pixel)


def _checked(outlines: Geometries, plain: Geometries, metres_per_pixel: float) -> Geometries:
    """Mend outlines whose walls cross, and put a simplified trace in place of any that stray."""
    crossed = ~shapely.is_valid(outlines)
    mended = shapely.make_valid(outlines[crossed], method="structure", keep_collapsed=False)
    outlines[crossed] = largest_parts(mended)
    area = shapely.area(plain)
    limit = STRAY_PX * metres_per_pixel + STRAY_SIZES * np.sqrt(area)
    slack = SIMPLIFY_PX * metres_per_pixel
    edges = shapely.simplify(shapely.boundary(plain), slack, preserve_topology=False)
    edges[shapely.get_num_coordinates(edges) > MAX_BENDS] = None
    near = shapely.hausdorff_distance(outlines, edges) + slack < limit
    failed = ~(near & np.isclose(shapely.area(outlines), area, rtol=STRAY_AREA_SHARE, atol=0))
    # Area over perimeter is about half the width of a sliver, which must not be simplified away.
    tolerance = np.minimum(slack, area / shapely.length(plain) / 2)
    outlines[failed] = shapely.simplify(plain[failed], tolerance[failed])
    return outlines


def _areas(rings: Rings) -> Floats:
    """By the shoelace formula: positive if anticlockwise."""
    return np.add.reduceat(cross(rings.points, rings.points[rings.after]), rings.starts) / 2


def _from_centres(rings: Rings) -> tuple[Points, Floats]:
    """The mean of each ring's points, and each point's distance from it."""
    centres = np.add.reduceat(rings.points / rings.counts[rings.owner], rings.starts)
    return centres, abs(rings.points - centres[rings.owner])


def _smoothed(rings: Rings) -> Rings:
    """A point for each pixel of length, with the stairs blurred away, starting at the outermost."""
    sides = rings.points[rings.after] - rings.points
    steps = np.ceil(abs(sides)).astype(int)
    side, step = runs(np.zeros_like(steps), steps)
    points = rings.points[side] + sides[side] * ((step + 0.5) / steps[side])
    dense = Rings(points, np.add.reduceat(steps, rings.starts))
    points = (points[dense.before] + points + points[dense.after]) / 3
    reach = _from_centres(dense)[1]
    farthest = np.flatnonzero(reach == np.maximum.reduceat(reach, dense.starts)[dense.owner])
    first = farthest[np.searchsorted(farthest, dense.starts)] - dense.starts
    ring, place = runs(first, dense.counts)
    return Rings(points[dense.starts[ring] + place % dense.counts[ring]], dense.counts)


def _corners(traced: Rings, walls: Walls, areas: Floats) -> Rings:
    """Join each wall to the one before: where they cross, or else by a step at the traced bend."""
    centres, before, onward = walls.centres, walls.centres.before, walls.directions
    bend, back = traced.points[walls.first], onward[before]
    sine = cross(back, onward)
    sine[sine == 0] = np.nan  # Parallel walls never cross.

    def ends(centre: Points) -> tuple[Points, Points, Points]:
        earlier = centre[before]
        end = earlier + back * ((bend - earlier) * back.conj()).real
        start = centre + onward * ((bend - centre) * onward.conj()).real
        return end, start, earlier + back * (cross(centre - earlier, onward) / sine)

    end, start, crossing = ends(centres.points)
    meet = abs(crossing - bend) < CORNER_REACH_PX
    # A crossing that lies beyond the middle of either wall would turn that wall round.
    meet &= ((crossing - centres.points[before]) * back.conj()).real > 0
    meet &= ((centres.points - crossing) * onward.conj()).real > 0
    is_square = walls.kinds != Kind.OBLIQUE
    step = ~meet & ((abs(end - start) > MIN_STEP_PX) | (is_square & is_square[before]))
    used = np.column_stack([step, np.ones_like(step)])

    def drawn(centre: Points) -> Rings:
        end, start, crossing = ends(centre)
        corner = np.where(meet, crossing, np.where(step | is_square, start, end))
        return Rings(
            np.column_stack([end, corner])[used], np.add.reduceat(1 + step, centres.starts)
        )

    # Moving every wall out by the missing area over the perimeter gives the ring its area back.
    draft = drawn(centres.points)
    perimeters = np.add.reduceat(abs(draft.points[draft.after] - draft.points), draft.starts)
    outward = (areas - _areas(draft)) / np.maximum(perimeters, 1)
    misfit, length = (np.add.reduceat(of, centres.starts) for of in (walls.misfits, walls.lengths))
    outward += np.interp(np.sqrt(misfit / length), (SHARP_PX, BLURRED_PX), (0, OUTSET_PX))
    return drawn(centres.points - 1j * onward * outward[centres.owner])


def _circles(traced: Rings, areas: Floats) -> tuple[Mask, Rings]:
    """Which rings are round, and for those, regular polygons of the same area."""
    centres, reach = _from_centres(traced)
    radii = np.sqrt(abs(areas) / np.pi)
    variance = np.add.reduceat((reach - radii[traced.owner]) ** 2, traced.starts) / traced.counts
    is_round = (radii >= MIN_RADIUS_PX) & (
        variance < np.minimum(ROUND_RADII * radii, ROUND_PX) ** 2
    )
    angle = 2 * np.pi / CIRCLE_CORNERS
    unit = np.exp(1j * angle * np.arange(CIRCLE_CORNERS)) * np.sqrt(angle / np.sin(angle))
    points = centres[is_round, None] + radii[is_round, None] * unit
    return is_round, Rings(points.ravel(), np.full(len(points), CIRCLE_CORNERS))
