"""What comes of a run: of a job, of one of its chunks, or of the step that finishes it.

Whatever changes both a job and its chunks locks the job's row first.
"""

from typing import Any

from django.db import transaction
from django.db.models import F
from django.db.models.functions import Greatest, Now

from core.jobs import queue
from core.jobs.queue import Result, Split
from core.models import Job, JobQuerySet

MAX_ATTEMPTS = 3
PROGRESS_AFTER_CHUNKS = 0.98
CHUNKS_AT_ONCE = 1000


def succeed(run: Job, result: Result | Split) -> bool:
    """Store a run's success, in the transaction that holds its work.

    Returns False if the run has lost its claim, and its work must be rolled back.
    """
    job = run.whole or run
    row = _locked(job)
    if not run.while_claimed().select_for_update(no_key=True).exists():
        return False
    if run.is_chunk:
        run.while_claimed().end(Job.State.SUCCEEDED, result=result)
        _advance(job, run.message)
        return True
    job.chunks.only("pk").delete()
    if isinstance(result, Split):
        _split(job, result)
    else:
        outcome = {"result": result, "output": job.output.name, "message": run.message}
        row.end(Job.State.SUCCEEDED, progress=1, **outcome)
    return True


@transaction.atomic
def fail(run: Job, **outcome: Any) -> None:
    """End a run that still has its claim, and with it the job that it belongs to."""
    _locked(run.whole or run)
    if run.while_claimed().end(Job.State.FAILED, **outcome) and run.whole:
        queue.stop(run.whole, Job.State.FAILED, **outcome)


def try_again(run: Job, error: str) -> None:
    """Queue a run that was cut short again, or fail it if its attempts are spent."""
    if run.attempts < MAX_ATTEMPTS:
        queue.requeue(run.while_claimed())
    else:
        fail(run, error=error)


def _locked(job: Job) -> JobQuerySet:
    row = Job.objects.filter(pk=job.pk)
    row.select_for_update(no_key=True).exists()
    return row


def _split(job: Job, split: Split) -> None:
    job.finish = queue.name_of(split.finish)
    Job.objects.filter(pk=job.pk).update(finish=job.finish, claim=None, worker="")
    shared = {"whole": job, "task": queue.name_of(split.task), "queue": split.queue}
    chunks = (
        Job(number=number, arguments=arguments, **shared)
        for number, arguments in enumerate(split.chunks, 1)
    )
    if Job.objects.bulk_create(chunks, CHUNKS_AT_ONCE):
        queue.wake(split.queue)
    else:
        _start_finish(job)


def _advance(job: Job, message: str) -> None:
    """Move the job's progress on by one chunk's share, and finish it after the last."""
    left = job.chunks.exclude(state=Job.State.SUCCEEDED).count()
    Job.objects.filter(pk=job.pk).update(
        progress=F("progress") + (PROGRESS_AFTER_CHUNKS - F("progress")) / (left + 1),
        message=message or F("message"),
        heartbeat=Greatest(Now(), "heartbeat"),
    )
    if not left:
        _start_finish(job)


def _start_finish(job: Job) -> None:
    job.chunks.create(task=job.finish, queue=job.queue)
    queue.wake(job.queue)
