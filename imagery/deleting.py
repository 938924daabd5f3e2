"""Deleting imagery. It can be restored for a while, and then its files are freed."""

from collections.abc import Iterator
from typing import Any

from django.db import transaction
from django.db.models import SET_NULL, ForeignObject, ManyToOneRel, QuerySet
from django.db.models.functions import Now

from core.jobs import queue
from core.uploads import discard
from imagery import reading, sheets
from imagery.models import KEEP_DELETED, Collection


@transaction.atomic
def delete(collection: Collection) -> None:
    """Stop its jobs, and part it from what was made of it, which goes on as if it were gone."""
    collection = reading.locked(collection)
    detections = collection.detections.select_related("job")
    for job in (collection.job, *(detection.job for detection in detections)):
        queue.withdraw(job)
    ties = {}
    for key, rows in _dependants():
        tied = rows.filter(**{key.name: collection})
        ties[str(key)] = list(tied.values_list("pk", flat=True))
        tied.update(**{key.name: None})
    Collection.objects.filter(pk=collection.pk).update(deleted_at=Now(), ties=ties)


@transaction.atomic
def restore(collection: Collection) -> None:
    if Collection.with_deleted.filter(pk=collection.pk).update(deleted_at=None, ties={}):
        for key, rows in _dependants():
            rows.filter(pk__in=collection.ties.get(str(key), [])).update(**{key.name: collection})


def purge(collection: Collection) -> None:
    """Free the files of a deleted collection, for good. A server folder stays."""
    with transaction.atomic():
        deleted = Collection.with_deleted.exclude(deleted_at=None).select_for_update().only("pk")
        if not (found := deleted.filter(pk=collection.pk).first()):
            return  # Someone has just restored it.
        uploads = found.uploads()
        found.delete()
    discard(uploads)
    sheets.sweep()


def purge_expired(**_: object) -> None:
    expired = Collection.with_deleted.filter(deleted_at__lt=Now() - KEEP_DELETED)
    for collection in expired.only("pk"):
        purge(collection)


def _dependants() -> Iterator[tuple[ForeignObject, QuerySet[Any]]]:
    """Each key to a collection whose rows outlive it: detections, comparisons, training sets."""
    for relation in Collection._meta.get_fields(include_hidden=True):
        if isinstance(relation, ManyToOneRel) and relation.on_delete is SET_NULL:
            yield relation.field, relation.field.model._base_manager.all()
