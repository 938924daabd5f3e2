"""The job that trains a detector, tests it, and keeps it as a version."""

from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.db import transaction

from core.cards import Card
from core.jobs.queue import Result
from core.models import Job
from core.progress import Progress, between
from core.storage.paths import remove
from core.versions.models import Version
from core.versions.tasks import keep, record
from imagery import detectors
from imagery.coaching.exam import HELD_OUT
from imagery.coaching.methods import train
from imagery.coaching.training_set import TrainingSet
from imagery.detection.detector import TASK
from imagery.training import curve, weights
from imagery.training.models import Picture, Run, StoredSet, still_there
from imagery.training.scoring import Contest, contest

PROGRESS_AFTER_TRAINING = 0.95
OTHER_BANDS = (
    "The detector in use needs a near-infrared band, which this imagery lacks. "
    "So these scores stand beside the shipped detector's."
)


def train_detector(job: Job, progress: Progress, run: int) -> Result:
    """It writes nothing until its end, so its long transaction keeps nobody waiting."""
    ordered = still_there(Run.objects.filter(pk=run))
    progress(0, "Getting ready to train")
    chosen = ordered.training_set.load(ordered.decisions)
    with TemporaryDirectory() as scratch:
        folder = Path(scratch)
        card = _train(ordered, chosen, folder, between(progress, 0, PROGRESS_AFTER_TRAINING))
        tested = _test(ordered, chosen, folder, between(progress, PROGRESS_AFTER_TRAINING, 1))
        figures = {HELD_OUT: tested[1].candidate.figures()} if tested else {}
        replace(card, scores=card.scores | figures).write(folder)
        ordered.version, _ = keep(folder, job.owner)
    if tested:
        rival, found = tested
        ordered.report = record(found.comparison, ordered.version, rival)
        _keep_pictures(ordered, found)
    ordered.upload, ordered.tables = None, _tables(card)
    ordered.save(update_fields=["version", "report", "upload", "tables"])
    transaction.on_commit(lambda: remove(ordered.checkpoints), robust=True)
    progress(1, f"Made {ordered.version}, which is under Models")
    return {"task": TASK, "version": ordered.version.pk, "run": run}


def _train(run: Run, chosen: TrainingSet, folder: Path, progress: Progress) -> Card:
    with weights.at_hand(run) as start, curve.drawing(run, progress) as report:
        card = train(chosen, run.order(start), folder, run.checkpoints, report)
    credits = list(dict.fromkeys([*card.credits, *run.training_set.credits]))
    return replace(card, data=f"{run.training_set.name}: {card.data}", credits=credits)


def _test(
    run: Run, chosen: TrainingSet, folder: Path, progress: Progress
) -> tuple[Version, Contest] | None:
    """With the version that it was tested beside."""
    stored = run.training_set
    if not stored.held_out:  # Patches show no whole buildings, but another set may.
        others = StoredSet.objects.filter(collection__isnull=False, held_out__gt=0)
        other = others.filter(collection=stored.collection_id, bands=stored.bands).first()
        if other is None:
            return None
        stored, chosen = other, other.load(other.decisions())
    rival, cautions = Version.in_use(TASK), []
    if not detectors.runs_on(rival.card(), chosen.bands):
        rival, cautions = Version.find(TASK, None), [OTHER_BANDS]
    with rival.folder() as other_folder:
        found = contest(folder, other_folder, chosen, stored.name, progress)
    found.comparison.cautions.extend(cautions)
    return rival, found


def _keep_pictures(run: Run, found: Contest) -> None:
    exams = {Picture.Side.CANDIDATE: found.candidate, Picture.Side.CURRENT: found.current}
    Picture.objects.bulk_create(
        Picture(run=run, side=side, case=case, picture=picture)
        for side, exam in exams.items()
        for case, pictures in exam.pictures.items()
        for picture in pictures
    )


def _tables(card: Card) -> list[dict[str, Any]]:
    """As lists, since the database would put the keys in another order."""
    return [
        {
            "title": title,
            "columns": list(next(iter(rows.values()))),
            "rows": [{"name": name, "values": list(row.values())} for name, row in rows.items()],
        }
        for title, rows in card.scores.get("tables", {}).items()
    ]
