"""Which edits and cases a hand-over holds."""

from dataclasses import dataclass
from datetime import datetime

from django.db.models import Max, OuterRef, Q, QuerySet, Subquery

from buildings.corrections.models import Edit
from buildings.models import Change, Layer, Retirement
from core.errors import EavesError
from imagery.review.models import Case

# An edition that writes one of these has the last word on that building's outline and existence.
OFFICIAL_COLUMNS = ["source_geometry", "retired", "flagged"]


@dataclass(frozen=True)
class Scope:
    layer: Layer
    since: datetime | None = None
    corrections: bool = True
    unreviewed: bool = False

    def standing(self) -> QuerySet[Edit]:
        edits = self._edits("change").filter(undone_by=None)
        return edits.exclude(building__retired=Retirement.WITHDRAWN)

    def reverted(self) -> QuerySet[Edit]:
        """Only a receiver who has had earlier changes needs to hear of these."""
        return self._edits("undone_by") if self.since else Edit.objects.none()

    def cases(self) -> QuerySet[Case]:
        """Those of the latest comparison that await a decision or a site visit."""
        ready = self.layer.comparisons.filter(deleted=False, findings__isnull=False)
        states = [Case.State.OPEN, Case.State.VISIT] if self.unreviewed else []
        return Case.objects.filter(comparison__in=ready[:1], state__in=states)

    def counts(self) -> dict[str, int]:
        standing = self.standing()
        corrections = standing.filter(kind=Edit.Kind.CORRECTED).count()
        return {
            "changes": standing.count() - corrections,
            "corrections": corrections,
            "reverts": self.reverted().count(),
            "unreviewed": self.cases().count(),
        }

    def require_something(self) -> None:
        if any(rows.exists() for rows in (self.standing(), self.reverted(), self.cases())):
            return
        if self.since:
            when = self.since.isoformat(" ", "minutes")
            raise EavesError(f"Nothing in {self.layer.name} has changed since {when}.")
        raise EavesError(f"{self.layer.name} has no accepted changes. Accept some under Review.")

    def _edits(self, act: str) -> QuerySet[Edit]:
        """Those whose `act`, which is their `change` or its undoing, is news to the receiver."""
        actions = [Change.Action.ALTERED, *[Change.Action.CORRECTED] * self.corrections]
        edits = Edit.objects.filter(change__layer=self.layer, change__action__in=actions)
        if self.since:
            edits = edits.filter(**{f"{act}__time__gte": self.since})
        is_later = Q(**{f"{act}__gt": self._last_edition()})
        return edits.filter(Q(kind=Edit.Kind.CORRECTED) | is_later)

    def _last_edition(self) -> Subquery:
        """The last that overruled the outer query's building, or 0.

        With these conditions in the WHERE, PostgreSQL may scan a whole edition for each building.
        """
        overrules = Q(
            change__in=self.layer.changes.filter(action=Change.Action.EDITION),
            after__has_any_keys=OFFICIAL_COLUMNS,
            undone_by=None,
        )
        own = Edit.objects.filter(building=OuterRef("building")).order_by().values("building")
        return Subquery(
            own.annotate(last=Max("change", filter=overrules, default=0)).values("last")
        )
