"""The buildings that are most worth a person's look. Each queue gives ids, and how many it has."""

import numpy as np
import shapely
from django.contrib.gis.db.models.functions import AsWKB, Centroid
from django.db.models import F, Q
from django.db.models.functions import Abs
from pyproj import Transformer

from buildings.corrections.models import Edit
from buildings.corrections.teaching import most_instructive
from buildings.labels import (
    CORRECTED,
    NON_RESIDENTIAL,
    PREDICTED,
    RECORDED,
    RESIDENTIAL,
    RESIDENTIAL_FROM,
)
from buildings.models import SURE_FROM, Layer, surer_than
from buildings.selection import select
from core import bulk
from core.crs import WGS84

# A random sample of this many stands for a larger layer.
MAX_CANDIDATES = 10_000
# In metres from the centre of the Earth, which holds however far a layer spreads.
GEOCENTRIC = "EPSG:4978"


def teach(layer: Layer, limit: int) -> tuple[list[int], int]:
    """Buildings with no known use. Each call draws afresh, so colleagues get different ones."""
    classified = select(layer, use_source=[PREDICTED, CORRECTED]).exclude(p_residential=None)
    unknown = classified.filter(use_source=PREDICTED)
    if not (count := unknown.count()):
        return [], 0
    candidates, answers = (
        bulk.read(
            classified.filter(use_source=source)
            .annotate(centre=AsWKB(Centroid("geometry")))
            .order_by("?")[:MAX_CANDIDATES],
            *("id", "centre", "p_residential", "area_m2", "use_source"),
        )
        for source in (PREDICTED, CORRECTED)
    )
    rows = {name: np.concatenate([candidates[name], answers[name]]) for name in candidates}
    longitude, latitude = shapely.get_coordinates(shapely.from_wkb(rows["centre"])).T
    to_metres = Transformer.from_crs(WGS84, GEOCENTRIC, always_xy=True).transform
    drawn = most_instructive(
        rows["p_residential"].astype(float),
        np.column_stack(to_metres(longitude, latitude, np.zeros_like(latitude))),
        rows["area_m2"].astype(float),
        rows["use_source"] == CORRECTED,
        limit,
        np.random.default_rng(),
    )
    return rows["id"][drawn].tolist(), count


def doubts(layer: Layer, limit: int) -> tuple[list[int], int]:
    """Recorded uses that the model is sure are wrong, the surest first."""
    doubted = select(layer, use_source=[RECORDED]).filter(
        surer_than(SURE_FROM),
        Q(use=RESIDENTIAL, p_residential__lt=RESIDENTIAL_FROM)
        | Q(use=NON_RESIDENTIAL, p_residential__gte=RESIDENTIAL_FROM),
    )
    ranked = doubted.order_by(Abs(F("p_residential") - RESIDENTIAL_FROM).desc(), "id")
    return list(ranked.values_list("id", flat=True)[:limit]), doubted.count()


QUEUES = {"teach": teach, "doubts": doubts}


def unlearnt(layer: Layer) -> int:
    """How many buildings' uses were corrected since the layer was last classified."""
    if not layer.classification:
        return 0
    edits = Edit.objects.filter(
        change__in=layer.changes.filter(time__gt=layer.classification.created),
        after__corrected_use__in=[RESIDENTIAL, NON_RESIDENTIAL],
        undone_by=None,
        building__retired="",
    )
    return edits.values("building").distinct().count()
