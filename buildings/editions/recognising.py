"""Telling that a file is evidently a newer edition of a layer."""

import math

import shapely
from django.contrib.gis.db.models.functions import AsWKB
from django.contrib.gis.geos import GEOSGeometry, Polygon
from django.db.models import Q

from buildings import attributes
from buildings.editions.cells import ROW_NUMBERS, in_our_names
from buildings.editions.outlines import overlaps
from buildings.editions.pairing import WITH_OTHER_ID
from buildings.footprints import Footprints
from buildings.formats import osm
from buildings.models import Layer, LayerQuerySet
from core import bulk

BUILDINGS_SAMPLED = 50
# Of the file's outlines, and of the layer's columns, at least this share is in the other.
SHARED_FROM = 0.5


def updatable() -> LayerQuerySet:
    return Layer.objects.live().filter(holds=Layer.Holds.BUILDINGS, upload__isnull=False)


def layer_renewed_by(file: Footprints) -> Layer | None:
    """The newest layer with the same kind of source, columns and outlines."""
    extent = Polygon.from_bbox(shapely.total_bounds(file.outlines).tolist())
    layers = updatable().filter(extent__bboverlaps=extent).defer("flaws")
    alike = (each for each in layers if _same_source(each, file) and _same_outlines(each, file))
    return next(alike, None)


def _same_source(layer: Layer, file: Footprints) -> bool:
    """A register may have been copied into OpenStreetMap, and is still another source."""
    if osm.FORMAT in (layer.format, file.format) and not file.exported:
        return layer.format == file.format
    names = attributes.read_schema(layer.schema).names
    ours = [name for name in names if name.lower() not in ROW_NUMBERS]
    shared = set(in_our_names(file.attributes.column_names, ours)).intersection(ours)
    return len(shared) >= SHARED_FROM * len(ours)


def _same_outlines(layer: Layer, file: Footprints) -> bool:
    sample = file.outlines[:: math.ceil(len(file) / BUILDINGS_SAMPLED)]
    points = (GEOSGeometry(each.wkt, srid=4326) for each in shapely.point_on_surface(sample))
    under = Q(*(Q(geometry__bboverlaps=point) for point in points), _connector=Q.OR)
    found = bulk.read(layer.buildings.filter(under).annotate(wkb=AsWKB("geometry")), "wkb")
    met = overlaps(sample, shapely.from_wkb(found["wkb"]))
    return len(set(met.one[met.likeness >= WITH_OTHER_ID])) >= SHARED_FROM * len(sample)
