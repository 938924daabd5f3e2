"""Cases as vector tiles."""

from django.db.models import QuerySet
from django.db.models.functions import Coalesce

from buildings import tiles
from imagery.review.models import Case

OUTLINES_FROM_ZOOM = 14
# Of the cases that share a cell of a grid, only the most pressing is drawn.
POINTS_SQL = """
SELECT ST_AsMVT(tile, 'cases', {extent}, 'drawn', 'id') FROM (
    SELECT DISTINCT ON (x, y) id, change, state, confidence, drawn
    FROM ({rows}) AS chosen,
        ST_AsMVTGeom(ST_Transform(point, 3857), ST_TileEnvelope(%s, %s, %s), {extent}, {buffer})
            AS drawn,
        LATERAL (SELECT ST_X(drawn)::int / %s AS x, ST_Y(drawn)::int / %s AS y) AS cell
    ORDER BY x, y, state <> 'open', priority DESC
) AS tile
"""
OUTLINES_SQL = """
SELECT ST_AsMVT(tile, 'outlines', {extent}, 'drawn', 'id') FROM (
    SELECT id, change, state, confidence, ST_AsMVTGeom(
        ST_Transform(outline, 3857), envelope, {extent}, {buffer}
    ) AS drawn
    FROM ({rows}) AS chosen, ST_TileEnvelope(%s, %s, %s) AS envelope
) AS tile
"""


def case_tile(cases: QuerySet[Case], z: int, x: int, y: int) -> bytes:
    """Points in the tile layer `cases` and, close up, `outlines` too."""
    reach, is_close = tiles.reach(z, x, y), z >= OUTLINES_FROM_ZOOM
    cell = 1 if is_close else tiles.EXTENT // tiles.CELLS
    rows = cases.order_by().values("id", "change", "state", "confidence", "priority", "point")
    points = tiles.render(
        POINTS_SQL, [], rows.filter(point__bboverlaps=reach), [z, x, y, cell, cell]
    )
    if not is_close:
        return points
    # Only the points have an index, and a large building's may lie in the next tile.
    near = rows.filter(point__bboverlaps=reach.buffer(reach.extent[2] - reach.extent[0]))
    drawn = near.annotate(outline=Coalesce("decision__outline", "proposed", "footprint"))
    return points + tiles.render(OUTLINES_SQL, [], drawn, [z, x, y])
