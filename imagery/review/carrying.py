"""Carrying decisions over to a new comparison of the same register. Lock that layer first."""

from collections import defaultdict

import numpy as np
import shapely
from django.db.models import F, Q, QuerySet
from django.db.models.functions import Coalesce

from core import bulk
from core.arrays import Geometries, Integers, Mask
from core.crs import WGS84, metric_zones, reproject
from imagery.review import columns, recurrence
from imagery.review.columns import Table
from imagery.review.models import Case, Comparison, Decision

REJECTED, VISIT = Decision.Verdict.REJECTED, Decision.Verdict.VISIT


def carry_over(comparison: Comparison, roofed: Integers) -> int:
    """Give each case the decision that already answers it. Returns how many got one.

    `roofed` are the buildings on which the comparison found a roof.
    """
    decisions = Decision.objects.standing().filter(case__comparison__register=comparison.register)
    # To reject a drawing is to discard it, which says nothing about the ground.
    decisions = decisions.exclude(verdict=REJECTED, case__origin=Case.Origin.DRAWN)
    earlier = columns.read(
        decisions.annotate(
            subject=Coalesce("building", "case__building"),
            height_m=F("case__height_m"),
            is_same_flight=_flown_with(comparison, "case__comparison"),
            has_lapsed=_has_lapsed(comparison),
        ),
        *("id", "verdict", "subject", "height_m", "is_same_flight", "has_lapsed"),
        outline="case__proposed",
    )
    cases = columns.read(
        comparison.cases.order_by("-size_m2"),
        *("id", "building", "height_m"),
        point="point",
        before="footprint",
        outline="proposed",
    )
    answers = _answers(cases, earlier)
    answered = columns.take(earlier, np.array([*answers.values()], dtype=int))
    bulk.update(
        Case, id=cases["id"][[*answers]], decision_id=answered["id"], state=answered["verdict"]
    )
    due = decisions.filter(verdict=VISIT).exclude(cases__comparison=comparison)
    copies = _copy_cases(due, comparison)
    _note_roofs(decisions, comparison, roofed)
    return len(answers) + copies


def _flown_with(comparison: Comparison, other: str) -> Q:
    """Whether another comparison, given as a lookup, looked at the very same imagery."""
    same = Q(**{f"{other}__detections": comparison.detections_id})
    if comparison.collection_id:
        same |= Q(**{f"{other}__collection": comparison.collection_id})
    return same


def _has_lapsed(comparison: Comparison) -> Q:
    """A roof that was seen after its demolition was rejected, and is gone again, is news."""
    is_later = Q(roof_seen_in__isnull=False)
    if comparison.date:
        is_later &= Q(roof_seen_in__date=None) | Q(roof_seen_in__date__lt=comparison.date)
    return is_later & ~_flown_with(comparison, "roof_seen_in")


def _note_roofs(decisions: QuerySet[Decision], comparison: Comparison, roofed: Integers) -> None:
    doubted = decisions.filter(verdict=REJECTED, case__change=Case.Kind.DEMOLISHED)
    rows = columns.read(doubted.filter(roof_seen_in=None), "id", "case__building")
    seen = rows["id"][np.isin(rows["case__building"].astype(int), roofed)]
    Decision.objects.filter(id__in=seen.tolist()).update(roof_seen_in=comparison)


def _answers(cases: Table, earlier: Table) -> dict[int, int]:
    """For rows of `cases`, the row of the newest decision that holds for it."""
    ones, others = _pairs(cases, earlier)
    if not len(ones):
        return {}
    holds = _still_holds(columns.take(cases, ones), columns.take(earlier, others))
    answers: dict[int, int] = {}
    taken = set()
    for one, other in sorted(zip(ones[holds].tolist(), others[holds].tolist(), strict=True)):
        # A rejection answers every piece of what it rejected. The others lead to one building.
        if one not in answers and (other not in taken or earlier["verdict"][other] == REJECTED):
            answers[one] = other
            taken.add(other)
    return answers


def _pairs(cases: Table, earlier: Table) -> Integers:
    """The cases and decisions on the same building or, where there is none, the same place."""
    of_building = defaultdict(list)
    for row, building in enumerate(earlier["subject"]):
        of_building[building].append(row)
    unbuilt = np.array(of_building.pop(None, []), dtype=int)
    pairs = [(one, other) for one, id in enumerate(cases["building"]) for other in of_building[id]]
    new = np.flatnonzero(shapely.is_missing(cases["before"]))
    one, other = shapely.STRtree(earlier["outline"][unbuilt]).query(
        cases["outline"][new], "intersects"
    )
    return np.array([*pairs, *zip(new[one], unbuilt[other], strict=True)], int).reshape(-1, 2).T


def _still_holds(cases: Table, earlier: Table) -> Mask:
    """Both roofs are set against today's footprint, so a redrawn register changes no answer."""
    (_, crs), *_ = metric_zones(cases["point"])

    def dispute(proposed: Geometries) -> Geometries:
        sides = (reproject(each, WGS84, crs) for each in (cases["before"], proposed))
        return recurrence.disputed(*(shapely.make_valid(each) for each in sides))

    judged, found = dispute(earlier["outline"]), dispute(cases["outline"])
    rise_m = cases["height_m"].astype(float) - earlier["height_m"].astype(float)
    same_flight, lapsed = (earlier[name].astype(bool) for name in ("is_same_flight", "has_lapsed"))
    return (
        (earlier["verdict"] == VISIT)
        | (same_flight & recurrence.is_part(judged, found))
        | (recurrence.is_unchanged(judged, found, rise_m) & ~lapsed)
    )


def _copy_cases(visits: QuerySet[Decision], comparison: Comparison) -> int:
    """A site visit stays due even where the new run finds nothing."""
    copies = []
    for visit in visits.select_related("case"):
        case = visit.case
        case.pk, case.comparison, case.origin = None, comparison, Case.Origin.CARRIED
        case.state, case.decision = Case.State.VISIT, visit
        copies.append(case)
    return len(Case.objects.bulk_create(copies, bulk.BATCH_ROWS))
