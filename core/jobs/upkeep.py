"""Mends what stopped workers leave behind, and clears away what nobody needs any more."""

import time
from datetime import timedelta

from channels_postgres.models import GroupChannel, Message
from django.db.models import F
from django.db.models.functions import Now
from django.dispatch import Signal
from django_q.models import OrmQ

from core import uploads
from core.jobs import outcomes, queue, scratch
from core.jobs.live import announce
from core.jobs.outcomes import MAX_ATTEMPTS
from core.models import Job

SILENCE = timedelta(seconds=30)
KEEP_UNUSED = timedelta(days=7)
TIDY_EVERY_SECONDS = 600
ABANDONED = (
    f"The worker or the database stopped during each of {MAX_ATTEMPTS} attempts. "
    "Check the server's memory and disk, and try again."
)

tidying = Signal()
"""Tells the other apps that it is time to clear away what they no longer need."""


class Upkeep:
    def __init__(self) -> None:
        self._tidy_at = time.monotonic()

    def do_round(self) -> None:
        reap()
        if time.monotonic() >= self._tidy_at:
            self._tidy_at = time.monotonic() + TIDY_EVERY_SECONDS
            tidy()


def reap() -> None:
    """Queue again, or fail, each run that has gone silent, and see that what waits is served."""
    long_ago = Now() - SILENCE
    _try_again(heartbeat__lt=long_ago)
    for_gpu = Job.objects.filter(queue=Job.GPU)
    if not for_gpu.filter(heartbeat__gte=long_ago).exists():  # Then nobody serves that queue.
        # A training waits for it all the same: it would hold up the short jobs for minutes.
        for_gpu.filter(state=Job.State.QUEUED, trains=False).update(queue=Job.CPU)
    # A call may have been lost with its worker, or be held by a cluster that is busy.
    queue.wake_for_waiting()


def take_back(worker: str) -> None:
    """Queue again, or fail, what a worker was running when it died, with no wait for silence."""
    _try_again(worker=worker)


def _try_again(**which: object) -> None:
    for run in Job.objects.filter(state=Job.State.RUNNING, finish="", **which):
        outcomes.try_again(run, ABANDONED)
        announce(run.whole or run)


def hand_back(worker: str) -> None:
    """Queue again what a worker was running when it was told to stop. That was no attempt."""
    running = Job.objects.filter(state=Job.State.RUNNING, worker=worker)
    queue.requeue(running, attempts=F("attempts") - 1)


def tidy() -> None:
    """Remove old downloads, uploads that came to nothing, and spent messages."""
    for job in Job.objects.filter(finished__lt=Now() - KEEP_UNUSED).exclude(output=""):
        job.output.delete()
    scratch.sweep()
    uploads.discard_unused(KEEP_UNUSED)
    tidying.send(None)
    Message.objects.filter(expire__lt=Now()).delete()
    GroupChannel.objects.filter(expire__lt=Now()).delete()
    OrmQ.objects.filter(lock__lt=Now() - KEEP_UNUSED).delete()
