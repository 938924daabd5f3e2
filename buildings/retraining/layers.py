"""The stored layers that have known uses, as the classification job sees them."""

import hashlib
from collections.abc import Iterator, Sequence
from typing import Any

from django.db.models import Count, Q

from buildings.labels import CORRECTED, NON_RESIDENTIAL, RECORDED, RESIDENTIAL
from buildings.models import Layer
from buildings.night_light import sample_night_light
from buildings.retraining.lessons import Lesson, require_enough, require_spread
from buildings.scenes import scenes
from buildings.surroundings.stored import load_inputs
from buildings.use.features import measure
from core.progress import Progress


def count_known(ids: Sequence[int] | None = None) -> list[dict[str, Any]]:
    """A row for each of these layers, or of all, that has a known use."""
    layers = Layer.objects.live() if ids is None else Layer.objects.live().filter(pk__in=ids)
    known = layers.filter(buildings__use_source__in=[RECORDED, CORRECTED], buildings__retired="")
    counts = (
        known.values("id", "name")
        .order_by("id")
        .annotate(
            residential=Count("buildings", filter=Q(buildings__use=RESIDENTIAL)),
            others=Count("buildings", filter=Q(buildings__use=NON_RESIDENTIAL)),
            corrected=Count("buildings", filter=Q(buildings__use_source=CORRECTED)),
        )
    )
    return [*map(dict, counts)]


def teaching_layers(ids: Sequence[int] | None) -> list[int]:
    """The ids of the same layers, if they know enough uses between them."""
    rows = count_known(ids)
    require_enough(sum(row["residential"] for row in rows), sum(row["others"] for row in rows))
    return [row["id"] for row in rows]


def load_lessons(ids: Sequence[int] | None, progress: Progress) -> list[Lesson]:
    layers = Layer.objects.filter(pk__in=teaching_layers(ids)).order_by("id")
    lessons: list[Lesson] = []
    for done, layer in enumerate(layers):
        progress(done / len(layers), f"Measuring {layer.name}")
        lessons += (lesson for lesson in _lessons(layer) if lesson.known.any())
    require_spread(lessons)
    return lessons


def _lessons(layer: Layer) -> Iterator[Lesson]:
    inputs, sha256 = load_inputs(layer), ""
    if layer.upload:
        with layer.upload.file.open("rb") as file:
            sha256 = hashlib.file_digest(file, "sha256").hexdigest()
    light = sample_night_light(inputs.night_light, inputs.outlines) if inputs.night_light else None
    for _, scene in scenes(inputs.outlines, inputs.records, inputs.context, light):
        yield Lesson(layer.name, measure(scene), sha256, layer.credits)
