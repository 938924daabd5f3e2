"""A run's life: ordering it, starting it, deleting it, and tidying its checkpoints."""

from dataclasses import asdict
from typing import Any

from django.db import transaction
from django.db.models.functions import Now

from core.errors import EavesError
from core.jobs import queue
from core.jobs.upkeep import KEEP_UNUSED
from core.models import Job, User
from core.storage.paths import inside, remove
from imagery.coaching.methods import METHODS, Order
from imagery.training import weights
from imagery.training.models import CHECKPOINTS, Run, StoredSet
from imagery.training.tasks import train_detector


@transaction.atomic
def create(stored: StoredSet, owner: User, method: str = "", **choices: Any) -> Run:
    """Order a run. It starts now, or when its set has been made."""
    stored = StoredSet.objects.select_for_update(no_key=True).get(pk=stored.pk)
    if not (stored.archive or stored.job.state in Job.ACTIVE):
        raise EavesError("This training set was never made. Try its job again, or make another.")
    order = Order(method or ("pixels" if stored.from_patches else "fast"), **choices)
    if stored.from_patches and not METHODS[order.method].learns_from_patches:
        raise EavesError(f"The {order.method} method needs whole footprints, and not patches.")
    if stored.bands:  # Those of a COCO set are not known until it has been read.
        order.bands_of(tuple(stored.bands))
    run = stored.runs.create(
        **asdict(order) | {"minutes": order.budget_minutes},
        upload=weights.check(order.weights, order.method, owner),
        decisions=stored.decisions(),
        job=stored.job,
    )
    if stored.archive:
        start(run, owner)
    return run


def start(run: Run, owner: User | None, parent: Job | None = None) -> None:
    title = f"Train a detector on {run.training_set.name}"
    run.job = queue.start(train_detector, title, owner, parent, trains=True, run=run.pk)
    run.save(update_fields=["job"])


def delete(run: Run) -> None:
    if run.job_id != run.training_set.job_id:
        queue.withdraw(run.job)
    run.delete()
    sweep()


def sweep(**_: object) -> None:
    """Remove the checkpoints of runs that are done or deleted, or that nobody has resumed."""
    # Listed first: a run is stored before its folder is made.
    folders = inside(CHECKPOINTS)
    resumable = Run.objects.filter(version=None).exclude(job__finished__lt=Now() - KEEP_UNUSED)
    for folder in folders - {run.checkpoints for run in resumable.only("key")}:
        remove(folder)
