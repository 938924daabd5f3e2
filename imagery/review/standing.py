"""How cases stand against the register as it is now, and so what accepting each may do."""

from dataclasses import dataclass

import numpy as np
import shapely
from django.contrib.gis.geos import Polygon
from django.db.models import BooleanField, Exists, ExpressionWrapper, F, OuterRef, Q, QuerySet

from buildings.corrections.models import Edit
from buildings.selection import select
from core.polygons import shared_areas
from imagery.review import columns
from imagery.review.models import Case, Comparison, Decision

Effect = Decision.Effect
# The first is the default. A roof is no survey, so it replaces no outline unless it is asked to.
EFFECTS = {
    Case.Kind.NEW: (Effect.CREATE, Effect.SURVEY),
    Case.Kind.DEMOLISHED: (Effect.DEMOLISH, Effect.WRONG_ENTRY, Effect.SURVEY),
    Case.Kind.MODIFIED: (Effect.SURVEY, Effect.RESHAPE),
    Case.Kind.AMBIGUOUS: (Effect.SURVEY, Effect.RESHAPE, Effect.DEMOLISH, Effect.WRONG_ENTRY),
}
IN_THE_WAY_FROM_SHARE = 0.3
"""Of the smaller of a new outline and a building."""
SAME_BUILDING_FROM_SHARE = 0.5
"""Of a new outline, under a building."""


@dataclass
class Standing:
    case: int
    change: Case.Kind
    decision: int | None
    building: int | None
    """Its own or, for a new one, the building that the register already has there."""
    outline: shapely.Geometry | None
    """What accepting would put in the register."""
    outdated: str = ""
    """What has changed here since the comparison, in a sentence."""
    is_settled: bool = False
    """Whether that change leaves nothing to do."""

    def effects(self, is_drawn: bool = False) -> list[Effect]:
        """Those that are allowed, with the default first."""
        is_new = self.change == Case.Kind.NEW
        if self.is_settled and not is_new:
            return [Effect.NOTHING]
        usual = [each for each in EFFECTS[self.change] if self.outline or each != Effect.RESHAPE]
        if is_drawn:
            return list(dict.fromkeys([Effect.CREATE if is_new else Effect.RESHAPE, *usual]))
        if self.is_settled:
            return [Effect.NOTHING, *usual]
        return [*usual, Effect.NOTHING] if self.outdated else usual


def standings(
    comparison: Comparison, cases: QuerySet[Case], drawn: shapely.Geometry | None = None
) -> list[Standing]:
    """`drawn` takes the place of a single case's proposed outline."""
    is_same = ExpressionWrapper(Q(footprint__equals=F("building__geometry")), BooleanField())
    rows = columns.read(
        cases.annotate(is_same=is_same),
        *("id", "change", "decision", "building", "origin", "building__retired", "is_same"),
        outline="proposed",
    )
    found = []
    for id, change, decision, building, _, retired, same, outline in zip(
        *rows.values(), strict=True
    ):
        standing = Standing(id, change, decision, building, drawn or outline)
        if retired:
            standing.outdated, standing.is_settled = "The building has left the register.", True
        elif building and not same:
            standing.outdated = "The building has been reshaped since it was compared."
        found.append(standing)
    new = np.flatnonzero(rows["change"] == Case.Kind.NEW)
    if len(new):
        is_unchecked = (rows["origin"][new] != Case.Origin.FOUND) | bool(drawn)
        _find_rivals(comparison, [found[row] for row in new], is_unchecked.tolist())
    return found


def _find_rivals(comparison: Comparison, new: list[Standing], is_unchecked: list[bool]) -> None:
    """Mark the new outlines on whose ground the register has a building.

    Where the comparison checked an outline, only what came later counts: the others, such as an
    underground one, were left out on purpose.
    """
    outlines = np.array([each.outline for each in new])
    since = Edit.objects.filter(building=OuterRef("pk"), change__gt=comparison.last_change)
    near = (
        select(comparison.register)
        .annotate(is_later=Exists(since.exclude(kind=Edit.Kind.CORRECTED)))
        .filter(geometry__bboverlaps=Polygon.from_bbox(shapely.total_bounds(outlines).tolist()))
    )
    near = near if any(is_unchecked) else near.filter(is_later=True)
    rivals = columns.read(near, "id", "source_id", "is_later", outline="geometry")

    ones, others, shared = shared_areas(outlines, rivals["outline"])
    for pair in np.argsort(shared):
        one, other, standing = ones[pair], others[pair], new[ones[pair]]
        own, theirs = outlines[one].area, rivals["outline"][other].area
        counts = is_unchecked[one] or rivals["is_later"][other]
        if counts and shared[pair] >= IN_THE_WAY_FROM_SHARE * min(own, theirs):
            standing.building = rivals["id"][other]
            standing.outdated = f"The register has building {rivals['source_id'][other]} here."
            standing.is_settled = bool(shared[pair] >= SAME_BUILDING_FROM_SHARE * own)
