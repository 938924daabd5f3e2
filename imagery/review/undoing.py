"""Taking decisions back, from the review or from a building's history."""

from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import OuterRef, Q, QuerySet, TextField, Value
from django.db.models.functions import Coalesce, Now

from buildings.models import Change
from buildings.register.altering import revert
from core.errors import EavesError
from core.models import User
from imagery.review.deciding import Batch, lock
from imagery.review.models import Case, Decision, note_decisions


def undoable(batch: UUID | str, case: int | None = None) -> QuerySet[Decision]:
    decisions = Decision.objects.filter(batch=batch).standing()
    return decisions if case is None else decisions.filter(cases=case)


@transaction.atomic
def undo(batch: UUID, user: User | None, case: int | None = None) -> Batch:
    """Take back what still stands of a batch, or of one case in it, and revert the register."""
    comparison = Decision.objects.filter(batch=batch)[0].case.comparison
    lock(comparison)
    decisions = undoable(batch, case)
    if not (count := decisions.count()):
        raise EavesError("That has been undone already, or the case has been decided again since.")
    applied = decisions.exclude(change=None)
    if (first := applied.first()) and first.change:
        # This comes back through `follow_revert`, but for buildings that have changed again.
        revert(first.change, user, list(applied.values_list("building", flat=True)))
    _reopen(decisions.filter(change=None), user, comparison.register_id)
    skipped = decisions.count()
    return Batch(batch, count - skipped, skipped)


def follow_revert(change: Change, undoing: Change, **_: Any) -> None:
    """Reopen the cases that made a reverted change, and those that found it made already."""
    if change.action != Change.Action.CORRECTED:
        theirs = Decision.objects.filter(building__in=undoing.undone_edits.values("building"))
        relied = Q(effect=Decision.Effect.NOTHING, time__gt=change.time)
        moot = theirs.filter(Q(change=change) | relied, undone=None)
        _reopen(moot, undoing.user, change.layer_id)


def _reopen(decisions: QuerySet[Decision], user: User | None, register: int) -> None:
    """Put each of their cases back as it was before: open, or under the decision it replaced."""
    former = Decision.objects.filter(pk=OuterRef("decision"))
    Case.objects.filter(decision__in=decisions).update(
        decision=former.values("replaces"),
        state=Coalesce(
            former.values("replaces__verdict"), Value(Case.State.OPEN), output_field=TextField()
        ),
    )
    decisions.update(undone=Now(), undone_by=user)
    note_decisions(register)
