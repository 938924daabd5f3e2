"""Editing any number of buildings as one change, and undoing it.

Call these in a transaction that has locked the layer.
"""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from django.contrib.gis.db.models import GeometryField
from django.db import connection
from django.db.models import (
    BooleanField,
    Exists,
    Expression,
    Func,
    OuterRef,
    QuerySet,
    TextField,
    Value,
)
from django.db.models.functions import JSONObject

from buildings.corrections.models import Edit
from buildings.models import Building, Change, Retirement
from core import bulk
from core.errors import EavesError
from core.models import User

NOTE_SQL = "INSERT INTO corrections_edit (change_id, kind, building_id, before, after) {rows}"
WRITTEN_SQL = """
SELECT %s, %s, id, {before}, {after} FROM changes JOIN buildings_building AS building USING (id)
ORDER BY id
"""
CREATED_SQL = """
SELECT %s, %s, id, jsonb_build_object('retired', %s::text), {after}
FROM buildings_building AS building WHERE id = ANY(%s) ORDER BY id
"""
# Where one change wrote a column twice, the value from before the first time comes last, and wins.
RESTORE_SQL = """
UPDATE buildings_building AS building
SET ({columns}) = (SELECT {columns} FROM jsonb_populate_record(building, former.columns))
FROM (
    SELECT building_id, jsonb_object_agg(key, value ORDER BY id DESC) AS columns
    FROM corrections_edit, jsonb_each(before) WHERE undone_by_id = %s AND after ? key
    GROUP BY building_id
) AS former WHERE former.building_id = building.id
"""
# From here on, the planner must hear of a change's edits, or it joins them as if they were few.
MANY_EDITS = 1000


def edit(
    change: Change,
    buildings: QuerySet[Building],
    values: Mapping[str, Expression],
    remember: Sequence[str] = (),
) -> None:
    """Correct the buildings alike. The history keeps the former values, and those to `remember`."""
    before = JSONObject(**{name: name for name in (*values, *remember)})
    heading = Value(change.pk), Value(Edit.Kind.CORRECTED.value), "id"
    rows = buildings.order_by().values_list(*heading, before, JSONObject(**values))
    _note(*rows.query.sql_with_params())
    Building.objects.filter(edits__change=change).update(**values)


def write(change: Change, kind: Edit.Kind, columns: bulk.Columns, remember: Sequence[str]) -> None:
    """The same, with values of its own for each building that the column `id` names."""
    names = columns.keys() - {"id"}
    before, after = _as_json("building", {*names, *remember}), _as_json("changes", names)
    with bulk.updating(Building, columns):
        _note(WRITTEN_SQL.format(before=before, after=after), [change.pk, kind.value])


def note_creation(change: Change, ids: list[int], names: Sequence[str]) -> None:
    """Note these columns of new buildings. Nothing is deleted, so an undo will retire them."""
    parameters = [change.pk, Edit.Kind.CREATED.value, Retirement.WITHDRAWN.value, ids]
    _note(CREATED_SQL.format(after=_as_json("building", names)), parameters)


def undo(change: Change, user: User | None, buildings: Collection[int] | None = None) -> Change:
    """Put back what the change replaced, except where a later change of the same still stands."""
    standing = change.edits.filter(undone_by=None).order_by()
    if buildings is not None:
        standing = standing.filter(building__in=list(buildings))
    keys = Func("after", function="jsonb_object_keys", output_field=TextField())
    if not (columns := list(standing.values_list(keys, flat=True).distinct())):
        raise EavesError(
            "That has been undone already."
            if change.undone_count
            else "Only a correction of buildings, or an alteration of them, can be undone."
        )
    undoing = change.layer.note(
        Change.Action.UNDONE,
        user,
        building_id=change.building_id,
        before=change.after,
        after=change.before,
    )
    standing.exclude(Exists(_overtaken(change))).update(undone_by=undoing)
    names = ", ".join(map(connection.ops.quote_name, columns))
    with connection.cursor() as cursor:
        cursor.execute(RESTORE_SQL.format(columns=names), [undoing.pk])
        count = cursor.rowcount
    if not count:
        again = "corrected" if change.action == Change.Action.CORRECTED else "changed"
        raise EavesError(f"Nothing was undone: it has been {again} again since. Undo that first.")
    if count == 1:
        undoing.building_id = undoing.undone_edits.values_list("building", flat=True)[0]
    undoing.building_count = count
    undoing.save()
    change.undone_count += count
    change.save()
    return undoing


def _overtaken(change: Change) -> QuerySet[Edit]:
    """The change's edits of the outer query's building, if a later one wrote the same columns."""
    keys = Func(OuterRef("after"), template="ARRAY(SELECT jsonb_object_keys(%(expressions)s))")
    same = Func("after", keys, function="jsonb_exists_any", output_field=BooleanField())
    later = Edit.objects.filter(
        same, building=OuterRef("building"), change__gt=change, undone_by=None
    )
    return change.edits.filter(Exists(later), building=OuterRef("building"))


def _as_json(table: str, names: Collection[str]) -> str:
    """SQL for a row's columns. Geometry goes as hexadecimal WKB, since GeoJSON would round it."""
    pairs = (
        f"'{field.column}', {table}.{field.column}{'::text' * isinstance(field, GeometryField)}"
        for field in Building._meta.concrete_fields
        if field.column in names
    )
    return f"jsonb_build_object({', '.join(pairs)})"


def _note(query: str, parameters: Sequence[Any]) -> None:
    with connection.cursor() as cursor:
        cursor.execute(NOTE_SQL.format(rows=query), parameters)
        if cursor.rowcount >= MANY_EDITS:
            bulk.analyse(Edit, "change_id", "building_id", "undone_by_id", "kind")
