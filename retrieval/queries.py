"""A query's life: reading what it was given, keeping a model of it, and leaving no trace."""

from collections.abc import Sequence
from itertools import islice

from django.db import transaction
from django.db.models.functions import Now

from buildings.models import Building
from core.errors import EavesError
from core.jobs import queue
from core.jobs.queue import Result
from core.models import Job, Upload, User
from core.progress import Progress
from core.uploads import by_name
from retrieval import entries, footprints, sources, vectors
from retrieval.descriptors import pictures
from retrieval.models import QUERY_LIFE, Entry, Query
from retrieval.reports import Report

MAX_MODELS = 6


@transaction.atomic
def of_building(owner: User, building: Building, height_m: float | None = None) -> Query:
    """No user's file is parsed, so this needs no job."""
    query = Query.objects.create(owner=owner)
    footprints.draft(building, height_m, query=query)
    return query


@transaction.atomic
def of_uploads(owner: User, uploads: Sequence[Upload], up: str = "", crs: str = "") -> Query:
    names = list(by_name(uploads))
    is_picture = len(names) == 1 and names[0].lower().endswith(pictures.SUFFIXES)
    task = read_picture if is_picture else read_query
    ids = [str(upload.pk) for upload in uploads]
    job = queue.start(task, "Read a query", owner, private=True, uploads=ids, up=up, crs=crs)
    return Query.objects.create(owner=owner, job=job)


def read_query(job: Job, progress: Progress, uploads: list[str], up: str, crs: str) -> Result:
    query, report = _read_by(job), Report()
    read = sources.read(sources.uploads_by_id(uploads), report.skip, up=up, crs=crs)
    first = list(islice(read, MAX_MODELS + 1))
    if not entries.drafts_of(first[:MAX_MODELS], report, query=query, crs=crs):
        raise report.failure()
    Query.objects.filter(job=job).update(more=len(first) > MAX_MODELS, skipped=report.skipped)
    return {}


def read_picture(job: Job, progress: Progress, uploads: list[str], **_: str) -> Result:
    with sources.side_by_side(sources.uploads_by_id(uploads)) as (path,):
        silhouette = pictures.read_silhouette(path)
    label, spaces = vectors.of_picture(silhouette)
    Query.objects.filter(job=job).update(
        label=label, silhouette=entries.png(silhouette), vectors=vectors.packed(spaces)
    )
    return {}


def keep(query: Query, model: int | None = None) -> Entry:
    drafts = query.entries.filter(pk=model) if model else query.entries.order_by("id")
    if not (entry := drafts.first()):
        raise EavesError("This query has no such 3D model to keep.")
    (kept,) = entries.admit([entry])
    # If it was there already, a default must not undo what staff have corrected.
    up = query.job.arguments["up"] if query.job else ""
    entries.adopt(kept, entry, chosen=bool(up) or entry.height_basis.startswith(footprints.GIVEN))
    return kept


def delete(query: Query) -> None:
    with transaction.atomic():
        if query.job:
            queue.stop(query.job)
        query.entries.filter(in_library=False).delete()
        query.delete()
    if query.job:
        sources.release(list(Upload.objects.filter(pk__in=query.job.arguments["uploads"])))


def expire() -> None:
    long_ago = Now() - QUERY_LIFE
    for query in Query.objects.filter(created__lt=long_ago).select_related("job"):
        delete(query)
    Job.objects.filter(private=True, query=None, created__lt=long_ago).delete()


def _read_by(job: Job) -> Query:
    if query := Query.objects.filter(job=job).first():
        return query
    raise EavesError("The query has been deleted.")
