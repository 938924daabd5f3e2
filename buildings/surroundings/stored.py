"""A layer's surroundings in the database: storing them, and loading all that classifying reads."""

from dataclasses import dataclass
from pathlib import Path

from buildings import store
from buildings.context import Context
from buildings.models import Layer
from buildings.records import Records
from core.arrays import Geometries, Integers


@dataclass(frozen=True)
class Inputs:
    """All that the models are told of a stored layer."""

    ids: Integers
    outlines: Geometries
    """In WGS 84."""
    records: Records
    context: Context
    night_light: Path | None


def load_inputs(layer: Layer) -> Inputs:
    extract = Layer.objects.live().filter(pk__in=[layer.context_id]).first()
    night_light = layer.night_light and layer.night_light.gdal_path()
    return Inputs(*store.load_buildings(layer), store.load_context(extract), night_light)
