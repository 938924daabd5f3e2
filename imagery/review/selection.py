"""Choosing cases: the one filter behind the queue, the map and deciding many at once."""

from collections.abc import Sequence
from datetime import timedelta
from typing import Any

from django.contrib.gis.geos import GEOSGeometry
from django.db import transaction
from django.db.models import Q, QuerySet
from django.db.models.functions import Now

from buildings.selection import select as select_buildings
from core.locks import take_turn
from core.models import User
from imagery.review.models import Case, Comparison

ORDERS = {"priority": "-priority", "confidence": "-confidence", "size": "-size_m2"}
LOOKUPS = {
    "change": "change__in",
    "state": "state__in",
    "id": "id__in",
    "min_confidence": "confidence__gte",
    "min_size_m2": "size_m2__gte",
    "max_size_m2": "size_m2__lte",
}
HOLD = timedelta(minutes=5)


def select(
    comparison: Comparison, order: str = "priority", area: str = "", search: str = "", **limits: Any
) -> QuerySet[Case]:
    """Keep those that lie in the area (WKT), whose building matches the search, and so on."""
    given = {LOOKUPS[name]: value for name, value in limits.items() if value != []}
    cases = comparison.cases.filter(**given)
    if area:
        cases = cases.filter(point__intersects=GEOSGeometry(area, srid=4326))
    if search:
        standing, retired = (
            select_buildings(comparison.register, search=search, status=status)
            for status in ("standing", "retired")
        )
        cases = cases.filter(Q(building__in=standing) | Q(building__in=retired))
    return cases.order_by(ORDERS[order], "id")


@transaction.atomic
def offer(
    comparison: Comparison,
    user: User,
    selection: dict[str, Any],
    order: str,
    limit: int,
    skip: Sequence[int],
) -> list[int]:
    """Hold for a reviewer the first open cases that no colleague holds, and let go of the rest."""
    take_turn(f"offer {comparison.pk}")
    waiting = select(comparison, order, **selection).filter(state=Case.State.OPEN)
    free = Q(holder=None) | Q(holder=user) | Q(held_until__lt=Now())
    ids = list(waiting.filter(free).exclude(id__in=skip).values_list("id", flat=True)[:limit])
    # A case that is being decided is passed over: waiting for it could end in a deadlock.
    unlocked = comparison.cases.select_for_update(skip_locked=True, no_key=True).values("id")
    Case.objects.filter(id__in=unlocked.filter(holder=user)).update(holder=None, held_until=None)
    Case.objects.filter(id__in=unlocked.filter(id__in=ids)).update(
        holder=user, held_until=Now() + HOLD
    )
    return ids
