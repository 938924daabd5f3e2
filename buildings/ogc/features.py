"""A layer's buildings as GeoJSON features, a page at a time."""

from dataclasses import dataclass

import orjson
import shapely
from django.contrib.gis.db.models.functions import AsWKB
from django.db.models import QuerySet

from buildings.downloads import SOURCE_GEOMETRY, read_buildings
from buildings.formats.columns import map_columns
from buildings.formats.geojson import as_json
from buildings.models import Building, Layer
from buildings.ogc.query import QUERYABLES
from buildings.ogc.service import Json
from buildings.ogc.systems import System, systems_of
from buildings.selection import select
from core.errors import EavesError


@dataclass(frozen=True)
class Page:
    buildings: QuerySet[Building]
    continues_after: int | None
    matched: int | None
    """Only a first page counts, or reading a layer would take time by the square of its size."""


def system_named(layer: Layer, uri: str) -> System:
    if uri not in (systems := systems_of(layer)):
        raise EavesError(f"This layer is served only in {', '.join(systems)}.")
    return systems[uri]


def page_of(layer: Layer, query: Json) -> Page:
    """Pages follow the ids, so no edit between two of them repeats or hides another building."""
    matching = _matching(layer, query)
    start, limit = query["offset"], query["limit"]
    later = matching.filter(id__gt=query["after"]).values_list("id", flat=True)
    found = list(later[start : start + limit + 1])
    ids = found[:limit]
    return Page(
        buildings=matching.filter(id__range=(ids[0], ids[-1])) if ids else matching.none(),
        continues_after=ids[-1] if len(found) > limit else None,
        matched=None if query["after"] else matching.count(),
    )


def _matching(layer: Layer, query: Json) -> QuerySet[Building]:
    system, area = system_named(layer, query["bbox-crs"]), ""
    if "bbox" in query:
        area = shapely.to_wkt(system.ground(query["bbox"], layer.extent.extent), -1)
    return select(layer, area).filter(**{name: query[name] for name in QUERYABLES if name in query})


def features_of(layer: Layer, buildings: QuerySet[Building], system: System) -> list[Json]:
    stored = SOURCE_GEOMETRY if system.is_own else AsWKB("geometry")
    ids, outlines, table = read_buildings(layer, buildings, stored)
    # Clients take the type of the first outlines for that of all.
    parts, owners = shapely.get_parts(system.written(outlines), return_index=True)
    geometries = shapely.to_geojson(shapely.multipolygons(parts, indices=owners))
    rows = map_columns(table, as_json).to_pylist()
    return [
        {"type": "Feature", "id": id, "geometry": orjson.Fragment(geometry), "properties": row}
        for id, geometry, row in zip(ids.tolist(), geometries, rows, strict=True)
    ]
