"""From whatever geometry a file holds to valid geometry, with a note of each one changed."""

from dataclasses import dataclass

import numpy as np
import shapely
from shapely import GeometryType

from buildings.footprints import Flaw
from buildings.formats import limits
from buildings.formats.layer import BUILDINGS, GEOMETRY_NAMES, RawLayer, Wanted
from core.arrays import Geometries, Integers, Texts

JOINERS = (
    (GeometryType.POINT, shapely.MultiPoint),
    (GeometryType.LINESTRING, shapely.MultiLineString),
    (GeometryType.POLYGON, shapely.MultiPolygon),
)


@dataclass(frozen=True)
class Outlines:
    geometry: Geometries
    """None where a feature has to be left out."""
    reasons: Texts
    """What was wrong with each, if anything."""

    @property
    def kept(self) -> Integers:
        return np.flatnonzero(shapely.is_geometry(self.geometry))

    def flaws(self, ids: Texts) -> list[Flaw]:
        return [
            Flaw(ids[row], self.reasons[row], skipped=self.geometry[row] is None)
            for row in np.flatnonzero(self.reasons != "")
        ]


def parsed(layer: RawLayer) -> Outlines:
    """Parse a layer's geometry, closing the rings that were left open."""
    reasons = np.full(len(layer.outlines), "", dtype=object)
    with np.errstate(invalid="ignore", over="ignore"):
        geometry = layer.parse(layer.outlines, on_invalid="ignore")
        failed = np.flatnonzero(shapely.is_missing(geometry) & layer.outlines.astype(bool))
        geometry[failed] = layer.parse(layer.outlines[failed], on_invalid="fix")
    reasons[failed] = np.where(
        shapely.is_missing(geometry[failed]), "its geometry cannot be read", "it is not closed"
    )
    return Outlines(geometry, reasons)


def repaired(outlines: Outlines, wanted: Wanted = BUILDINGS) -> Outlines:
    geometry, reasons = outlines.geometry.copy(), outlines.reasons.copy()
    limits.check_limit(shapely.get_num_coordinates(geometry).sum(), limits.MAX_VERTICES, "vertices")
    measured = shapely.has_m(geometry)
    geometry[measured] = _without_measures(geometry[measured])

    fits = np.isin(shapely.get_dimensions(geometry), wanted.dimensions)
    fits &= shapely.get_type_id(geometry) != GeometryType.GEOMETRYCOLLECTION
    with np.errstate(invalid="ignore", over="ignore"):
        sound = fits & shapely.is_valid(geometry) & ~shapely.is_empty(geometry)
        unreadable = shapely.is_missing(geometry) & (reasons != "")
        for row in np.flatnonzero(~sound & ~unreadable):
            geometry[row], reasons[row] = _repair(geometry[row], wanted)
    return Outlines(geometry, reasons)


def _without_measures(geometry: Geometries) -> Geometries:
    with_heights = shapely.from_wkb(shapely.to_wkb(geometry, output_dimension=3))
    return np.where(shapely.has_z(geometry), with_heights, shapely.force_2d(geometry))


def _repair(
    geometry: shapely.Geometry | None, wanted: Wanted
) -> tuple[shapely.Geometry | None, str]:
    if geometry is None or geometry.is_empty:
        return None, "it has no geometry"
    if (dimensions := shapely.get_dimensions(geometry)) not in wanted.dimensions:
        return None, f"it is a {geometry.geom_type}, not a {wanted.geometry_name(ending='')}"
    if not np.isfinite(shapely.get_coordinates(geometry)).all():
        return None, "it has a coordinate that is not a number"
    if isinstance(geometry, shapely.GeometryCollection):
        reason = f"it is a collection, of which only the {GEOMETRY_NAMES[dimensions]}s count"
    else:
        reason = f"it is invalid ({shapely.is_valid_reason(geometry).split('[')[0].lower()})"
    parts = shapely.get_parts(shapely.get_parts(geometry))
    kind, join = JOINERS[dimensions]
    whole = join(list(parts[shapely.get_type_id(parts) == kind]))
    try:
        valid = shapely.make_valid(whole, method="structure", keep_collapsed=False)
    except shapely.errors.GEOSException:
        return None, reason
    lack = "it has no area" if dimensions == 2 else "it has no length"
    return (None, lack) if valid.is_empty else (valid, reason)
