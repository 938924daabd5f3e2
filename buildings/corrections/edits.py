"""Editing any number of buildings as one change, and undoing it.

Call these in a transaction that has locked the layer.
"""

from collections.abc import Mapping, Sequence

from django.db import connection
from django.db.models import Exists, Expression, OuterRef, QuerySet, Value
from django.db.models.functions import JSONObject

from buildings.corrections.models import Edit
from buildings.models import Building, Change
from core import bulk
from core.errors import EavesError
from core.models import User

NOTE_SQL = "INSERT INTO corrections_edit (change_id, building_id, before, after) {rows}"
RESTORE_SQL = """
UPDATE buildings_building AS building
SET ({columns}) = (SELECT {columns} FROM jsonb_populate_record(building, edit.before))
FROM corrections_edit AS edit WHERE edit.building_id = building.id AND edit.undone_by_id = %s
"""
# From here on, the planner must hear of a change's edits, or it joins them as if they were few.
MANY_EDITS = 1000


def edit(
    change: Change,
    buildings: QuerySet[Building],
    values: Mapping[str, Expression],
    remember: Sequence[str] = (),
) -> None:
    """Write the values. The history keeps the former ones, and the columns to `remember`."""
    before = JSONObject(**{name: name for name in (*values, *remember)})
    rows = buildings.order_by().values_list(Value(change.pk), "id", before, JSONObject(**values))
    query, parameters = rows.query.sql_with_params()
    with connection.cursor() as cursor:
        cursor.execute(NOTE_SQL.format(rows=query), parameters)
        if cursor.rowcount >= MANY_EDITS:
            bulk.analyse(Edit, "change_id")
    Building.objects.filter(edits__change=change).update(**values)


def undo(change: Change, user: User | None) -> Change:
    """Put back what the change replaced, except where a later change of the same still stands."""
    standing = Edit.objects.filter(undone_by=None)
    example = standing.filter(change=change).order_by().values_list("after", flat=True)[:1]
    if not example:
        raise EavesError(
            "That has been undone already."
            if change.undone_count
            else "Only a correction of buildings can be undone."
        )
    columns = list(example[0])
    later = standing.filter(
        building=OuterRef("building"), change__gt=change, after__has_any_keys=columns
    )
    undoing = change.layer.note(
        Change.Action.UNDONE,
        user,
        building_id=change.building_id,
        before=change.after,
        after=change.before,
    )
    count = standing.filter(~Exists(later), change=change).update(undone_by=undoing)
    if not count:
        raise EavesError("Nothing was undone: it has been corrected again since. Undo that first.")
    names = ", ".join(map(connection.ops.quote_name, columns))
    with connection.cursor() as cursor:
        cursor.execute(RESTORE_SQL.format(columns=names), [undoing.pk])
    undoing.building_count = count
    undoing.save()
    change.undone_count += count
    change.save()
    return undoing
