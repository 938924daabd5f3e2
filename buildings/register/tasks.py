"""Giving new and reshaped buildings their shape and use, without classifying their whole layer."""

import numpy as np
import shapely
from django.contrib.gis.db.models.functions import AsWKB, Envelope
from django.contrib.gis.geos import Polygon
from django.db.models import F, Q

from buildings import store
from buildings.models import Change, Layer
from buildings.surroundings.stored import load_inputs
from buildings.tasks import predict
from buildings.use.surroundings import REACH_M
from core import bulk
from core.arrays import Geometries
from core.jobs import queue
from core.jobs.queue import Result
from core.models import Job
from core.progress import Progress, between

METRES_PER_DEGREE = 111_000
CELL_DEGREES = 0.002  # Buildings in one cell share a window.
MAX_WINDOWS = 200  # With more, it is no slower to read the whole layer.


def classify_soon(change: Change) -> None:
    """Call it with the layer locked. A job that still waits will take this change along."""
    layer = change.layer
    if not store.altered_after(layer, change.pk - 1).exists():
        return
    waiting = queue.jobs_of(classify_altered).filter(
        state=Job.State.QUEUED, arguments__layer=layer.pk
    )
    # The lock keeps the job from starting before this change can be seen.
    if job := waiting.select_for_update(no_key=True).first():
        queue.wake(job.queue)
    else:
        title = f"Classify the changed buildings of {layer.name}"
        queue.start(classify_altered, title, change.user, layer=layer.pk, after=change.pk - 1)


def classify_altered(job: Job, progress: Progress, layer: int, after: int) -> Result:
    """Classify what was altered after a change, as a part of the town around it."""
    target = Layer.objects.defer("flaws").get(pk=layer)
    altered = store.altered_after(target, after).annotate(box=AsWKB(Envelope("geometry")))
    found = bulk.read(altered, "id", "box")
    if not len(found["id"]):
        return {"layer": layer}
    progress(0, "Reading the buildings and their surroundings")
    inputs = load_inputs(target, _near(shapely.from_wkb(found["box"])))
    if (rows := np.isin(inputs.ids, found["id"].astype(int))).any():
        predictions = predict(inputs, between(progress, 0.1, 0.9))
        store.save_predictions(target, inputs.ids[rows], predictions[rows], inputs.last_change)
        Layer.objects.filter(pk=layer).update(revision=F("revision") + 1)
    progress(1, f"Classified {rows.sum():,} buildings")
    return {"layer": layer}


def _near(outlines: Geometries) -> Q:
    """A filter for all that the use model can see from these WGS 84 outlines."""
    cells = np.unique(np.floor(shapely.bounds(outlines) / CELL_DEGREES), axis=0)
    if len(cells) > MAX_WINDOWS:
        return Q()
    boxes = (cells + np.array([0, 0, 1, 1])) * CELL_DEGREES
    north = np.full(len(boxes), REACH_M / METRES_PER_DEGREE)
    east = north / np.cos(np.radians(boxes[:, 1]))
    boxes += np.column_stack([-east, -north, east, north])
    windows = (Q(geometry__bboverlaps=Polygon.from_bbox(box)) for box in boxes.tolist())
    return Q(*windows, _connector=Q.OR)
