"""A collection's life: making it, editing it, and the job that reads it and builds its pyramid."""

from collections.abc import Sequence
from itertools import batched
from pathlib import Path
from typing import Any

from django.db import transaction
from django.db.models import DateField, Value
from django.db.models.functions import Coalesce

from core.errors import EavesError
from core.jobs import queue
from core.jobs.queue import Result, Split
from core.models import Job, Upload, User
from core.progress import Progress, between
from core.uploads import by_name
from imagery import sheets
from imagery.models import Collection, Source
from imagery.mosaics import findings, mosaic_of
from imagery.rasters import tiles
from imagery.rasters.mosaic import open_mosaic

CHOICES = ("crs", "bands")
PARTS_IN_A_CHUNK = 4


@transaction.atomic
def create(
    owner: User | None,
    uploads: Sequence[Upload] = (),
    folder: str = "",
    name: str = "",
    **details: Any,
) -> Collection:
    """Make a collection of uploads or of a server folder, and start the job that reads it."""
    files = by_name(uploads)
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
    Collection.objects.filter(pk=collection.pk).update(**values)
    failed = collection.state == Collection.State.FAILED
    if any(failed or values[key] != getattr(collection, key) for key in values.keys() & CHOICES):
        read_again(collection, owner)
    if "date" in values:
        collection.detections.update(date=values["date"])
        collection.comparisons.update(date=values["date"])


@transaction.atomic
def read_again(collection: Collection, owner: User | None) -> Job:
    collection = locked(collection)
    if collection.detections.filter(job__state__in=Job.ACTIVE).exists():
        raise EavesError("Buildings are being detected in this imagery. Wait, or cancel that job.")
    queue.withdraw(collection.job)
    job = queue.start(read_collection, f"Read {collection.name}", owner, collection=collection.pk)
    unread = {name: Collection._meta.get_field(name).get_default() for name in Collection.FINDINGS}  # type: ignore[union-attr]
    changes = {"job": job, "revision": collection.revision + 1, **unread}
    Collection.objects.filter(pk=collection.pk).update(**changes)
    transaction.on_commit(sheets.sweep)
    return job


def locked(collection: Collection) -> Collection:
    """The collection as it is now, and as it stays until the transaction ends."""
    rows = Collection.objects.defer("mosaic").select_for_update(no_key=True)
    return _found(rows.filter(pk=collection.pk).first())


def by_id(id: int | None) -> Collection:
    return _found(Collection.objects.defer("mosaic").filter(pk=id or 0).first())


def read_collection(job: Job, progress: Progress, collection: int) -> Split:
    target = _read_by(job)
    left_out = []
    mosaic = open_mosaic(
        sheets.sources_of(target),
        crs=target.crs,
        bands=target.bands,
        unpack_to=target.reading_folder / "unpacked",
        progress=between(progress, 0, 0.2),
        skip=lambda name, reason: left_out.append({"name": name, "reason": reason}),
    )
    parts = tiles.pyramid_parts(mosaic)
    date = Coalesce("date", Value(mosaic.date, DateField()))
    found = findings(target, mosaic)
    Collection.objects.filter(pk=collection).update(date=date, left_out=left_out, **found)
    progress(0.2, "Drawing the far zooms")
    chunks = [{"parts": some} for some in batched(parts, PARTS_IN_A_CHUNK)]
    return Split(build_parts, chunks, finish_pyramid)


def build_parts(job: Job, progress: Progress, collection: int, parts: list[list[int]]) -> Result:
    target = _read_by(job)
    for part in parts:
        tiles.build_part(mosaic_of(target), target.pyramid_folder, part)
    return {}


def finish_pyramid(job: Job, progress: Progress, collection: int) -> Result:
    target = _read_by(job)
    tiles.finish_pyramid(mosaic_of(target), target.pyramid_folder)
    progress(1, f"Read {target.sheet_count:,} sheet{'s' * (target.sheet_count > 1)}")
    return {"collection": collection}


def _read_by(job: Job) -> Collection:
    collection = by_id(job.arguments["collection"])
    if collection.job_id != job.pk:
        raise EavesError("A later job reads this imagery. See how it stands under Data.")
    return collection


def _found(collection: Collection | None) -> Collection:
    if collection is None:
        raise EavesError("The imagery has been deleted. Restore it, or add it again, under Data.")
    return collection
