"""Each edit, revert and open case as a row that says what to do to one building."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime
from heapq import merge
from itertools import chain
from typing import Any

from django.contrib.gis.db.models.functions import AsWKB
from django.db.models import F, OuterRef, QuerySet, Subquery
from django.db.models.functions import Coalesce

from buildings.corrections.correcting import COLUMNS
from buildings.corrections.models import Edit
from buildings.labels import PREDICTED
from buildings.models import OWN_ID_PREFIX
from core.bulk import BATCH_ROWS
from imagery.handover.scope import Scope
from imagery.review.models import Case, Decision

type Values = dict[str, Any]

ACCEPTED, REVERT = "accepted", "revert"
UNDECIDED = "undecided"
"""The action of a case, so that no script takes it for a change."""
STATUS_OF_CASE = {Case.State.OPEN: "unreviewed", Case.State.VISIT: "site_visit"}
OPPOSITES: dict[str, str] = {
    Edit.Kind.CREATED: Edit.Kind.RETIRED,
    Edit.Kind.RESTORED: Edit.Kind.RETIRED,
    Edit.Kind.RETIRED: Edit.Kind.RESTORED,
}


@dataclass(slots=True)
class Row:
    """An empty text or None means that it does not apply."""

    status: str
    action: str = ""
    source_id: str = ""
    eaves_id: str = ""
    address: str = ""
    field: str = ""
    old_value: str = ""
    new_value: str = ""
    changed_by: str = ""
    changed_at: datetime | None = None
    reverts: datetime | None = None
    imagery: date | None = None
    model: str = ""
    note: str = ""
    case_id: int | None = None
    finding: str = ""
    confidence: float | None = None

    before: bytes | None = None
    """WKB in the layer's CRS, as are the next two."""
    after: bytes | None = None
    unchanged: bytes | None = None
    proposed: bytes | None = None
    """WKB in WGS 84."""

    def name(self, *ids: str | None) -> None:
        """By the first official id among these, and the first that Eaves gave."""
        for id in filter(None, reversed(ids)):
            setattr(self, "eaves_id" if id.startswith(OWN_ID_PREFIX) else "source_id", id)


def rows_of(scope: Scope) -> Iterator[Row]:
    """In the order in which they are to be applied, and then the cases."""
    done = _records(scope.standing(), "change", "id")
    undone = _records(scope.reverted(), "undone_by", "-id")
    records = merge(done, undone, key=lambda record: record["act"])
    return chain(map(_of_edit, records), _of_cases(scope.cases()))


def _records(edits: QuerySet[Edit], act: str, order: str) -> Iterator[Values]:
    decisions = Decision.objects.filter(change=OuterRef("change"), building=OuterRef("building"))
    records = edits.order_by(f"{act}_id", order).values(
        *("kind", "before", "after", "undone_by"),
        *(f"building__{name}" for name in ("source_id", "address", "source_geometry")),
        recorded_use=F("building__recorded_use"),
        recorded_use_type=F("building__recorded_type"),
        made=F("change__time"),
        case=Subquery(decisions.values("case")[:1]),
        finding=Subquery(decisions.values("case__change")[:1]),
        act=F(act),
        user=F(f"{act}__user__username"),
        **{name: F(f"{act}__{name}") for name in ("time", "note", "imagery_date", "model_version")},
    )
    return records.iterator(BATCH_ROWS)


def _of_edit(record: Values) -> Row:
    kind: str = record["kind"]
    is_revert = record["undone_by"] is not None
    row = Row(
        REVERT if is_revert else ACCEPTED,
        address=record["building__address"],
        changed_by=record["user"] or "",
        changed_at=record["time"],
        reverts=record["made"] if is_revert else None,
        imagery=record["imagery_date"],
        model=record["model_version"],
        note=record["note"],
        case_id=record["case"],
        finding=record["finding"] or "",
    )
    old, new = record["before"], record["before"] | record["after"]
    row.name(record["building__source_id"], new.get("source_id"))
    if kind == Edit.Kind.CORRECTED:
        row.action, row.unchanged = kind, record["building__source_geometry"]
        row.field, *values = _correction(record)
        row.old_value, row.new_value = values[::-1] if is_revert else values
    elif is_revert:
        _alter(row, OPPOSITES.get(kind, kind), new, new | old)
    else:
        _alter(row, kind, old, new)
    return row


def _correction(record: Values) -> tuple[str, str, str]:
    """The field, and its values before and after. A prediction is no value of the register's."""
    before = record["before"]
    field = next(name for name in COLUMNS if name in before)
    return (
        field,
        "" if before[f"{field}_source"] == PREDICTED else before[field],
        record["after"][COLUMNS[field]] or record.get(f"recorded_{field}", ""),
    )


def _alter(row: Row, kind: str, old: Values, new: Values) -> None:
    match kind:
        case Edit.Kind.CREATED | Edit.Kind.RESTORED:
            row.action, row.after = kind, _outline(new)
        case Edit.Kind.RETIRED:
            row.action, row.before = new["retired"], _outline(old)
        case Edit.Kind.RESHAPED:
            row.action, row.before, row.after = kind, _outline(old), _outline(new)
        case _:
            row.action = Edit.Kind.FLAGGED if new["flagged"] else Edit.Kind.CLEARED
            row.unchanged = _outline(new)
            row.proposed = bytes.fromhex(new["proposed_outline"] or "") or None


def _outline(values: Values) -> bytes:
    return bytes.fromhex(values["source_geometry"].removeprefix("\\x"))


def _of_cases(cases: QuerySet[Case]) -> Iterator[Row]:
    records = cases.order_by("-priority", "id").values(
        *("id", "change", "state", "confidence"),
        *(f"building__{name}" for name in ("source_id", "address", "source_geometry")),
        *("comparison__date", "comparison__model_version", "decision__note"),
        *("decision__time", "decision__user__username"),
        outline=AsWKB(Coalesce("decision__outline", "proposed")),
    )
    for record in records.iterator(BATCH_ROWS):
        row = Row(
            STATUS_OF_CASE[record["state"]],
            UNDECIDED,
            address=record["building__address"] or "",
            changed_by=record["decision__user__username"] or "",
            changed_at=record["decision__time"],
            imagery=record["comparison__date"],
            model=record["comparison__model_version"],
            note=record["decision__note"] or "",
            case_id=record["id"],
            finding=record["change"],
            confidence=record["confidence"],
            unchanged=record["building__source_geometry"],
            proposed=record["outline"],
        )
        row.name(record["building__source_id"])
        yield row
