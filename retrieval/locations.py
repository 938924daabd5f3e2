"""Entries on the map, and the footprints under them.

The link to a footprint is never stored. It follows from the two outlines, so it is right whichever
layers have come or gone since.
"""

from typing import Any, cast

import shapely
from django.contrib.gis.db.models.functions import Intersection
from django.contrib.gis.geos import GEOSGeometry
from django.db import transaction
from django.db.models import F, FloatField, Func, Model, Q, QuerySet
from django.db.models.functions import Least

from buildings.models import Building
from buildings.tiles import reach, render
from core.errors import EavesError
from retrieval.meshes.display import mesh_of_glb
from retrieval.meshes.mesh import Mesh, Placement
from retrieval.meshes.placing import outline_on_map, solid_on_map
from retrieval.models import Entry, Likeness, Location

MIN_HEIGHT_M, MAX_HEIGHT_M = 0.1, 2000
MIN_SHARED = 0.3  # The share of the smaller outline that the other must cover.
OUTLINES_FROM_ZOOM = 14

PLACES_SQL = """
SELECT ST_AsMVT(tile, 'places', {extent}, 'place', 'id') FROM (
    SELECT min(model) AS id, min(model) AS model, count(*) AS models,
        CASE WHEN count(*) = 1 THEN min(name) END AS name,
        ST_Point(round(avg(x) * {extent}), round(avg(y) * {extent})) AS place
    FROM (
        SELECT model, name, (longitude / 360 + 0.5) * %s - %s AS x,
            (0.5 - asinh(tan(radians(latitude))) / 2 / pi()) * %s - %s AS y
        FROM ({rows}) AS chosen
    ) AS placed
    WHERE x >= 0 AND x < 1 AND y >= 0 AND y < 1
    GROUP BY floor(x * {cells}), floor(y * {cells})
) AS tile
"""
OUTLINES_SQL = """
SELECT ST_AsMVT(tile, 'outlines', {extent}, 'drawn', 'id') FROM (
    SELECT model AS id, model, name, height_m,
        ST_AsMVTGeom(ST_Transform(outline, 3857), envelope, {extent}, {buffer}) AS drawn
    FROM ({rows}) AS chosen, ST_TileEnvelope(%s, %s, %s) AS envelope
) AS tile
"""


def stored_mesh(entry: Entry) -> Mesh:
    return mesh_of_glb(bytes(Likeness.objects.values_list("glb", flat=True).get(entry=entry)))


def place(entry: Entry, placement: Placement, height_m: float | None = None) -> None:
    """Stand an entry on the map, at its own size unless it is given a height."""
    if not (height_m or entry.in_metres):
        raise EavesError("This model's unit is unknown. Give its height in metres too.")
    mesh = stored_mesh(entry)
    if height_m:
        mesh = Mesh(mesh.vertices * (height_m / entry.size[2]), mesh.triangles)
    location = {
        **vars(placement),
        "heading": placement.heading % 360,
        "height_m": height_m or entry.size[2],
        "outline": _geos(outline_on_map(mesh, placement)),
        "solid": _geos(solid_on_map(mesh, placement)),
    }
    with transaction.atomic():
        Entry.objects.filter(pk=entry.pk).update(needs_crs=False)
        Location.objects.filter(entry=entry).delete()  # A new id tells maps to load again.
        Location.objects.create(entry=entry, **location)


def footprint_under(location: Location) -> Building | None:
    """The building it was extruded from, else the best fit, a register's before a detected one."""
    sure = Q(detection_confidence=None) | Q(detection_confidence__gte=F("layer__min_confidence"))
    live = Building.objects.filter(sure, layer__deleted=False).select_related("layer")
    rows = live.only("name", "address", "source_id", "detection_confidence", "layer__name")

    def merit(building: Any) -> tuple[float, ...]:
        fit = building.shared / (building.area + location.outline.area - building.shared)
        own = building.pk == location.entry.extruded_from_id
        return own, building.detection_confidence is None, round(fit, 2), building.pk

    return max(_overlapping(rows, "geometry", location.outline), key=merit, default=None)


def standing_on(building: Building) -> QuerySet[Location]:
    return _overlapping(Location.objects.all(), "outline", building.geometry)


def tile(z: int, x: int, y: int) -> bytes:
    """A point for each occupied cell of a grid, in `places`, and close up the `outlines` too."""
    inside = Location.objects.filter(entry__in_library=True, outline__bboverlaps=reach(z, x, y))
    named = inside.annotate(model=F("entry"), name=F("entry__name"))
    points = named.values("model", "name", "longitude", "latitude")
    places = render(PLACES_SQL, [2**z, x, 2**z, y], points, [])
    if z < OUTLINES_FROM_ZOOM:
        return places
    outlines = named.values("model", "name", "height_m", "outline")
    return places + render(OUTLINES_SQL, [], outlines, [z, x, y])


def _overlapping[M: Model](rows: QuerySet[M], field: str, outline: GEOSGeometry) -> QuerySet[M]:
    """Areas in square degrees will do, since only their ratios at one place count."""
    shared, area = (
        Func(shape, function="ST_Area", output_field=FloatField())
        for shape in (Intersection(field, outline), F(field))
    )
    touching = rows.filter(**{f"{field}__intersects": outline}).annotate(shared=shared, area=area)
    enough = touching.filter(shared__gte=MIN_SHARED * Least("area", outline.area))
    return cast(QuerySet[M], enough)  # The stubs forget M at `annotate`.


def _geos(geometry: shapely.MultiPolygon) -> GEOSGeometry:
    return GEOSGeometry(memoryview(geometry.wkb), srid=4326)
