"""Starting a comparison, at once or when the detection that it waits for is complete."""

from typing import Any

from django.db import transaction

from buildings.models import Layer
from core import bulk
from core.errors import EavesError
from core.jobs import queue
from core.models import Job, User
from imagery import detecting, detectors, reading
from imagery.models import Collection, Detection
from imagery.review.attributes import require_columns
from imagery.review.models import Comparison, detection_of
from imagery.review.tasks import compare_layers


@transaction.atomic
def start(
    owner: User | None,
    register: Layer,
    options: dict[str, Any],
    detections: Layer | None = None,
    collection: Collection | None = None,
    detector: str = "",
    name: str = "",
) -> Comparison:
    require_columns(register, options)
    if (earlier := detection_of(register)) and not earlier.complete:
        raise EavesError(f"{register.name} is not complete. Let its detection finish first.")
    if collection:
        collection = reading.locked(collection)
        if not (collection.extent and collection.extent.intersects(register.extent)):
            raise EavesError(f"{collection} does not show {register}, or has not been read yet.")
        detections = detections or _detected_in(collection, register, detector, owner)
    assert detections
    detections.lock()  # Its detection cannot end now without finding this comparison.
    detection = detection_of(detections)
    if detection and detection.job.state not in (*Job.ACTIVE, Job.State.SUCCEEDED):
        raise EavesError(f"{detections.name} is not complete. Retry its detection first.")
    if detection and collection and detection.collection != collection:
        raise EavesError(f"{detections.name} was not detected in {collection.name}.")
    collection = detection.collection if detection else collection
    comparison = Comparison(
        name=name or f"{collection or detections} against {register}"[:200],
        register=register,
        detections=detections,
        collection=collection,
        date=(collection and collection.date) or (detection.date if detection else None),
        model_version=detection.version if detection else "",
        options=options,
    )
    if detection and not detection.complete:
        comparison.job = detection.job
        comparison.save()
    else:
        _enqueue(comparison, owner)
    return comparison


def follow_detection(layer: Layer, job: Job, **_: Any) -> None:
    for comparison in Comparison.objects.filter(detections=layer, job=job):
        _enqueue(comparison, job.owner, job)


@transaction.atomic
def edit(comparison: Comparison, **values: Any) -> None:
    """Rename, delete or restore it. Deleting stops its own job, but not a detection."""
    Comparison.objects.filter(pk=comparison.pk).update(**values)
    if values.get("deleted") and comparison.state == Comparison.State.COMPARING:
        queue.withdraw(comparison.job)


def _detected_in(
    collection: Collection, register: Layer, detector: str, owner: User | None
) -> Layer:
    """The whole collection's buildings by this detector, which is started if need be."""
    chosen = detectors.find(detector)
    done = Detection.objects.exclude(layer=register).filter(
        collection=collection,
        collection_revision=collection.revision,
        area=None,
        detector=chosen.id,
        version=chosen.card.version,
        layer__deleted=False,
        job__state__in=(*Job.ACTIVE, Job.State.SUCCEEDED),
    )
    return (done.last() or detecting.start(collection, owner, detector=chosen.id)).layer


def _enqueue(comparison: Comparison, owner: User | None, parent: Job | None = None) -> None:
    comparison.pk = comparison.pk or bulk.reserve_ids(Comparison, 1)[0]
    title = f"Compare {comparison.name}"
    comparison.job = queue.start(compare_layers, title, owner, parent, comparison=comparison.pk)
    comparison.save()
