"""The buildings that are most worth a person's look. Each queue gives ids, and how many it has."""

from collections.abc import Callable

from django.db.models import F, Q
from django.db.models.functions import Abs

from buildings.corrections.models import Edit
from buildings.labels import NON_RESIDENTIAL, PREDICTED, RECORDED, RESIDENTIAL, RESIDENTIAL_FROM
from buildings.models import Layer
from buildings.selection import select


def teach(layer: Layer, limit: int) -> tuple[list[int], int]:
    b = select(layer, use_source=[PREDICTED])
    return list(b.values_list("id", flat=True)[:limit]), b.count()


def doubts(layer: Layer, limit: int) -> tuple[list[int], int]:
    """Recorded uses that the model is sure are wrong, the surest first."""
    doubted = select(layer, use_source=[RECORDED]).filter(
        Q(use=RESIDENTIAL, p_residential__lte=round(1 - DOUBTED_FROM, 6))
        | Q(use=NON_RESIDENTIAL, p_residential__gte=DOUBTED_FROM)
    )
    ranked = doubted.order_by(Abs(F("p_residential") - RESIDENTIAL_FROM).desc(), "id")
    return list(ranked.values_list("id", flat=True)[:limit]), doubted.count()


DOUBTED_FROM = 0.9
QUEUES: dict[str, Callable[[Layer, int], tuple[list[int], int]]] = {
    "teach": teach,
    "doubts": doubts,
}


def unlearnt(layer: Layer) -> int:
    """How many buildings' uses were corrected since the layer was last classified."""
    if not layer.classification:
        return 0
    since = layer.changes.filter(time__gt=layer.classification.created)
    edits = Edit.objects.filter(
        change__in=since, undone_by=None, after__corrected_use__in=[RESIDENTIAL, NON_RESIDENTIAL]
    )
    return edits.values("building").distinct().count()
