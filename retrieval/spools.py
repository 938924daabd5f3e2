"""Where a job's first step leaves what it has read, for its chunks. No user's file is a spool."""

import pickle
from contextlib import suppress
from typing import Any

from django.db.models import Q
from django.db.models.functions import Now
from django.utils.crypto import constant_time_compare, salted_hmac

from core.errors import EavesError
from core.jobs.upkeep import KEEP_UNUSED
from core.models import Job
from core.storage.paths import inside, path_of, remove

SPOOLS = path_of("spools")
SIGNATURE_BYTES = 32


def write(job: Job, number: int, batch: object) -> None:
    (folder := SPOOLS / str(job.pk)).mkdir(parents=True, exist_ok=True)
    content = pickle.dumps(batch)
    (folder / str(number)).write_bytes(_signature(content) + content)


def read(job: Job, number: int) -> Any:
    with suppress(FileNotFoundError), (SPOOLS / str(job.pk) / str(number)).open("rb") as spool:
        if constant_time_compare(spool.read(SIGNATURE_BYTES), _signature(content := spool.read())):
            return pickle.loads(content)
    raise EavesError("This job is too old to go on with. Add the files again.")


def _signature(content: bytes) -> bytes:
    """A pickle can hold code, and others than Eaves may be able to write to a bucket."""
    return salted_hmac("eaves.spool", content, algorithm="sha256").digest()


def sweep() -> None:
    """Remove those of the jobs that will not go on. One that was stopped may be tried again."""
    folders = {int(folder.name): folder for folder in inside(SPOOLS) if folder.name.isdecimal()}
    recent = Q(finished=None) | Q(finished__gt=Now() - KEEP_UNUSED)
    open_jobs = Job.objects.filter(recent, pk__in=folders).exclude(state=Job.State.SUCCEEDED)
    for id in folders.keys() - open_jobs.values_list("pk", flat=True):
        remove(folders[id])
