"""Ranking the library against a model or a picture."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from core.errors import EavesError
from retrieval import index, vectors
from retrieval.models import Entry, Likeness, Query
from retrieval.selection import ENTRIES
from retrieval.vectors import MODEL, VIEWS

OUTDATED = "This was described by an earlier version of Eaves. Try again once the jobs are done."


@dataclass(frozen=True)
class Match:
    model: Entry
    distance: float
    view: int | None


def of_model(entry: Entry, by: str, limit: int, **classes: Sequence[str]) -> list[Match]:
    stored = Likeness.objects.values_list("vectors", flat=True).get(entry=entry)
    matches = _rank(stored, MODEL, by, limit + 1, **classes)
    # An upload does find its copy in the library, but a building does not find its own extrusion.
    itself = entry.key if entry.in_library or not entry.upload_id else None
    return [match for match in matches if match.model.key != itself][:limit]


def of_query(query: Query, view: str, **order: Any) -> list[Match]:
    if query.label:
        return _rank(query.vectors, view, **order)
    if entry := query.entries.order_by("id").first():
        return of_model(entry, **order)
    raise EavesError("This query has no model or picture yet. Wait until its state is `ready`.")


def _rank(
    stored: bytes | memoryview, subject: str, by: str, limit: int, **classes: Sequence[str]
) -> list[Match]:
    space, spaces = vectors.space_of(subject, by), vectors.unpacked(stored)
    if space not in spaces:
        raise EavesError(OUTDATED)
    views = VIEWS.get(subject, [None])
    found = index.nearest(space, spaces[space][0], limit, rows=len(views), **classes)
    entries = ENTRIES.in_bulk([each.entry for each in found])
    return [
        Match(entries[each.entry], each.distance, views[each.row])
        for each in found
        if each.entry in entries
    ]
