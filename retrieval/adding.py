"""The job that adds files to the library.

Its first step reads them once, and spools their meshes in batches. Each batch is then a chunk.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import Any

from django.db import transaction

from core.jobs import queue
from core.jobs.queue import Result, Split
from core.models import Job, Upload, User
from core.progress import Progress
from core.uploads import by_name
from retrieval import details, entries, index, sources, spools
from retrieval.models import Entry
from retrieval.reports import Report
from retrieval.sources import Found

MODELS_IN_A_BATCH = 8  # A query may have to wait for a whole one.
TRIANGLES_IN_A_BATCH = 500_000
BATCHES_A_REPORT = 50


@dataclass
class Batch:
    found: list[Found] = field(default_factory=list)
    report: Report = field(default_factory=Report)

    @property
    def is_full(self) -> bool:
        triangles = sum(len(each.model.mesh.triangles) for each in self.found)
        return len(self.found) >= MODELS_IN_A_BATCH or triangles >= TRIANGLES_IN_A_BATCH


def start(
    uploads: Sequence[Upload], owner: User | None, up: str = "", crs: str = "", **defaults: Any
) -> Job:
    """The defaults are the `tags`, `period` and `licence` of each new model."""
    first, *rest = by_name(uploads)
    title = f"Add {first}{f' and {len(rest):,} more' if rest else ''} to the 3D library"
    ids = [str(upload.pk) for upload in uploads]
    return queue.start(add_models, title, owner, uploads=ids, up=up, crs=crs, defaults=defaults)


def add_models(job: Job, progress: Progress, **order: Any) -> Result | Split:
    progress(0, "Reading the files")
    batches = _batches(order["uploads"], up=order["up"], crs=order["crs"])
    if not (first := next(batches)).is_full:
        return _conclude(job, progress, _store(first, order))
    chunks, count = [], 0
    for number, batch in enumerate(chain([first], batches)):
        spools.write(job, number, batch)
        chunks.append({"number": number})
        count += len(batch.found)
        if number and number % BATCHES_A_REPORT == 0:
            progress(0, f"Read {count:,} models so far")
    progress(0.1, "Describing and drawing the models")
    return Split(add_batch, chunks, finish_adding)


def add_batch(job: Job, progress: Progress, number: int, **order: Any) -> Result:
    return vars(_store(spools.read(job, number), order))


def finish_adding(job: Job, progress: Progress, **order: Any) -> Result:
    report = Report()
    for result in queue.chunk_results(job):
        report.include(result)
    transaction.on_commit(spools.sweep)
    return _conclude(job, progress, report)


def _batches(uploads: list[str], **options: str) -> Iterator[Batch]:
    """The last one is not full, and may be empty."""
    batch = Batch()

    def skip(name: str, reason: str) -> None:
        batch.report.skip(name, reason)

    for found in sources.read(sources.uploads_by_id(uploads), skip, **options):
        batch.found.append(found)
        if batch.is_full:
            yield batch
            batch = Batch()
    yield batch


def _store(batch: Batch, order: dict[str, Any]) -> Report:
    sources.uploads_by_id(list({found.upload for found in batch.found}))
    report, crs = batch.report, order["crs"]
    twins = Entry.objects.library().filter(key__in=[found.key for found in batch.found])
    known = {entry.key: entry for entry in twins}
    new = [found for found in batch.found if found.key not in known]
    drafts = entries.drafts_of(new, report, crs=crs, **order["defaults"])
    admitted = entries.admit_or_drop(drafts)
    report.models = [entry.pk for entry in (*admitted, *known.values())]
    report.added = len(set(admitted) & set(drafts))
    report.known = len(batch.found) - len(new) + len(drafts) - report.added

    # Adding a file again is how to give all its models another up axis, or a CRS.
    for found in batch.found:
        if twin := known.get(found.key):
            moves = found.model.placement is not None and crs not in ("", twin.crs)
            if moves or order["up"] not in ("", twin.up):
                entries.redo(twin.pk, found.model, crs if moves else "")
    return report


def _conclude(job: Job, progress: Progress, report: Report) -> Result:
    if not report.models:
        raise report.failure()
    models = Entry.objects.filter(pk__in=report.models)
    details.fill(sources.uploads_by_id(job.arguments["uploads"]), models, report, progress)
    report.without_crs = models.filter(needs_crs=True).count()
    index.start_graphs(job)
    progress(1, report.summary())
    return report.as_result()
