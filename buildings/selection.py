"""Choosing buildings: the one filter behind the map, the legend, the search and the download."""

import re
import unicodedata
from collections.abc import Sequence
from typing import Any

from django.contrib.gis.geos import GEOSGeometry
from django.db.models import Case, Count, Q, QuerySet, When
from django.db.models.functions import Length

from buildings.models import IS_RETIRED, Building, Layer
from buildings.palette import LEGENDS

ACCENTS = re.compile("[\u0300-\u036f]")
WORD = re.compile(r"\w+")
STANDING, FLAGGED, RETIRED = "standing", "flagged", "retired"
STATUSES = {STANDING: ~IS_RETIRED, FLAGGED: ~IS_RETIRED & Q(flagged=True), RETIRED: IS_RETIRED}


def search_words(text: str) -> str:
    """Each word, with a space before it, and without case or accents."""
    plain = ACCENTS.sub("", unicodedata.normalize("NFKD", text.casefold()))
    return "".join(f" {word}" for word in WORD.findall(plain))


def select(
    layer: Layer,
    area: str = "",
    search: str = "",
    min_confidence: float | None = None,
    status: str = STANDING,
    **classes: Sequence[str],
) -> QuerySet[Building]:
    """Keep those in the given classes that touch the area (WKT) and match the search.

    Detected buildings must also reach `min_confidence`, which is the layer's unless it is given.
    Retired ones are left out, unless they are the `status` that is asked for.
    """
    chosen = {f"{field}__in": values for field, values in classes.items() if values}
    buildings = Building.with_retired.filter(STATUSES[status], layer=layer, **chosen)
    if layer.min_confidence is not None:
        least = layer.min_confidence if min_confidence is None else min_confidence
        buildings = buildings.filter(detection_confidence__gte=least)
    if area:
        buildings = buildings.filter(geometry__intersects=GEOSGeometry(area, srid=4326))
    return _search(buildings, search) if search else buildings.order_by("id")


def summarise(layer: Layer, **selection: Any) -> dict[str, Any]:
    """Count the selection, and each legend's classes under the filters of the other legends."""
    chosen = {field: selection.pop(field, ()) for field in LEGENDS}
    groups = select(layer, **selection).order_by().values(*LEGENDS).annotate(count=Count("*"))
    summary: dict[str, Any] = {
        field: dict.fromkeys(classes, 0) for field, classes in LEGENDS.items()
    }
    summary["total"] = 0
    for group in groups:
        hidden_by = {
            field for field, shown in chosen.items() if shown and group[field] not in shown
        }
        summary["total"] += 0 if hidden_by else group["count"]
        for field in LEGENDS:
            if group[field] and hidden_by <= {field}:
                summary[field][group[field]] += group["count"]
    return summary


def _search(buildings: QuerySet[Building], text: str) -> QuerySet[Building]:
    """Match part of an id, or the start of each word of the name and address. Best first."""
    words = search_words(text)
    has_words = Q(*(Q(search_words__contains=f" {word}") for word in words.split()))
    rank = Case(
        When(Q(source_id__iexact=text) | Q(source_id__endswith=f"/{text}"), then=0),
        When(search_words__contains=words or text, then=1),
        When(search_words__gt="", then=2),
        default=3,
    )
    found = buildings.filter(Q(source_id__icontains=text) | has_words)
    return found.order_by(rank, Length("search_words"), "search_words", "id")
