"""Deciding one case or many. Only here does what a detector found reach the register.

Every decision locks the register's layer first, so reviewers take turns and see each other's work.
"""

import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np
import shapely
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from buildings import store
from core import bulk
from core.errors import ConflictError, EavesError
from core.models import User
from core.polygons import shared_areas
from imagery.review import drawing
from imagery.review.applying import Plan, apply
from imagery.review.models import Case, Comparison, Decision, note_decisions
from imagery.review.selection import select
from imagery.review.standing import IN_THE_WAY_FROM_SHARE, Effect, Standing, standings

ACCEPTED = Decision.Verdict.ACCEPTED


@dataclass(frozen=True)
class Batch:
    """The decisions that were taken, or undone, at once."""

    id: uuid.UUID
    count: int
    skipped: int = 0


@transaction.atomic
def decide(
    case: Case,
    user: User,
    verdict: str,
    effect: str = "",
    note: str = "",
    outline: shapely.Geometry | None = None,
    replaces: int | None = None,
    despite_change: bool = False,
) -> Batch:
    comparison = case.comparison
    lock(comparison)
    case.refresh_from_db(fields=["state", "decision"])
    if case.decision_id != replaces:
        raise ConflictError(_overtaken(case))
    if case.state == Case.State.ACCEPTED:
        raise EavesError("This case has been accepted. Undo that before you decide it again.")
    if outline:
        drawing.require_near(case, outline)
    (standing,) = standings(comparison, Case.objects.filter(pk=case.pk), outline)
    if verdict == ACCEPTED:
        allowed = standing.effects(is_drawn=bool(outline))
        effect = effect or allowed[0]
        if standing.outdated and effect != Effect.NOTHING and not despite_change:
            raise ConflictError(f"{standing.outdated} Look at the case again.")
        if effect not in allowed:
            raise EavesError(f"That cannot be done here. Give one of: {', '.join(allowed)}.")
    return Batch(_record(comparison, [(standing, effect)], user, verdict, note, outline), 1)


@transaction.atomic
def decide_selection(
    comparison: Comparison,
    user: User | None,
    verdict: str,
    selection: dict[str, Any],
    effect: str = "",
    note: str = "",
    expected: int | None = None,
) -> Batch:
    lock(comparison)
    plan, skipped = plan_for(comparison, verdict, selection, effect)
    if expected is not None and expected != len(plan):
        raise ConflictError(
            f"This would now decide {len(plan):,} cases, not {expected:,}. "
            "Check the filter, and try again."
        )
    if not plan:
        raise EavesError("That would decide no case.")
    return Batch(_record(comparison, plan, user, verdict, note), len(plan), skipped)


def undecided(comparison: Comparison, verdict: str, selection: dict[str, Any]) -> QuerySet[Case]:
    """The open cases of a selection or, if it names other states, those that can be so decided."""
    cases = select(comparison, **selection).exclude(state__in=(ACCEPTED, verdict))
    return cases if selection.get("state") else cases.filter(state=Case.State.OPEN)


def plan_for(
    comparison: Comparison, verdict: str, selection: dict[str, Any], effect: str = ""
) -> tuple[Plan, int]:
    """What deciding a selection would do, and how many cases it would leave for a closer look."""
    found = standings(comparison, undecided(comparison, verdict, selection))
    if verdict != ACCEPTED:
        return [(each, "") for each in found], 0
    plan: Plan = []
    doubles = _doubles([each for each in found if each.change == Case.Kind.NEW])
    for each in found:
        if each.is_settled:
            plan.append((each, Effect.NOTHING))
        elif not each.outdated and each.case not in doubles:
            allowed = each.effects()
            plan += [(each, effect or allowed[0])] if not effect or effect in allowed else []
    return plan, len(found) - len(plan)


def lock(comparison: Comparison) -> None:
    comparison.register.lock()
    if comparison.register.deleted:
        raise EavesError("The register has been deleted. Restore it under Data, and try again.")


def _doubles(new: Sequence[Standing]) -> set[int]:
    """The cases that would make a building where one before them does, as a drawn one may."""
    outlines = np.array([each.outline for each in new], dtype=object)
    one, other, shared = shared_areas(outlines, outlines)
    smaller = np.minimum(shapely.area(outlines[one]), shapely.area(outlines[other]))
    later = one[(one > other) & (shared >= IN_THE_WAY_FROM_SHARE * smaller)]
    return {new[row].case for row in later}


def _overtaken(case: Case) -> str:
    if not (decision := case.decision):
        return "The decision that you saw has been undone. Look at the case again."
    done = "marked it for a site visit" if case.state == Case.State.VISIT else f"{case.state} it"
    return f"{decision.user or 'A colleague'} has already {done}. Their decision stands."


def _record(
    comparison: Comparison,
    plan: Plan,
    user: User | None,
    verdict: str,
    note: str,
    drawn: shapely.Geometry | None = None,
) -> uuid.UUID:
    change, buildings = apply(comparison, plan, user, note)
    batch, ids = uuid.uuid4(), bulk.reserve_ids(Decision, len(plan))
    bulk.insert(
        Decision,
        id=ids,
        case_id=(each.case for each, _ in plan),
        replaces_id=(each.decision for each, _ in plan),
        effect=(str(effect) for _, effect in plan),
        building_id=buildings,
        change_id=(None if effect == Effect.NOTHING else change for _, effect in plan),
        outline=repeat(store.ewkb(np.array([drawn]))[0]),
        batch=repeat(batch),
        verdict=repeat(str(verdict)),
        note=repeat(note),
        user_id=repeat(user and user.pk),
        time=repeat(timezone.now()),
    )
    decided = {each.case: id for (each, _), id in zip(plan, ids, strict=True)}
    # The same case in other comparisons shares the decision that is replaced, and so this one.
    replaced = {each.decision: decided[each.case] for each, _ in plan if each.decision}
    same = Case.objects.filter(decision__in=replaced).exclude(comparison=comparison)
    decided |= {case: replaced[former] for case, former in same.values_list("id", "decision")}
    bulk.update(Case, id=decided, decision_id=decided.values(), state=repeat(str(verdict)))
    note_decisions(comparison.register_id)
    return batch
