"""A footprint and a height as a block."""

import numpy as np
import shapely

from core.errors import EavesError
from retrieval.meshes.mesh import Mesh, Placement
from retrieval.meshes.placing import to_degrees, to_metres


def extrude(outline_wgs84: shapely.Geometry, height_m: float) -> tuple[Mesh, Placement]:
    """A closed block with its courtyards open, wound outwards, and where its base's middle is."""
    if not 0 < height_m < np.inf or not outline_wgs84.area:
        raise EavesError("To make a block, a building needs an outline and a height above zero.")
    near = Placement(*shapely.get_coordinates(outline_wgs84)[0].tolist())
    box = np.reshape(_in_metres(outline_wgs84, near).bounds, (2, 2))
    placement = Placement(*to_degrees(box.mean(axis=0, keepdims=True), near)[0].tolist())
    outline = shapely.make_valid(
        _in_metres(outline_wgs84, placement), method="structure", keep_collapsed=False
    )
    outline = shapely.orient_polygons(shapely.remove_repeated_points(outline))

    caps = shapely.orient_polygons(shapely.constrained_delaunay_triangles(outline))
    caps = shapely.get_coordinates(caps).reshape(-1, 4, 2)[:, :3]
    points, ring = shapely.get_coordinates(
        shapely.get_rings(shapely.get_parts(outline)), return_index=True
    )
    edges = np.stack([points[:-1], points[1:]], axis=1)[ring[:-1] == ring[1:]]
    faces = [
        (caps, (1, 1, 1)),
        (caps[:, ::-1], (0, 0, 0)),
        (edges[:, [0, 1, 1]], (0, 0, 1)),
        (edges[:, [0, 1, 0]], (0, 1, 1)),
    ]
    corners = [
        np.dstack([flat, np.tile(levels, (len(flat), 1)) * height_m]) for flat, levels in faces
    ]
    vertices = np.concatenate(corners).reshape(-1, 3)
    return Mesh(vertices, np.arange(len(vertices)).reshape(-1, 3)).welded(), placement


def _in_metres(outline: shapely.Geometry, placement: Placement) -> shapely.Geometry:
    return shapely.transform(outline, lambda degrees: to_metres(degrees, placement))
