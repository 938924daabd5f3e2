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
# As shares of the mesh's size: the gaps that an outline closes, and how far it may stray.
CRACK_SHARE = 0.002
GRID_SHARE = 1e-6


def to_degrees(points: Floats, placement: Placement) -> Floats:
    """Rows of x and y in metres, as longitude and latitude. Any heights stay as they are."""
    x, y = points[:, 0], points[:, 1]
    origin = np.full_like(x, placement.longitude), np.full_like(x, placement.latitude)
    bearings = np.degrees(np.arctan2(x, y)) + placement.heading
    longitudes, latitudes, _ = ELLIPSOID.fwd(*origin, bearings, np.hypot(x, y))
    # A building on the antimeridian must not stretch round the world.
    longitudes -= 360 * np.rint((longitudes - placement.longitude) / 360)
    return np.column_stack([longitudes, latitudes, points[:, 2:]])


def to_metres(degrees: Floats, placement: Placement) -> Floats:
    """The inverse of `to_degrees`, for flat points."""
    origin = (np.full(len(degrees), value) for value in (placement.longitude, placement.latitude))
    bearings, _, distances = ELLIPSOID.inv(*origin, degrees[:, 0], degrees[:, 1])
    angles = np.radians(bearings - placement.heading)
    return np.column_stack([np.sin(angles), np.cos(angles)]) * distances[:, None]


def outline_on_map(mesh: Mesh, placement: Placement) -> shapely.MultiPolygon:
    """The mesh as seen from above, with its courtyards."""
    mesh = simplified(mesh, OUTLINE_TRIANGLES)
    size = mesh.size[:2].max()
    crack = CRACK_SHARE * size
    shadows = shapely.polygons(mesh.vertices[mesh.triangles, :2])
    shadows = shadows[shapely.area(shadows) > GRID_SHARE * crack * size]
    outline = (
        shapely.union_all(shadows)
        .buffer(crack, join_style="mitre")
        .buffer(-crack, join_style="mitre")
    )
    if outline.is_empty:  # Walls with no roof or floor.
        outline = shapely.multipoints(mesh.vertices[:, :2]).convex_hull.buffer(
            crack, join_style="mitre"
        )
    outline = shapely.transform(
        outline.simplify(crack / 4), lambda points: to_degrees(points, placement)
    )
    return shapely.multipolygons(shapely.get_parts(outline))


def solid_on_map(mesh: Mesh, placement: Placement) -> shapely.MultiPolygon:
    """The mesh's triangles, or fewer like them, with heights in metres above its base."""
    mesh = simplified(mesh, SOLID_TRIANGLES)
    return shapely.multipolygons(
        shapely.polygons(to_degrees(mesh.vertices, placement)[mesh.triangles])
    )
