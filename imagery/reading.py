"""A collection's life: making it, the job that reads it, and deleting it."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from django.db import transaction

from core.jobs import queue
from core.models import Job, Upload, User
from core.progress import Progress
from imagery import sheets
from imagery.models import Collection, Source

CHOICES = ("crs", "bands")


@transaction.atomic
def create(
    owner: User | None,
    uploads: Sequence[Upload] = (),
    folder: str = "",
    name: str = "",
    **details: Any,
) -> Collection:
    """Make a collection of uploads or of a server folder, and start the job that reads it."""
    files = sheets.by_name(uploads)
    folder = folder and str(sheets.server_folder(folder))
    name = (name or Path(folder).name or sheets.common_name(list(files)))[:200]
    job = queue.start(read_collection, f"Read {name}", owner)
    collection = Collection.objects.create(name=name, folder=folder, job=job, **details)
    job.arguments = {"collection": collection.pk}
    job.save(update_fields=["arguments"])
    Source.objects.bulk_create(Source(collection=collection, upload=u) for u in files.values())
    return collection


@transaction.atomic
def edit(collection: Collection, owner: User | None, **values: Any) -> None:
    """Change details. A new choice of how to read it, or any after a failure, reads it again."""
    failed = collection.state == Collection.State.FAILED
    if any(failed or values[key] != getattr(collection, key) for key in values.keys() & CHOICES):
        read_again(collection, owner)
    Collection.objects.filter(pk=collection.pk).update(**values)
    if "date" in values:
        collection.detections.update(date=values["date"])


@transaction.atomic
def read_again(collection: Collection, owner: User | None) -> Job:
    raise NotImplementedError


def delete(collection: Collection) -> None:
    raise NotImplementedError


def read_collection(job: Job, progress: Progress, collection: int) -> dict[str, Any]:
    raise NotImplementedError
