"""Outlines that reviewers draw, and the cases for buildings that a detector missed."""

import json
from typing import Any

import numpy as np
import shapely
from django.contrib.gis.geos import GEOSGeometry
from django.db import transaction
from shapely.affinity import translate

from buildings.measures import measure
from core.errors import EavesError
from imagery.review.models import Case, Comparison, note_decisions, priority_of
from imagery.review.setting import degrees_per_metre

MAX_CORNERS = 5000
MIN_AREA_M2, MAX_AREA_M2 = 1.0, 1e6
NEAR_DEGREES = 0.0005
"""About 50 m. An outline further than this from its case was drawn for something else."""
NEAR_REGISTER_DEGREES = 0.05


def parse(geojson: Any) -> shapely.Geometry:
    """A building's outline from a GeoJSON geometry, or a message that says what is wrong."""
    outline = shapely.from_geojson(json.dumps(geojson), on_invalid="ignore")
    if not isinstance(outline, shapely.Polygon | shapely.MultiPolygon) or outline.is_empty:
        raise EavesError("Give a closed GeoJSON Polygon or MultiPolygon.")
    corners = shapely.get_coordinates(outline)
    if len(corners) > MAX_CORNERS:
        raise EavesError(f"An outline may have up to {MAX_CORNERS:,} corners.")
    if not (abs(corners) <= (180, 90)).all():
        raise EavesError("Give the outline in degrees, longitude first.")
    if not outline.is_valid:
        raise EavesError("The outline crosses itself. Move or remove a corner.")
    outline = shapely.force_2d(outline)
    if not MIN_AREA_M2 <= area_m2(outline) <= MAX_AREA_M2:
        raise EavesError(f"An outline must enclose from {MIN_AREA_M2:g} to {MAX_AREA_M2:,.0f} m².")
    return outline


def require_near(case: Case, outline: shapely.Geometry) -> None:
    own = (each for each in (case.footprint, case.proposed) if each)
    if all(each.distance(_geos(outline)) > NEAR_DEGREES for each in own):
        raise EavesError("The outline is far from this case. Draw it where the building stands.")


@transaction.atomic
def add_case(comparison: Comparison, outline: shapely.Geometry) -> Case:
    """The outline was traced on the imagery, so the register gets it less the local offset."""
    if comparison.register.extent.distance(_geos(outline)) > NEAR_REGISTER_DEGREES:
        raise EavesError("The outline is far from the register. Give longitude before latitude.")
    east_m, north_m = _offset_at(comparison, outline)
    along, up = degrees_per_metre(outline.centroid.y)
    proposed, size_m2 = translate(outline, -east_m * along, -north_m * up), area_m2(outline)
    comparison.register.lock()
    note_decisions(comparison.register_id)
    return comparison.cases.create(
        change=Case.Kind.NEW,
        origin=Case.Origin.DRAWN,
        point=_geos(proposed).point_on_surface,
        roof=_geos(outline),
        proposed=_geos(proposed),
        confidence=1,
        reason="A reviewer drew this building.",
        gained_m2=size_m2,
        lost_m2=0,
        size_m2=size_m2,
        priority=priority_of(1, size_m2),
        east_m=east_m,
        north_m=north_m,
    )


def _offset_at(comparison: Comparison, outline: shapely.Geometry) -> tuple[float, float]:
    def distance(arrow: dict[str, float]) -> float:
        return float(outline.distance(shapely.Point(arrow["lng"], arrow["lat"])))

    nearest = min(comparison.offsets, key=distance, default={"east_m": 0, "north_m": 0})
    return nearest["east_m"], nearest["north_m"]


def area_m2(outline: shapely.Geometry) -> float:
    return float(measure(np.array([outline]))[0][0])


def _geos(geometry: shapely.Geometry) -> GEOSGeometry:
    return GEOSGeometry(memoryview(geometry.wkb), srid=4326)
