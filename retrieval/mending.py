"""The jobs that describe stored models again: with another up axis, or by newer descriptors."""

from itertools import batched

from core.errors import EavesError
from core.jobs import queue
from core.jobs.queue import Result, Split
from core.models import Job, User
from core.progress import Progress
from retrieval import entries, index, sources
from retrieval.descriptors.description import VERSION, describe
from retrieval.locations import stored_mesh
from retrieval.models import Entry, EntryQuerySet
from retrieval.reports import Report

MODELS_IN_A_CHUNK = 24


def start_turning(entry: Entry, owner: User | None, up: str) -> Job:
    if not entry.upload_id:
        raise EavesError("This model was extruded from a footprint, so it stands upright.")
    return queue.start(turn_model, f"Turn {entry} upright", owner, model=entry.pk, up=up)


def turn_model(job: Job, progress: Progress, model: int, up: str) -> Result:
    """Read the original again, since what counts as a base plate depends on which way is up."""
    entry, report = entries.current(model), Report()
    read = sources.read(
        sources.uploads_of(entry), report.skip, up=up, crs=entry.crs, only=entry.file
    )
    if not (turned := next((f.model for f in read if f.model.part == entry.part), None)):
        raise report.failure()
    entries.redo(model, turned)
    return {"model": model}


def start_updating() -> None:
    if _outdated().exists() and not queue.jobs_of(update_library).active().exists():
        queue.start(update_library, "Describe the 3D library again", None)


def update_library(job: Job, progress: Progress) -> Split:
    ids = _outdated().values_list("pk", flat=True)
    chunks = [{"models": some} for some in batched(ids, MODELS_IN_A_CHUNK)]
    return Split(update_some, chunks, index.build_graphs)


def update_some(job: Job, progress: Progress, models: list[int]) -> Result:
    described = {
        entry.pk: describe(stored_mesh(entry)) for entry in _outdated().filter(pk__in=models)
    }
    index.lock()
    for entry in _outdated().filter(pk__in=described).select_for_update(no_key=True):
        entries.record(entry, described[entry.pk])
    return {}


def _outdated() -> EntryQuerySet:
    return Entry.objects.library().exclude(version=VERSION)
