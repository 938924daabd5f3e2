"""Vector tiles, made by PostGIS."""

import math

from django.contrib.gis.geos import Polygon
from django.db import connection
from django.db.models import QuerySet

from buildings.models import Building, Feature, Layer
from buildings.palette import LEGENDS

MAX_ZOOM = 16
EXTENT = 4096
BUFFER = 32

# Where outlines would be specks, or too many, a tile has a dot for each occupied cell of a grid.
OUTLINES_FROM_ZOOM = 13
MAX_OUTLINES = 9000
CELLS = 256

OUTLINES_SQL = """
SELECT ST_AsMVT(tile, 'buildings', {extent}, 'outline', 'id') FROM (
    SELECT id, use, shape, confidence, detection_confidence, NULLIF(flagged, false) AS flagged,
        COALESCE(
            ST_AsMVTGeom(mercator, envelope, {extent}, {buffer}),
            -- One that is smaller than the tile's grid still gets a cell of it.
            ST_AsMVTGeom(ST_Expand(ST_PointOnSurface(mercator), unit), envelope, {extent}, {buffer})
        ) AS outline
    FROM (SELECT *, ST_Transform(geometry, 3857) AS mercator FROM ({rows}) AS chosen OFFSET 0) AS b,
        ST_TileEnvelope(%s, %s, %s) AS envelope,
        LATERAL (SELECT (ST_XMax(envelope) - ST_XMin(envelope)) / {extent} AS unit) AS grid
) AS tile
"""
DOTS_SQL = """
WITH placed AS (
    SELECT use, shape, confidence, detection_confidence,
        floor({cells} * ((ST_X(centre) / 360 + 0.5) * %s - %s))::int AS x,
        floor({cells} * ((0.5 - asinh(tan(radians(ST_Y(centre)))) / 2 / pi()) * %s - %s))::int AS y
    FROM ({rows}) AS chosen, ST_Centroid(geometry) AS centre
), cells AS (
    SELECT x, y, count(*) AS buildings,
        mode() WITHIN GROUP (ORDER BY use) AS use,
        mode() WITHIN GROUP (ORDER BY shape) AS shape,
        mode() WITHIN GROUP (ORDER BY confidence) AS confidence,
        -- A dot stays on the map for as long as its surest building would, in steps of 0.01.
        trunc(max(detection_confidence)::numeric, 2)::float AS detection_confidence
    FROM placed WHERE x BETWEEN 0 AND {cells} - 1 AND y BETWEEN 0 AND {cells} - 1 GROUP BY x, y
)
SELECT ST_AsMVT(tile, 'dots', {cells} * 2, 'dots') FROM (
    SELECT use, shape, confidence, detection_confidence, sum(buildings)::int AS buildings,
        ST_Collect(ST_Point(2 * x + 1, 2 * y + 1) ORDER BY x, y) AS dots
    FROM cells GROUP BY use, shape, confidence, detection_confidence ORDER BY buildings DESC
) AS tile
"""
BACKGROUND_SQL = """
SELECT ST_AsMVT(tile, 'background', {extent}, 'drawn') FROM (
    SELECT role, CASE WHEN %s THEN NULLIF(name, '') END AS name,
        ST_AsMVTGeom(ST_Transform(geometry, 3857), envelope, {extent}, {buffer}) AS drawn
    FROM ({rows}) AS chosen, ST_TileEnvelope(%s, %s, %s) AS envelope
) AS tile
"""
NAMES_FROM_ZOOM = 14


def building_tile(buildings: QuerySet[Building], z: int, x: int, y: int) -> bytes:
    """Outlines in the tile layer `buildings`, or else dots in `dots`. None is left out."""
    inside = buildings.filter(geometry__bboverlaps=reach(z, x, y)).order_by()
    rows = inside.values("id", *LEGENDS, "detection_confidence", "flagged", "geometry")
    if z == MAX_ZOOM or (z >= OUTLINES_FROM_ZOOM and not inside[MAX_OUTLINES:].exists()):
        return render(OUTLINES_SQL, [], rows, [z, x, y])
    return render(DOTS_SQL, [2**z, x, 2**z, y], rows, [])


def background_tile(layers: list[Layer], z: int, x: int, y: int) -> bytes:
    drawn = Feature.objects.exclude(role="").filter(layer__in=layers, min_zoom__lte=z)
    rows = drawn.filter(geometry__bboverlaps=reach(z, x, y)).values("role", "name", "geometry")
    return render(BACKGROUND_SQL, [z >= NAMES_FROM_ZOOM], rows, [z, x, y])


def reach(z: int, x: int, y: int) -> Polygon:
    """The tile and its buffer, in degrees."""
    margin = BUFFER / EXTENT
    west, east = (360 * edge / 2**z - 180 for edge in (x - margin, x + 1 + margin))
    south, north = (
        math.degrees(math.atan(math.sinh(math.pi * (1 - 2 * edge / 2**z))))
        for edge in (y + 1 + margin, y - margin)
    )
    return Polygon.from_bbox((west, south, east, north))


def render(template: str, before: list[int], rows: QuerySet, after: list[int]) -> bytes:
    """Run a tile's SQL over a query's rows, with the parameters before and after `{rows}`."""
    query = rows.query.clone()
    query.subquery = True  # Or Django casts the geometry to bytes, for a trip to Python.
    rows_sql, parameters = query.sql_with_params()
    sql = template.format(rows=rows_sql, extent=EXTENT, buffer=BUFFER, cells=CELLS)
    with connection.cursor() as cursor:
        cursor.execute(sql, [*before, *parameters, *after])
        return bytes(cursor.fetchone()[0] or b"")
