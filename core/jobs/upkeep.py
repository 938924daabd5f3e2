"""Mends what stopped workers leave behind, and clears away what nobody needs any more."""

import logging
import time
from collections.abc import Iterator
from datetime import timedelta

from channels_postgres.models import GroupChannel, Message
from django.db import DatabaseError, connection
from django.db.models import F
from django.db.models.functions import Now
from django_q.models import OrmQ

from core import uploads
from core.jobs import queue, scratch
from core.jobs.live import announce
from core.models import Job

SILENCE = timedelta(seconds=30)
MAX_ATTEMPTS = 3
KEEP_UNUSED = timedelta(days=7)
TIDY_EVERY_SECONDS = 600
ABANDONED = f"The worker stopped during each of {MAX_ATTEMPTS} attempts. Check the server's memory."

logger = logging.getLogger(__name__)


def rounds() -> Iterator[None]:
    """Do one round of upkeep each time that the caller asks."""
    tidy_at = time.monotonic()
    while True:
        try:
            reap()
            if time.monotonic() >= tidy_at:
                tidy()
                tidy_at = time.monotonic() + TIDY_EVERY_SECONDS
        except DatabaseError as error:
            logger.error("The database does not answer: %s", error)
            connection.close()
        yield


def reap() -> None:
    """Queue again, or fail, each job that has gone silent."""
    silent = Job.objects.filter(heartbeat__lt=Now() - SILENCE)
    for job in silent.filter(state=Job.State.RUNNING):
        if job.attempts < MAX_ATTEMPTS:
            queue.requeue(job.while_claimed())
        else:
            job.while_claimed().end(Job.State.FAILED, error=ABANDONED)
        announce(job)
    # A worker may have taken a job's offer and died before it claimed the job.
    offered = OrmQ.objects.filter(lock__lte=Now()).values("key")
    queue.requeue(silent.filter(state=Job.State.QUEUED).exclude(queue__in=offered))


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
    Message.objects.filter(expire__lt=Now()).delete()
    GroupChannel.objects.filter(expire__lt=Now()).delete()
    OrmQ.objects.filter(lock__lt=Now() - KEEP_UNUSED).delete()
