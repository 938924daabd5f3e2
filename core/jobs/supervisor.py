"""Claims jobs, runs them in child processes, and keeps their rows and the open pages up to date."""

import multiprocessing
import multiprocessing.forkserver
import os
import time
import uuid
from collections.abc import Iterator
from contextlib import suppress

from django.db import transaction
from django.db.models import Exists, F, Q, TextField, Value
from django.db.models.functions import Concat, Now
from django.utils import timezone

from core.errors import ChoiceError, EavesError
from core.jobs import gpus, outcomes, queue, scratch, upkeep
from core.jobs.child import main
from core.jobs.live import announce
from core.models import Installation, Job
from core.progress import Progress, silent
from core.release import release

HEARTBEAT_SECONDS = 0.5
ANNOUNCE_CHUNKS_EVERY_SECONDS = 1
CRASHED = (
    "The job's process stopped abruptly. "
    "The file may be damaged, or the server may have run out of memory."
)

FORKED = multiprocessing.get_context("forkserver")
FORKED.set_forkserver_preload(["core.jobs.preload"])

type Report = tuple[float, str]


class Child:
    """The process in `core.jobs.child`, from the outside."""

    def __init__(self, trains: bool = False) -> None:
        self._pipe, theirs = multiprocessing.Pipe()
        # One that trains starts afresh, since it needs the libraries that the others hide.
        context = multiprocessing.get_context("spawn") if trains else FORKED
        with theirs:
            self._process = context.Process(target=main, args=[theirs, trains], daemon=True)
            self._process.start()

    @property
    def is_alive(self) -> bool:
        return not self._pipe.closed and self._process.is_alive()

    def run(self, job: Job) -> Iterator[Report | None]:
        """Yield each report of progress, or None when a heartbeat is due, until the run ends."""
        try:
            self._pipe.send({"pk": job.pk, "claim": job.claim})
            while True:
                if not self._pipe.poll(HEARTBEAT_SECONDS):
                    yield None
                elif report := self._pipe.recv():
                    yield report
                else:
                    return
        except EOFError, OSError:
            self.kill()

    def kill(self) -> None:
        self._process.kill()
        self._process.join()
        self._pipe.close()


_spares: list[Child] = []


def get_ready() -> None:
    """Load the libraries now, so that the first job need not wait for them."""
    multiprocessing.forkserver.ensure_running()


def serve(name: str) -> None:
    """django-q2's task: run what waits in this queue, until nothing does."""
    if name != Job.GPU or gpus.report_for_duty():
        _work(Q(queue=name), silent)


def run_here(job: Job, progress: Progress) -> queue.Result:
    """See a job through, with the jobs that follow from it, for a command. Workers may help.

    Returns its result, or raises the error that any of them ends with.
    """
    shown = ""

    def show(done: float, message: str) -> None:
        nonlocal shown
        if message != shown:
            progress(done, shown := message)

    try:
        while (job := Job.objects.get(pk=job.pk)).state in Job.ACTIVE:
            if not _work(Q(pk=job.pk) | Q(whole=job), show):
                show(job.progress, job.message)
                time.sleep(HEARTBEAT_SECONDS)
                upkeep.reap()  # The worker that had it may be gone, and `up` with it.
    except KeyboardInterrupt:
        with suppress(EavesError):
            queue.cancel(job)
        raise
    if job.question:
        raise ChoiceError(job.error, **job.question)
    if job.state != Job.State.SUCCEEDED:
        raise EavesError(job.error or f"{job.title} was cancelled.")
    show(job.progress, job.message)
    for sequel in job.sequels.all():
        run_here(sequel, progress)
    return job.result or {}


def _work(among: Q, progress: Progress) -> bool:
    """Run whatever waits among these jobs. Returns whether anything did.

    A job gets a fresh child. Chunks that follow share it, with all that it has loaded. A private
    job leaves its child to the next, since a person who searches does so again and again.
    """
    child: Child | None = None
    last: Job | None = None
    announce_at = 0.0
    try:
        while run := _claim(among):
            queue.wake_for_waiting()
            follows = last and run.whole_id and (last.whole_id or last.pk == run.whole_id)
            if not (child and follows and child.is_alive):
                if child:
                    child.kill()
                child = Child(trains=True) if run.trains else _fresh_child()
            _supervise(last := run, child, progress)
            if run.private and child.is_alive:
                _spares.append(child)
                child = None
            scratch.sweep()

            brief = Job.objects.only("state", "progress", "message", "private")
            job = brief.get(pk=run.whole_id or run.pk)
            if run.is_chunk and job.state in Job.ACTIVE:
                if time.monotonic() < announce_at:
                    continue
                announce_at = time.monotonic() + ANNOUNCE_CHUNKS_EVERY_SECONDS
                progress(job.progress, job.message)
            announce(job)
    finally:
        if child:
            child.kill()
    return last is not None


@transaction.atomic
def _claim(among: Q) -> Job | None:
    """Take the oldest job that waits or, failing that, the chunk with the lowest number.

    A short job therefore waits for one chunk at most, and a small split job overtakes a large one.
    """
    waiting = Job.objects.filter(among, state=Job.State.QUEUED).order_by("number", "pk")
    waiting = waiting.exclude(Exists(Installation.objects.exclude(release=release())))
    if not (job := waiting.select_for_update(skip_locked=True, no_key=True).first()):
        return None
    job.state, job.claim, job.message = Job.State.RUNNING, uuid.uuid4(), "Starting"
    job.worker = os.environ.get("EAVES_WORKER_NAME", "")
    job.attempts += 1
    job.heartbeat = Now()
    job.save(update_fields=["state", "claim", "message", "worker", "attempts", "heartbeat"])
    return job


def _fresh_child() -> Child:
    spare = _spares.pop() if _spares else None
    return spare if spare and spare.is_alive else Child()


def _supervise(run: Job, child: Child, progress: Progress) -> None:
    if not run.whole_id:
        announce(run)
    claimed_at = time.monotonic()
    for report in child.run(run):
        if _record(run, report):
            claimed_at = time.monotonic()
            if report and not run.whole_id:
                progress(*report)
                announce(run)
        # A run that has just committed has no claim either, but is about to say that it is over.
        elif time.monotonic() > claimed_at + 2 * HEARTBEAT_SECONDS:
            child.kill()
            return
    if child.is_alive:
        return
    if run.whole_id or run.trains:
        outcomes.try_again(run, CRASHED)
    else:
        outcomes.fail(run, error=CRASHED)


def _record(job: Job, report: Report | None) -> bool:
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
