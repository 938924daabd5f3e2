"""Starting, splitting, cancelling and retrying jobs."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.db.models.functions import Now
from django_q.models import OrmQ
from django_q.tasks import async_task

from core.errors import EavesError
from core.jobs.live import announce
from core.locks import take_turn
from core.models import Job, JobQuerySet, User

type Result = dict[str, Any]
type Task = Callable[..., Result | Split]
"""Takes the job, a `Progress` and the job's arguments, and returns the job's result.

It runs in one transaction, so it leaves all its results or none.
"""


@dataclass(frozen=True)
class Split:
    """What a task returns to have the rest of its work done in chunks, by any number of workers.

    A worker turns to other jobs only between chunks, so each should take a few seconds.
    """

    task: Task
    """Does one chunk. It commits alone, and what it does outside the database may be repeated."""
    chunks: Sequence[dict[str, Any]]
    """The arguments that each chunk adds to the job's. They are taken in this order."""
    finish: Task
    """Runs when every chunk is done, with `chunk_results` at hand. It may split the job again."""
    queue: str = Job.CPU
    """Where the chunks go."""


def chunk_results(job: Job) -> Iterator[Result]:
    done = job.chunks.filter(state=Job.State.SUCCEEDED).order_by("number")
    return (result or {} for result in done.values_list("result", flat=True).iterator())


def name_of(task: Task) -> str:
    return f"{task.__module__}.{task.__name__}"


def jobs_of(task: Task) -> JobQuerySet:
    return Job.objects.filter(task=name_of(task))


@transaction.atomic
def start(
    task: Task,
    title: str,
    owner: User | None,
    parent: Job | None = None,
    *,
    private: bool = False,
    trains: bool = False,
    **arguments: Any,
) -> Job:
    """A job that `trains` goes to the `gpu` queue, and so never holds up the `cpu` one."""
    details = {"title": title, "owner": owner, "parent": parent, "private": private}
    details |= {"trains": trains, "queue": Job.GPU if trains else Job.CPU}
    job = Job.objects.create(task=name_of(task), arguments=arguments, **details)
    wake(job.queue)
    return job


def wake(queue: str) -> None:
    """Have a worker look at what waits in a queue. A call too many does no harm.

    django-q2's table is in the same database, so the call appears when the job's row commits.
    """
    async_task("core.jobs.supervisor.serve", queue, cluster=queue)


def wake_for_waiting() -> None:
    """Call one more worker to each queue where something waits, unless a call is still open."""
    called = OrmQ.objects.filter(lock__lte=Now()).values("key")
    waiting = Job.objects.filter(state=Job.State.QUEUED).exclude(queue__in=called)
    for queue in waiting.order_by().values_list("queue", flat=True).distinct():
        wake(queue)


@transaction.atomic
def requeue(jobs: QuerySet[Job], **changes: Any) -> int:
    """Put jobs back in the queue as if they had not run. Returns how many there were."""
    queues = set(jobs.select_for_update(no_key=True).values_list("queue", flat=True))
    for queue in queues:
        wake(queue)
    return _reopen(jobs, Job.State.QUEUED, progress=0, message="", **changes)


def _reopen(jobs: QuerySet[Job], state: str, **changes: Any) -> int:
    blank = {"claim": None, "error": "", "question": None, "finished": None}
    return jobs.update(state=state, heartbeat=Now(), **blank, **changes)


def take_turns(job: Job, subject: int) -> None:
    """From within a task: wait until no other job of this kind is working on this subject."""
    take_turn(f"{job.task} {subject}")


@transaction.atomic
def stop(job: Job, state: str = Job.State.CANCELLED, **outcome: Any) -> bool:
    """End a job and its chunks, unless it has ended. Finished chunks are kept for a retry."""
    stopped = Job.objects.filter(pk=job.pk).active().end(state, **outcome)
    Job.objects.filter(whole=job).active().end(Job.State.CANCELLED)
    return bool(stopped)


def withdraw(job: Job) -> None:
    """Cancel a job whose subject is going, unless it has ended."""
    if stop(job):
        transaction.on_commit(lambda: announce(job))


def cancel(job: Job) -> None:
    if not stop(job):
        raise EavesError("This job has already ended.")
    announce(job)


def retry(job: Job) -> None:
    """Run a job again or, if it was split, those of its chunks that are not done."""
    ended = Job.objects.filter(pk=job.pk, state__in=(Job.State.FAILED, Job.State.CANCELLED))
    with transaction.atomic():
        if _reopen(ended.exclude(finish=""), Job.State.RUNNING):
            requeue(job.chunks.exclude(state=Job.State.SUCCEEDED), attempts=0)
        elif not requeue(ended, attempts=0):
            raise EavesError("Only a job that failed or was cancelled can be tried again.")
    announce(job)
