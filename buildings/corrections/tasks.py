"""Correcting and undoing, as requests do it at once and as jobs do it for many buildings."""

from collections.abc import Sequence
from typing import Any

from django.db import transaction

from buildings.building_serializers import ChangeSerializer
from buildings.corrections.correcting import Correction, correct
from buildings.models import Building, Change, Layer
from buildings.register.altering import revert
from buildings.selection import select
from buildings.tasks import live_layer
from core.errors import EavesError
from core.jobs.queue import Result
from core.models import Job, User
from core.progress import Progress


@transaction.atomic
def correct_building(
    building: Building, user: User, field: str, value: str, replaces: str | None = None
) -> Change:
    layer, correction = building.layer, Correction(field, value)
    layer.lock()
    alone = layer.buildings.filter(pk=building.pk)
    if not alone.exists():
        raise EavesError("This building has been retired. Restore it first.")
    if replaces is not None and not alone.filter(**{correction.column: replaces}).exists():
        raise EavesError("Someone else has just corrected this building. Their answer stands.")
    return correct(layer, correction.pending(alone), correction, user)


@transaction.atomic
def correct_selection(
    layer: Layer,
    user: User | None,
    field: str,
    value: str,
    selection: dict[str, Any],
    overwrite: Sequence[str] = (),
    expected: int | None = None,
) -> Change:
    layer.lock()
    correction = Correction(field, value)
    targets = correction.targets(select(layer, **selection), overwrite)
    return correct(layer, targets, correction, user, expected)


def correct_many(job: Job, progress: Progress, layer: int, **order: Any) -> Result:
    progress(0, "Correcting the buildings")
    change = correct_selection(live_layer(layer), job.owner, **order)
    progress(1, f"Corrected {change.building_count:,} buildings")
    return ChangeSerializer(change).data


def undo_many(job: Job, progress: Progress, change: int) -> Result:
    progress(0, "Putting back what was there")
    undoing = revert(Change.objects.get(pk=change), job.owner)
    progress(1, f"Undid the change of {undoing.building_count:,} buildings")
    return ChangeSerializer(undoing).data
