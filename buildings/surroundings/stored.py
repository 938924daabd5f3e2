"""Surroundings in the database: storing them, and loading all that classifying a layer reads."""

from dataclasses import dataclass, replace
from itertools import repeat
from pathlib import Path
from typing import Any

import shapely
from django.contrib.gis.db.models.functions import AsWKB
from django.contrib.gis.geos import Polygon
from django.db.models import Q

from buildings import background, store
from buildings.context import Context
from buildings.models import Feature, Layer
from buildings.records import Columns, Records
from buildings.surroundings.files import Categorised
from buildings.surroundings.sources import sources_of, widened
from core import bulk
from core.arrays import Geometries, Integers


@dataclass(frozen=True)
class Inputs:
    """All that the models are told of a stored layer."""

    ids: Integers
    outlines: Geometries
    """In WGS 84."""
    records: Records
    sources: dict[Layer, Context]
    """Its extract and the city's own layers, each with what it has near these buildings."""
    night_light: Path | None
    last_change: int
    """The layer's newest, from before anything was read."""

    @property
    def context(self) -> Context:
        return Context.joined(self.sources.values())


def load_inputs(layer: Layer, near: Q = store.EVERYWHERE) -> Inputs:
    """`near` is a filter on `geometry`, for buildings and surroundings alike."""
    last_change = layer.changes.values_list("id", flat=True).first() or 0
    sources = {source: _load_features(source, layer, near) for source in sources_of(layer)}
    night_light = layer.night_light.path if layer.night_light else None
    return Inputs(*store.load_buildings(layer, near), sources, night_light, last_change)


def _load_features(source: Layer, around: Layer, near: Q) -> Context:
    rows = source.features.filter(near, geometry__bboverlaps=widened(around.extent)).order_by("id")
    columns = bulk.read(rows.annotate(wkb=AsWKB("geometry")), "wkb", "key", "value", "name")
    geometry, own = shapely.from_wkb(columns.pop("wkb")), source.holds != Layer.Holds.BUILDINGS
    return Context(geometry, **columns, partial=own)


def save_own_layer(file: Categorised, **details: Any) -> Layer:
    """Store a file of POIs, roads or land use as a layer that has no buildings."""
    context = file.context()
    layer = store.create_layer(
        replace(file.features, geometry=file.features.geometry[:0], context=context),
        Columns(name=file.meanings.name or "", use=file.meanings.category or "", unknown=()),
        extent=Polygon.from_bbox(shapely.total_bounds(context.geometry).tolist()),
        **details,
    )
    add_features(layer, context)
    return layer


def add_features(layer: Layer, context: Context) -> None:
    role, min_zoom = background.roles(context)
    bulk.insert(
        Feature,
        layer_id=repeat(layer.pk),
        geometry=store.ewkb(context.geometry),
        key=context.key,
        value=context.value,
        name=context.name,
        role=role,
        min_zoom=min_zoom,
    )
    bulk.analyse(Feature, "layer_id")
