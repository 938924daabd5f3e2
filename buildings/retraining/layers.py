"""The stored layers that have known uses, as the classification job sees them."""

import hashlib
from collections.abc import Iterator, Sequence

from django.db.models import Count, Q, QuerySet

from buildings.labels import CORRECTED, NON_RESIDENTIAL, RECORDED, RESIDENTIAL
from buildings.models import Layer
from buildings.night_light import sample_night_light
from buildings.retraining.lessons import Lesson, require_enough
from buildings.scenes import scenes
from buildings.surroundings.stored import load_inputs
from buildings.use.features import measure
from core.progress import Progress


def with_known_uses(ids: Sequence[int] | None = None) -> QuerySet[Layer]:
    """Of these layers or of all, each with a count of `residential`, `others` and `corrected`."""
    layers = Layer.objects.live() if ids is None else Layer.objects.live().filter(pk__in=ids)
    return (
        layers.filter(buildings__use_source__in=[RECORDED, CORRECTED])
        .annotate(
            residential=Count("buildings", filter=Q(buildings__use=RESIDENTIAL)),
            others=Count("buildings", filter=Q(buildings__use=NON_RESIDENTIAL)),
            corrected=Count("buildings", filter=Q(buildings__use_source=CORRECTED)),
        )
        .defer("flaws", "schema")
        .order_by("id")
    )


def chosen(ids: Sequence[int] | None) -> list[Layer]:
    """The same, if they know enough uses between them."""
    layers = list(with_known_uses(ids))
    require_enough(
        *(sum(getattr(each, use) for each in layers) for use in ("residential", "others"))
    )
    return layers


def load_lessons(ids: Sequence[int] | None, progress: Progress) -> list[Lesson]:
    layers, lessons = chosen(ids), list[Lesson]()
    for done, layer in enumerate(layers):
        progress(done / len(layers), f"Measuring {layer.name}")
        lessons += (lesson for lesson in _lessons(layer) if lesson.known.any())
    return lessons


def _lessons(layer: Layer) -> Iterator[Lesson]:
    inputs, sha256 = load_inputs(layer), ""
    if layer.upload:
        with layer.upload.file.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    light = sample_night_light(inputs.night_light, inputs.outlines) if inputs.night_light else None
    for _, scene in scenes(inputs.outlines, inputs.records, inputs.context, light):
        yield Lesson(layer.name, measure(scene), sha256, layer.credits)
