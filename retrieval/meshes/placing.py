"""A placed mesh as geometry for the map, in WGS 84."""

import numpy as np
import shapely
from pyproj import Geod

from core.arrays import Floats
from retrieval.meshes.mesh import Mesh, Placement
from retrieval.meshes.simplification import simplified

ELLIPSOID = Geod(ellps="WGS84")
SOLID_TRIANGLES = 2_000
OUTLINE_TRIANGLES = 15_000
# As shares of the plan's size: the gaps that an outline closes, and how far it may stray.
CRACK_SHARE = 0.002
STRAY_SHARE = 0.0005
# A triangle that covers less of the plan than this is a wall.
MIN_AREA_SHARE = 1e-9


def to_degrees(points: Floats, placement: Placement) -> Floats:
    """Rows of x and y in metres, as longitude and latitude. Any heights stay as they are."""
    x, y = points[:, 0], points[:, 1]
    bearings = np.degrees(np.arctan2(x, y)) + placement.heading
    longitudes, latitudes, _ = ELLIPSOID.fwd(*_origins(placement, len(x)), bearings, np.hypot(x, y))
    # A building on the antimeridian must not stretch round the world.
    longitudes -= 360 * np.rint((longitudes - placement.longitude) / 360)
    return np.column_stack([longitudes, latitudes, points[:, 2:]])


def to_metres(degrees: Floats, placement: Placement) -> Floats:
    """The inverse of `to_degrees`, for flat points."""
    longitudes, latitudes = degrees.T
    bearings, _, distances = ELLIPSOID.inv(
        *_origins(placement, len(degrees)), longitudes, latitudes
    )
    angles = np.radians(bearings - placement.heading)
    return np.column_stack([np.sin(angles), np.cos(angles)]) * distances[:, None]


def _origins(placement: Placement, count: int) -> tuple[Floats, Floats]:
    return np.full(count, placement.longitude), np.full(count, placement.latitude)


def outline_on_map(mesh: Mesh, placement: Placement) -> shapely.MultiPolygon:
    """The mesh as seen from above, with its courtyards."""
    mesh = simplified(mesh, OUTLINE_TRIANGLES)
    size = mesh.size[:2].max()
    shadows = shapely.polygons(mesh.vertices[mesh.triangles, :2])
    outline = shapely.union_all(shadows[shapely.area(shadows) > MIN_AREA_SHARE * size**2])
    for distance in (CRACK_SHARE * size, -CRACK_SHARE * size):
        outline = outline.buffer(distance, join_style="mitre")
    if outline.is_empty:  # Walls with no roof or floor.
        hull = shapely.multipoints(mesh.vertices[:, :2]).convex_hull
        outline = hull.buffer(CRACK_SHARE * size, join_style="mitre")
    outline = outline.simplify(STRAY_SHARE * size)
    outline = shapely.transform(outline, lambda points: to_degrees(points, placement))
    return shapely.multipolygons(shapely.get_parts(outline))


def solid_on_map(mesh: Mesh, placement: Placement) -> shapely.MultiPolygon:
    """The mesh's triangles, or fewer like them, with heights in metres above its base."""
    mesh = simplified(mesh, SOLID_TRIANGLES)
    corners = to_degrees(mesh.vertices, placement)[mesh.triangles]
    return shapely.multipolygons(shapely.polygons(corners))
