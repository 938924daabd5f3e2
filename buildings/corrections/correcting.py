"""What it means to correct a use, a type or a shape, and which buildings that leaves alone."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import Case, Count, Expression, F, Q, QuerySet, TextField, Value, When

from buildings.corrections import edits
from buildings.labels import CORRECTED, PREDICTED, RECORDED, TYPES_OF_USE, USE_OF_TYPE
from buildings.models import Building, Change, Layer
from core.errors import EavesError
from core.models import User

COLUMNS = {"use": "corrected_use", "use_type": "corrected_type", "shape": "corrected_shape"}
"""For each field that can be corrected, where the correction is kept."""


@dataclass(frozen=True)
class Correction:
    field: str
    value: str
    """Empty to withdraw the correction of that field."""

    @property
    def column(self) -> str:
        return COLUMNS[self.field]

    @property
    def values(self) -> dict[str, Expression]:
        """A type brings its use with it, and a use drops a type that is not one of its own."""
        values: dict[str, Expression] = {self.column: Value(self.value)}
        if self.field == "use":
            fits = When(corrected_type__in=TYPES_OF_USE.get(self.value, ()), then="corrected_type")
            values["corrected_type"] = Case(fits, default=Value(""), output_field=TextField())
        if self.field == "use_type" and self.value:
            values["corrected_use"] = Value(USE_OF_TYPE[self.value])
        return values

    def replaces(self, source: str) -> Q:
        """The buildings that would lose something `recorded`, or something `corrected`."""
        lost = Q(**{f"{self.field}_source": source})
        if self.field == "use_type" and self.value:
            lost |= Q(use_source=source) & ~Q(use=USE_OF_TYPE[self.value])
        return lost

    def pending(self, buildings: QuerySet[Building]) -> QuerySet[Building]:
        """Those that are not corrected so already."""
        return buildings.exclude(**{self.column: self.value})

    def groups(self) -> dict[str, Q]:
        """Sorts buildings by the weightiest thing that they would lose."""
        corrected, recorded = self.replaces(CORRECTED), self.replaces(RECORDED)
        return {
            CORRECTED: corrected,
            RECORDED: recorded & ~corrected,
            PREDICTED: ~recorded & ~corrected,
        }

    def count(self, buildings: QuerySet[Building]) -> dict[str, int]:
        pending = ~Q(**{self.column: self.value})
        counts = {
            name: Count("id", filter=pending & group) for name, group in self.groups().items()
        }
        return buildings.aggregate(selected=Count("id"), **counts)

    def targets(
        self, buildings: QuerySet[Building], overwrite: Collection[str]
    ) -> QuerySet[Building]:
        """Those that it changes, if it may replace predictions and the sources to `overwrite`."""
        if self.value:
            for source in {RECORDED, CORRECTED} - set(overwrite):
                buildings = buildings.exclude(self.groups()[source])
        return self.pending(buildings)


def correct(
    layer: Layer,
    buildings: QuerySet[Building],
    correction: Correction,
    user: User | None,
    expected: int | None = None,
) -> Change:
    """Correct them all as one change. Call it in a transaction that has locked the layer."""
    field = correction.field
    tally = buildings.order_by().values(value=F(field)).annotate(count=Count("*"))
    former = {row["value"]: row["count"] for row in tally}
    count = sum(former.values())
    if expected is not None and expected != count:
        raise EavesError(
            f"The layer has changed, and this would now alter {count:,} buildings, not "
            f"{expected:,}. Check the selection, and try again."
        )
    if not count:
        raise EavesError("That would change no building.")
    change = layer.note(
        Change.Action.CORRECTED,
        user,
        building_id=buildings.values_list("id", flat=True).get() if count == 1 else None,
        building_count=count,
        before={field: former},
        after={field: correction.value},
    )
    edits.edit(change, buildings, correction.values, remember=[field, f"{field}_source"])
    return change
