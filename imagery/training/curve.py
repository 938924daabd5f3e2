"""A run's loss curve, stored so that pages can read it while the run goes on."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import asdict
from math import ceil

from django.db import connections

from core.progress import Progress
from imagery.detection.lesson import Reporter, Step
from imagery.training.models import Run


@contextmanager
def drawing(run: Run, progress: Progress) -> Iterator[Reporter]:
    """Another thread has another connection, which the job's transaction does not hold back."""

    def store(step: Step) -> None:
        run.points.filter(seconds__gte=step.seconds).delete()  # What a crash has undone.
        run.points.create(**asdict(step))

    def report(step: Step) -> None:
        thread.submit(store, step).result()
        done = min(step.seconds / 60 / run.minutes, 1)
        left = ceil((1 - done) * run.minutes)
        progress(done, f"Training, with {f'{left:,} minutes' if left > 1 else 'a minute'} to go")

    with ThreadPoolExecutor(1) as thread:
        try:
            yield report
        finally:
            thread.submit(connections.close_all)
