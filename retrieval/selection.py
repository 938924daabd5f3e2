"""Choosing entries for the gallery, and summing the library up."""

from collections.abc import Sequence
from typing import Any

from django.contrib.gis.db.models import Extent
from django.db.models import Count, F, Func, Max, QuerySet, TextField

from buildings.models import Building
from buildings.selection import search_words
from retrieval import locations
from retrieval.models import Entry, Location

ENTRIES = Entry.objects.select_related("location").defer("location__outline", "location__solid")
SORTS = {"newest": ("-id",), "name": ("name", "id")}
COMMON_TAGS = 30


def select(
    sort: str,
    search: str = "",
    tag: str = "",
    building: Building | None = None,
    **classes: Sequence[str],
) -> QuerySet[Entry]:
    """Keep those in the given classes that have the tag, stand on the building and match."""
    chosen = {f"{field}__in": values for field, values in classes.items() if values}
    entries = ENTRIES.library().filter(**chosen)
    # Anywhere in a word, since `kirche` must find Marienkirche.
    for word in search_words(search).split() or search.split():
        entries = entries.filter(search_words__contains=word)
    if tag:
        entries = entries.filter(tags__contains=[tag])
    if building:
        entries = entries.filter(location__in=locations.standing_on(building))
    return entries.order_by(*SORTS[sort])


def summarise() -> dict[str, Any]:
    library = Entry.objects.library()
    tags = library.annotate(tag=Func(F("tags"), function="unnest", output_field=TextField()))
    common = tags.values("tag").annotate(count=Count("*")).order_by("-count", "tag")
    places = Location.objects.filter(entry__in_library=True).aggregate(
        located=Count("*"), bounds=Extent("outline"), latest=Max("id", default=0)
    )
    return {"count": library.count(), "tags": common[:COMMON_TAGS], **places}
