"""Claims a job, runs it in a child process, and keeps its row and the open pages up to date."""

import json
import os
import subprocess
import sys
import threading
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Any

from django.db.models import F, TextField, Value
from django.db.models.functions import Concat, Now
from django.utils import timezone

from core.errors import ChoiceError, EavesError
from core.jobs import queue, scratch
from core.jobs.live import announce
from core.models import Job
from core.progress import Progress, silent

HEARTBEAT_SECONDS = 0.5
CRASHED = (
    "The job's process stopped abruptly, and changed nothing. "
    "The file may be damaged, or the server may have run out of memory."
)

type Child = subprocess.Popen[str]

_spares: list[Child] = []


def keep_spare() -> None:
    """Start the next job's process now, so that its libraries are loaded by the time it comes."""
    if not _spares:
        _spares.append(_spawn())


def take(id: int) -> None:
    """django-q2's task: run this job, unless it is no longer waiting."""
    if job := _claim(id):
        _supervise(job, silent)
        keep_spare()


def run_here(job: Job, progress: Progress) -> dict[str, Any]:
    """See a job through, with the jobs that follow from it, for a command.

    Returns its result, or raises the error that any of them ends with.
    """
    try:
        if claimed := _claim(job.pk):
            _supervise(claimed, progress)
        job = _wait_for(job, progress)
    except KeyboardInterrupt:
        with suppress(EavesError):
            queue.cancel(job)
        raise
    if job.question:
        raise ChoiceError(job.error, **job.question)
    if job.state != Job.State.SUCCEEDED:
        raise EavesError(job.error or f"{job.title} was cancelled.")
    for sequel in job.sequels.all():
        run_here(sequel, progress)
    return job.result or {}


def _wait_for(job: Job, progress: Progress) -> Job:
    """Follow a job to its end, in case a worker claimed it first."""
    shown = ""
    while (job := Job.objects.get(pk=job.pk)).state in Job.ACTIVE:
        if job.message != shown:
            progress(job.progress, shown := job.message)
        time.sleep(HEARTBEAT_SECONDS)
    return job


def _claim(id: int) -> Job | None:
    claim = uuid.uuid4()
    Job.objects.filter(pk=id, state=Job.State.QUEUED).update(
        state=Job.State.RUNNING,
        claim=claim,
        worker=os.environ.get("EAVES_WORKER_NAME", ""),
        attempts=F("attempts") + 1,
        heartbeat=Now(),
        message="Starting",
    )
    return Job.objects.filter(pk=id, claim=claim).first()


def _spawn() -> Child:
    command = [sys.executable, "-P", "-m", "core.jobs.child"]
    return subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)


def _supervise(job: Job, progress: Progress) -> None:
    announce(job)
    spare = _spares.pop() if _spares else None
    with spare if spare and spare.poll() is None else _spawn() as child:
        try:
            print(json.dumps({"pk": job.pk, "claim": str(job.claim)}), file=child.stdin, flush=True)
            for report in _reports(child):
                if not _record(job, report):
                    break
                if report:
                    progress(*report)
                    announce(job)
        finally:
            child.kill()
    job.while_claimed().end(Job.State.FAILED, error=CRASHED)
    announce(job)
    scratch.sweep()


def _reports(child: Child) -> Iterator[tuple[float, str] | None]:
    """Yield each report of progress, or None when a heartbeat is due, until the child ends."""
    lines: SimpleQueue[str] = SimpleQueue()

    def relay() -> None:
        for line in child.stdout or ():
            lines.put(line)
        lines.put("")

    threading.Thread(target=relay, daemon=True).start()
    while True:
        try:
            line = lines.get(timeout=HEARTBEAT_SECONDS)
        except Empty:
            yield None
        else:
            if not line:
                return
            yield tuple(json.loads(line))


def _record(job: Job, report: tuple[float, str] | None) -> bool:
    """Store a heartbeat or a report. Returns whether the job is still ours to run."""
    changes: dict[str, object] = {"heartbeat": Now()}
    if report:
        done, message = report
        changes |= {"progress": done, "message": message}
        if message != job.message:
            job.message = message
            line = f"{timezone.now():%Y-%m-%d %H:%M:%S} {message}\n"
            changes["log"] = Concat(F("log"), Value(line), output_field=TextField())
    return bool(job.while_claimed().update(**changes))
