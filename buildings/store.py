"""Between the arrays that the methods use and the rows that the database keeps."""

import math
from dataclasses import asdict, fields
from itertools import repeat
from typing import Any

import numpy as np
import pyarrow as pa
import shapely
from django.contrib.gis.db.models.functions import AsWKB
from django.contrib.gis.geos import Polygon
from django.db.models import Q, QuerySet, TextField
from django.db.models.functions import Cast

from buildings import attributes
from buildings.classification import Predictions
from buildings.clues import Clues
from buildings.corrections.models import Edit
from buildings.footprints import Footprints
from buildings.labels import Labels
from buildings.measures import measure
from buildings.models import Building, Classification, Layer
from buildings.records import Columns, Records
from buildings.selection import search_words
from core import bulk
from core.arrays import Floats, Geometries, Integers, Texts
from core.crs import crs_label

ATTRIBUTES_AS_TEXT = Cast("attributes", TextField())
EVERYWHERE = Q()
CLASSIFIED_BY = ("geometry", "attributes", "retired")
"""An edit of any of these columns makes a building's predictions out of date."""


def save_layer(footprints: Footprints, columns: Columns, records: Records, **details: Any) -> Layer:
    extent = Polygon.from_bbox(shapely.total_bounds(footprints.outlines).tolist())
    layer = create_layer(footprints, columns, extent=extent, **details)
    add_buildings(layer, footprints, records)
    bulk.analyse(Building, "layer_id")
    return layer


def create_layer(footprints: Footprints, columns: Columns, **details: Any) -> Layer:
    """The layer's own row, without its buildings."""
    return Layer.objects.create(
        format=footprints.format,
        crs=footprints.crs.to_wkt(),
        crs_name=crs_label(footprints.crs),
        schema=footprints.attributes.schema.serialize().to_pybytes(),
        columns=asdict(columns),
        flaws=[asdict(flaw) for flaw in footprints.flaws],
        building_count=len(footprints),
        feature_count=len(footprints.context),
        **details,
    )


def add_buildings(layer: Layer, footprints: Footprints, records: Records, **more: Floats) -> None:
    bulk.insert(
        Building,
        layer_id=repeat(layer.pk),
        **outline_columns(footprints.outlines, footprints.geometry),
        **record_columns(footprints.attributes, records),
        **more,
    )


def outline_columns(outlines: Geometries, source: Geometries) -> bulk.Columns:
    """What a building stores of its flat WGS 84 outline, and of the same in its layer's CRS."""
    area_m2, courtyards = measure(outlines)
    return {
        "geometry": ewkb(outlines),
        "source_geometry": shapely.to_wkb(source, flavor="iso"),
        "area_m2": area_m2,
        "courtyards": courtyards,
    }


def record_columns(source: pa.Table, records: Records) -> bulk.Columns:
    """What a building stores of the source's columns. Each column can be read only once."""
    return {
        "source_id": records.source_id,
        "attributes": attributes.to_json(source),
        "name": records.name,
        "address": records.address,
        "floors": (None if math.isnan(floors) else floors for floors in records.floors.tolist()),
        "search_words": map(search_words, records.name + " " + records.address),
        **{field.name: getattr(records, field.name) for field in fields(Labels)},
    }


def load_buildings(layer: Layer, near: Q = EVERYWHERE) -> tuple[Integers, Geometries, Records]:
    """A layer's ids, outlines and records. No prediction is among them."""
    rows = layer.buildings.filter(near).annotate(wkb=AsWKB("geometry")).order_by("id")
    stored = (field.name for field in fields(Records) if field.name != "clues")
    columns = bulk.read(rows.annotate(json=ATTRIBUTES_AS_TEXT), "id", "wkb", "json", *stored)
    source = source_columns(layer, columns.pop("json"))
    ids, outlines = columns.pop("id").astype(int), shapely.from_wkb(columns.pop("wkb"))
    floors = columns.pop("floors").astype(float)
    clues = Clues.of(source, layer.columns.get("use", ""), len(ids))
    return ids, outlines, Records(floors=floors, clues=clues, **columns)


def source_columns(layer: Layer, rows: Texts) -> pa.Table:
    """The source's own table, from its buildings' `ATTRIBUTES_AS_TEXT`."""
    return attributes.from_json(rows.tolist(), attributes.read_schema(layer.schema))


def altered_after(layer: Layer, change: int) -> QuerySet[Building]:
    """The buildings that later changes have created, reshaped, updated or brought back."""
    later = list(layer.changes.filter(id__gt=change).values_list("id", flat=True))
    edits = Edit.objects.filter(
        Q(change__in=later) | Q(undone_by__in=later), after__has_any_keys=CLASSIFIED_BY
    )
    return layer.buildings.filter(id__in=edits.values("building"))


def save_predictions(
    layer: Layer, ids: Integers, predictions: Predictions, last_change: int
) -> Classification:
    """Those altered after the `last_change` that the models saw are left to their own job."""
    layer.lock()
    current = ~np.isin(ids, list(altered_after(layer, last_change).values_list("id", flat=True)))
    ids, predictions = ids[current], predictions[current]
    classification = layer.classifications.create(
        shape_version=predictions.shape_version,
        use_version=predictions.use_version,
        use_basis=predictions.use_basis,
    )
    bulk.update(
        Building,
        id=ids,
        classification_id=repeat(classification.pk),
        p_residential=predictions.p_residential,
        type_if_residential=predictions.type_if_residential,
        type_if_not=predictions.type_if_not,
        reasons=predictions.reasons,
        predicted_shape=predictions.shape,
        shape_confidence=predictions.shape_confidence,
        shape_probabilities=(row.tolist() for row in predictions.shape_probabilities),
    )
    return classification


def ewkb(geometries: Geometries) -> Texts:
    return shapely.to_wkb(shapely.set_srid(geometries, 4326), hex=True, include_srid=True)
