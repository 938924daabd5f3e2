"""The 13 shape indicators of the DeepFM paper, and a few more measures of one outline."""

import numpy as np
import shapely

from buildings.use.walls import Walls
from core.arrays import Floats, Geometries
from core.ranges import in_batches

RIGHT_ANGLE_WITHIN_DEGREES = 10.0
# Keeps the ratios of a sliver finite.
SHORTEST_M = 0.01

INDICATORS = (
    *("area", "perimeter", "rectangularity", "mean_side", "longest_side", "shortest_side"),
    *("outlier", "compactness", "convexity", "elongation", "right_angles", "orientation"),
    "granularity",
)


def shape_indicators(outlines: Geometries, walls: Walls) -> dict[str, Floats]:
    """Measure each outline, in metres. A is its area and P its perimeter.

    The box is the smallest rectangle around the walls. Rectangularity is A / box area, convexity
    A / hull area, compactness 4 pi A / P^2, elongation the box's length / width, and orientation
    the direction of its length, 0 to 180 degrees anticlockwise from east. Outlier is the longest
    side / the mean side, granularity sides per metre of wall, and right angles a share of corners.
    """
    area = np.maximum(shapely.area(outlines), SHORTEST_M**2)
    perimeter = np.maximum(shapely.length(outlines), SHORTEST_M)
    hull_area, length, width, orientation = in_batches(_hull_and_box, outlines)
    mean_side = np.maximum(walls.total(walls.length) / walls.count, SHORTEST_M)
    longest_side = np.maximum.reduceat(walls.length, walls.first)
    return {
        "area": area,
        "perimeter": perimeter,
        "rectangularity": area / (length * width),
        "mean_side": mean_side,
        "longest_side": longest_side,
        "shortest_side": np.minimum.reduceat(walls.length, walls.first),
        "outlier": longest_side / mean_side,
        "compactness": 4 * np.pi * area / perimeter**2,
        "convexity": area / np.maximum(hull_area, area),
        "elongation": length / width,
        "right_angles": _right_angles(walls),
        "orientation": orientation,
        "granularity": 1 / mean_side,
        "length": length,
        "width": width,
        "thickness": 2 * area / perimeter,
        "corners": walls.count.astype(float),
    }


def _hull_and_box(outlines: Geometries) -> tuple[Floats, ...]:
    hulls = shapely.convex_hull(outlines)
    corners, owner = shapely.get_coordinates(shapely.oriented_envelope(hulls), return_index=True)
    # The box of a flat outline is a line or a point, and has fewer corners.
    count = np.bincount(owner)
    steps = np.minimum(np.arange(3), count[:, None] - 1)
    sides = np.diff(corners[(np.cumsum(count) - count)[:, None] + steps], axis=1)
    lengths = np.maximum(np.hypot(sides[..., 0], sides[..., 1]), SHORTEST_M)
    east, north = sides[np.arange(len(hulls)), lengths.argmax(axis=1)].T
    orientation = np.degrees(np.arctan2(north, east)) % 180
    return shapely.area(hulls), lengths.max(axis=1), lengths.min(axis=1), orientation


def _right_angles(walls: Walls) -> Floats:
    following = walls.following
    dot = np.einsum("ij,ij->i", walls.vector, walls.vector[following])
    limit = np.sin(np.radians(RIGHT_ANGLE_WITHIN_DEGREES)) * walls.length * walls.length[following]
    return walls.total((np.abs(dot) < limit).astype(float)) / walls.count
