"""Leaving a register's buildings out by the values in its columns."""

from typing import Any

from django.db.models import F

from buildings import attributes, preview, store
from buildings.models import Layer
from buildings.records import texts
from core import bulk

SAMPLED_BUILDINGS = 20_000


def describe(layer: Layer) -> list[dict[str, Any]]:
    """The source's columns with their commonest values, from an even sample of its buildings."""
    step = layer.building_count // SAMPLED_BUILDINGS + 1
    sample = layer.buildings.alias(rest=F("id") % step).filter(rest=0)
    rows = bulk.read(sample.annotate(json=store.ATTRIBUTES_AS_TEXT), "json")
    return preview.describe_columns(store.source_columns(layer, rows["json"]))


def require_columns(layer: Layer, options: dict[str, Any]) -> None:
    """Refuse a misspelt column now, and not after an hour's detection."""
    blank = attributes.read_schema(layer.schema).empty_table()
    for rule in options.get("leave_out_values", []):
        texts(blank, rule["column"])
