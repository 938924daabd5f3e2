"""Starting, cancelling and retrying jobs."""

from collections.abc import Callable
from typing import Any

from django.db import connection, transaction
from django.db.models import QuerySet
from django.db.models.functions import Now
from django_q.tasks import async_task

from core.errors import EavesError
from core.jobs.live import announce
from core.models import Job, User

type Task = Callable[..., dict[str, Any]]
"""Takes the job, a `Progress` and the job's arguments, and returns the job's result.

It runs in one transaction, so it leaves all its results or none.
"""


def start(
    task: Task, title: str, owner: User | None, parent: Job | None = None, **arguments: Any
) -> Job:
    name = f"{task.__module__}.{task.__name__}"
    with transaction.atomic():
        job = Job.objects.create(
            task=name, title=title, owner=owner, parent=parent, arguments=arguments
        )
        enqueue(job)
    return job


def enqueue(job: Job) -> None:
    """Offer a job to the workers. Offering it twice does no harm, as only one can claim it.

    The queue is a table in the same database, so the offer appears when the job's row commits.
    """
    async_task("core.jobs.supervisor.take", job.pk, cluster=job.queue)


def requeue(jobs: QuerySet[Job], **changes: Any) -> int:
    """Put jobs back in the queue as if they had not run. Returns how many there were."""
    with transaction.atomic():
        locked = list(jobs.select_for_update(no_key=True))
        Job.objects.filter(pk__in=[job.pk for job in locked]).update(
            state=Job.State.QUEUED,
            claim=None,
            heartbeat=Now(),
            progress=0,
            message="",
            error="",
            question=None,
            finished=None,
            **changes,
        )
        for job in locked:
            enqueue(job)
    return len(locked)


def take_turns(job: Job, subject: int) -> None:
    """From within a task: wait until no other job of this kind is working on this subject."""
    with connection.cursor() as cursor:
        lock = "SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))"
        cursor.execute(lock, [f"{job.task} {subject}"])


def cancel(job: Job) -> None:
    active = Job.objects.filter(pk=job.pk, state__in=Job.ACTIVE)
    if not active.end(Job.State.CANCELLED):
        raise EavesError("This job has already ended.")
    announce(job)


def retry(job: Job) -> None:
    ended = Job.objects.filter(pk=job.pk, state__in=(Job.State.FAILED, Job.State.CANCELLED))
    if not requeue(ended, attempts=0):
        raise EavesError("Only a job that failed or was cancelled can be tried again.")
    announce(job)
