"""Changing a layer's districts and assumptions, each with its entry in the history."""

from collections.abc import Mapping
from typing import Any

from django.db import transaction
from django.db.models import Model

from buildings.districts.models import Assumptions, District, Placement
from buildings.districts.placing import hold_districts
from buildings.models import Change, Layer
from core.models import User

# What the history calls each field.
ASSUMPTION_WORDS = {
    "area_per_person_m2": "floor area per person",
    "house_floors": "floors assumed for houses",
    "apartments_floors": "floors assumed for apartments",
}
DISTRICT_WORDS = {"population": "population of {}", "complete": "completeness of {}"}


@transaction.atomic
def edit_assumptions(layer: Layer, user: User | None, **values: Any) -> None:
    hold_districts(layer)
    _edit(Assumptions.of(layer), layer, user, values, ASSUMPTION_WORDS)


@transaction.atomic
def edit_district(district: District, user: User | None, **values: Any) -> None:
    hold_districts(district.layer)
    district.refresh_from_db(fields=list(DISTRICT_WORDS))
    words = {field: text.format(district.name) for field, text in DISTRICT_WORDS.items()}
    _edit(district, district.layer, user, values, words)


def _edit(
    row: Model, layer: Layer, user: User | None, values: Mapping[str, Any], words: Mapping[str, str]
) -> None:
    changed = {field: value for field, value in values.items() if getattr(row, field) != value}
    if changed:
        before = {words[field]: getattr(row, field) for field in changed}
        for field, value in changed.items():
            setattr(row, field, value)
        row.save()
        after = {words[field]: value for field, value in changed.items()}
        layer.note(Change.Action.EDITED, user, before=before, after=after)


def clear_districts(layer: Layer) -> dict[str, Any]:
    """Take a layer's districts off, and give what the history keeps. Call it in a transaction."""
    hold_districts(layer)
    totals = layer.districts.exclude(population=None).values_list("name", "population")
    file = layer.districts.values_list("file", flat=True).first()
    before = {"districts": file, "populations": dict(totals)}
    Placement.objects.filter(building__layer=layer).delete()
    layer.districts.all().delete()
    return before


@transaction.atomic
def remove_districts(layer: Layer, user: User | None) -> None:
    before = clear_districts(layer)
    if before["districts"]:
        layer.note(Change.Action.EDITED, user, before=before, after={"districts": None})
