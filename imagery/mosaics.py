"""A collection's mosaic: stored by the job that reads it, and kept at hand by each process."""

import threading
from functools import lru_cache
from typing import Any
from uuid import UUID

from django.contrib.gis.geos import Polygon

from core.crs import crs_label
from core.errors import EavesError
from imagery.models import Collection
from imagery.rasters.mosaic import Mosaic
from imagery.rasters.tiles import max_zoom
from imagery.sheets import root_of

MOSAICS_AT_HAND = 8

# A map asks for a dozen tiles at once, and only the first need parse the list of sheets.
_loading = threading.Lock()


def findings(collection: Collection, mosaic: Mosaic) -> dict[str, Any]:
    """The values of the fields that reading fills in."""
    in_place = not mosaic.sheets[0].path.is_relative_to(collection.home)
    return {
        "mosaic": {"in_place": in_place, **mosaic.as_json(root_of(collection, in_place))},
        "extent": Polygon.from_bbox(mosaic.bounds),
        "sheet_count": len(mosaic.sheets),
        "bytes": sum(sheet.path.stat().st_size for sheet in mosaic.sheets),
        "crs_name": crs_label(mosaic.crs),
        "band_roles": mosaic.bands,
        "metres_per_pixel": mosaic.metres_per_pixel,
        "square_km": mosaic.footprint(mosaic.metric_crs).area / 1e6,
        "max_zoom": max_zoom(mosaic),
    }


def mosaic_of(collection: Collection) -> Mosaic:
    with _loading:
        return _load(collection.key, collection.revision)


@lru_cache(MOSAICS_AT_HAND)
def _load(key: UUID, revision: int) -> Mosaic:
    collection = Collection.objects.filter(key=key, revision=revision).first()
    if not (collection and collection.mosaic):
        raise EavesError("This imagery has not been read yet. See how it stands under Data.")
    return Mosaic.from_json(collection.mosaic, root_of(collection, collection.mosaic["in_place"]))
