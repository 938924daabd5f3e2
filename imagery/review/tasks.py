"""The jobs of the review: comparing, and deciding or undoing many cases."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from uuid import UUID

from django.db.models import Max

from buildings.tasks import live_layer
from core.jobs.queue import Result
from core.models import Job
from core.progress import Progress, between
from imagery.changes.cases import Tolerances
from imagery.review import storing
from imagery.review.case_serializers import BatchSerializer
from imagery.review.deciding import decide_selection
from imagery.review.models import Comparison
from imagery.review.undoing import undo


def compare_layers(job: Job, progress: Progress, comparison: int) -> Result:
    from imagery.changes.finding import find_changes
    from imagery.review import sides

    target = Comparison.objects.get(pk=comparison)
    register, options = live_layer(target.register_id), target.options
    progress(0, "Reading the buildings")
    target.last_change = register.changes.aggregate(last=Max("id", default=0))["last"]
    ids, before, leave_out = sides.read_register(register, options)
    after = sides.read_roofs(live_layer(target.detections_id), target.collection)
    with TemporaryDirectory() as scratch:
        cases = find_changes(
            before,
            after,
            Tolerances(options["min_area_m2"], options["min_width_m"]),
            leave_out,
            heights=sides.read_heights(options, Path(scratch)),
            progress=between(progress, 0.1, 0.9),
        )
    progress(0.9, "Storing the cases")
    storing.save(target, cases, ids, before.outlines, after.outlines)
    count = target.cases.filter(decision=None).count()
    progress(1, f"Found {count:,} case{'s' * (count != 1)} to review")
    return {"comparison": comparison}


def decide_many(job: Job, progress: Progress, comparison: int, **order: Any) -> Result:
    progress(0, "Deciding the cases")
    batch = decide_selection(Comparison.objects.get(pk=comparison), job.owner, **order)
    progress(1, f"Decided {batch.count:,} cases")
    return BatchSerializer(batch).data


def undo_many(job: Job, progress: Progress, batch: str) -> Result:
    progress(0, "Undoing the decisions")
    undone = undo(UUID(batch), job.owner)
    progress(1, f"Undid {undone.count:,} decisions")
    return BatchSerializer(undone).data
