"""Where a job's first step leaves what it has read, for its chunks. No user's file is a spool."""

import pickle
import shutil
from pathlib import Path
from typing import Any

from django.conf import settings
from django.db.models import Q
from django.db.models.functions import Now

from core.errors import EavesError
from core.jobs.upkeep import KEEP_UNUSED
from core.models import Job

SPOOLS = Path(settings.MEDIA_ROOT, "spools")


def write(job: Job, number: int, batch: object) -> None:
    (folder := SPOOLS / str(job.pk)).mkdir(parents=True, exist_ok=True)
    (folder / str(number)).write_bytes(pickle.dumps(batch))


def read(job: Job, number: int) -> Any:
    if not (path := SPOOLS / str(job.pk) / str(number)).exists():
        raise EavesError("This job is too old to go on with. Add the files again.")
    return pickle.loads(path.read_bytes())


def sweep() -> None:
    """Remove those of the jobs that will not go on. One that was stopped may be tried again."""
    folders = {int(folder.name): folder for folder in SPOOLS.glob("[0-9]*")}
    recent = Q(finished=None) | Q(finished__gt=Now() - KEEP_UNUSED)
    open_jobs = Job.objects.filter(recent, pk__in=folders).exclude(state=Job.State.SUCCEEDED)
    for id in folders.keys() - open_jobs.values_list("pk", flat=True):
        shutil.rmtree(folders[id], ignore_errors=True)
