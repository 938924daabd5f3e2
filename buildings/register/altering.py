"""Altering a register as one change, and reverting a change."""

from collections.abc import Iterable
from datetime import date
from itertools import repeat

from django.db import transaction
from django.db.models import Count, Q, QuerySet
from django.dispatch import Signal

from buildings.corrections import edits
from buildings.corrections.models import Edit
from buildings.models import IS_RETIRED, Building, Change, Layer
from buildings.register.alterations import Alteration, Ids
from buildings.register.tasks import classify_soon
from buildings.register.totals import following
from buildings.selection import select
from core import bulk
from core.errors import EavesError
from core.models import User

reverted = Signal()
"""Sent within the transaction of each revert, with the `change` and its `undoing`."""

# With these in every edit, the history can show the whole building as it then was.
REMEMBERED = ("source_id", "geometry", "source_geometry", "area_m2", "attributes", "retired")
REFUSED = {
    Edit.Kind.RESHAPED: (IS_RETIRED, "has been retired. Restore it first"),
    Edit.Kind.FLAGGED: (IS_RETIRED, "has been retired. Restore it first"),
    Edit.Kind.RETIRED: (IS_RETIRED, "has been retired already"),
    Edit.Kind.RESTORED: (~IS_RETIRED, "is in the register already"),
    Edit.Kind.CLEARED: (Q(flagged=False), "is not flagged for survey"),
}


@transaction.atomic
def alter(
    layer: Layer,
    alterations: Iterable[Alteration],
    user: User | None,
    note: str = "",
    imagery_date: date | None = None,
    model_version: str = "",
    action: Change.Action = Change.Action.ALTERED,
) -> Change:
    """Do them all, in this order, or none."""
    _lock(layer)
    if not (asked := [each for each in alterations if len(each.buildings)]):
        raise EavesError("That would change no building.")
    ids = {int(id) for each in asked for id in each.buildings}
    change = layer.note(
        action,
        user,
        building_id=min(ids) if len(ids) == 1 else None,
        building_count=len(ids),
        note=note,
        imagery_date=imagery_date,
        model_version=model_version,
    )
    with following(layer, select(layer).filter(id__in=ids)):
        for alteration in asked:
            _write(change, alteration)
    change.after = _tally(change.edits.all())
    change.save(update_fields=["after"])
    if action != Change.Action.EDITION:  # An edition has its whole layer classified.
        classify_soon(change)
    return change


@transaction.atomic
def revert(change: Change, user: User | None, buildings: Ids | None = None) -> Change:
    """Take back an alteration or a correction, for these buildings or for all."""
    layer = change.layer
    _lock(layer)
    change.refresh_from_db()
    if change.action == Change.Action.CORRECTED:
        undoing = edits.undo(change, user, buildings)
    elif change.action == Change.Action.EDITION and not change.building_count:
        # It brought only roads and the like, which a receiver puts back.
        undoing = layer.note(Change.Action.UNDONE, user)
        layer.changes.filter(pk=change.pk).update(undone_count=1)
    else:
        named = Q(id__in=change.edits.values("building") if buildings is None else buildings)
        with following(layer, select(layer).filter(named)):
            undoing = edits.undo(change, user, buildings)
        undoing.before = _tally(undoing.undone_edits.all())
        undoing.save(update_fields=["before"])
        classify_soon(undoing)
    reverted.send(Change, change=change, undoing=undoing)
    return undoing


def _lock(layer: Layer) -> None:
    layer.lock()
    if layer.deleted:
        raise EavesError("The layer has been deleted. Restore it under Data, and try again.")


def _write(change: Change, alteration: Alteration) -> None:
    layer, kind, ids = change.layer, alteration.kind, [int(id) for id in alteration.buildings]
    columns: bulk.Columns = {"id": ids, **alteration.columns}
    if kind == Edit.Kind.CREATED:
        # Or a detected layer's threshold would hide a building that a person vouches for.
        sure = None if layer.min_confidence is None else 1.0
        bulk.insert(
            Building, **columns, layer_id=repeat(layer.pk), detection_confidence=repeat(sure)
        )
        edits.note_creation(change, ids, REMEMBERED)
        return
    named = Building.with_retired.filter(layer=layer, id__in=ids)
    if named.count() != len(ids):
        raise EavesError("Name each building once, and only buildings of this layer.")
    if kind in REFUSED:
        unfit, why = REFUSED[kind]
        if building := named.filter(unfit).first():
            raise EavesError(f"Building {building} {why}.")
    edits.write(change, kind, columns, REMEMBERED)


def _tally(done: QuerySet[Edit]) -> dict[str, int]:
    """How many edits there are of each kind, with the retirements told apart by their reason."""
    rows = done.order_by().values_list("kind", "after__retired").annotate(Count("id"))
    return {why if kind == Edit.Kind.RETIRED else kind: count for kind, why, count in rows}
