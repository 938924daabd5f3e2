"""The job that makes a new version of the use model."""

from pathlib import Path
from tempfile import TemporaryDirectory

from buildings.retraining.layers import load_lessons, teaching_layers
from buildings.retraining.scoring import compare
from buildings.retraining.training import retrain
from buildings.use.model import TASK, UseModel
from core.jobs import queue
from core.jobs.queue import Result
from core.models import Job, User
from core.progress import Progress, between
from core.versions.models import Version
from core.versions.tasks import keep, record


def start_retraining(owner: User | None, layers: list[int] | None = None) -> Job:
    ids = teaching_layers(layers)
    return queue.start(retrain_use, "Retrain the use model", owner, layers=ids)


def retrain_use(job: Job, progress: Progress, layers: list[int]) -> Result:
    lessons = load_lessons(layers, between(progress, 0, 0.3))
    model = retrain(UseModel.load(), lessons, between(progress, 0.3, 0.6))
    current = Version.in_use(TASK)
    with current.folder() as folder:
        comparison = compare(model, UseModel.load(folder), lessons, between(progress, 0.6, 1))
    with TemporaryDirectory() as scratch:
        model.save(Path(scratch))
        version, is_new = keep(Path(scratch), job.owner)
    if version.pk != current.pk:
        record(comparison, version, current)
    progress(1, f"Made {version}" if is_new else f"The known uses are those that made {version}")
    return {"task": TASK, "version": version.pk}
