"""Detection as a job, which fills a layer a chunk at a time."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import islice

import numpy as np
import pyarrow as pa
from django.contrib.gis.geos import GEOSGeometry, Polygon
from django.db import transaction
from django.dispatch import Signal
from pyproj import CRS

from buildings import store
from buildings.footprints import Footprints
from buildings.models import IS_MADE_HERE, Building, Change, Layer
from buildings.records import Columns, read_records
from buildings.tasks import live_layer, start_classification
from core import bulk
from core.crs import WGS84, reproject
from core.errors import EavesError
from core.jobs import queue
from core.jobs.queue import Result, Split
from core.models import Job, User
from core.progress import Progress
from imagery import detectors, reading
from imagery.detection.detector import DEFAULT_MIN_CONFIDENCE, has_cuda
from imagery.detection.survey import NOTHING_FOUND, Detections, Survey
from imagery.detection.windows import WINDOWS_AT_ONCE, Window
from imagery.models import Collection, Detection
from imagery.mosaics import mosaic_of

FORMAT = "Detected"
CHUNK_SECONDS = 4
# Fewer windows than this are not worth timing: chunks that double in size stay short.
TIMED_FROM_WINDOWS = 16
MAX_CHUNK_WINDOWS = 256

detected = Signal()
"""Sent with the `layer` and the `job`, in the transaction that completes a detection."""


def estimate(collection: Collection, area: str = "", detector: str = "") -> dict[str, float]:
    return detectors.find(detector).estimate(collection, area)


@transaction.atomic
def start(
    collection: Collection, owner: User | None, area: str = "", detector: str = "", name: str = ""
) -> Detection:
    """Make an empty layer, and start the job that fills it. The area is WKT, in WGS 84."""
    collection, chosen = reading.locked(collection), detectors.find(detector)
    wanted, mosaic = chosen.ground_in(collection, area), mosaic_of(collection)
    if not chosen.needs_torch:
        chosen.survey(collection, area)  # What cannot work is refused now.
    (ground,) = reproject(np.array([wanted]), mosaic.metric_crs, WGS84)
    layer = store.create_layer(
        _footprints(Detections.together([]), mosaic.crs, first_id=1),
        Columns(),
        name=name or f"Buildings in {collection.name}"[:200],
        extent=Polygon.from_bbox(ground.bounds),
        attribution=collection.attribution,
        min_confidence=DEFAULT_MIN_CONFIDENCE,
    )
    title = f"Detect buildings in {collection.name}"
    return Detection.objects.create(
        layer=layer,
        collection=collection,
        collection_revision=collection.revision,
        date=collection.date,
        area=GEOSGeometry(area, srid=4326) if area else None,
        ground=GEOSGeometry(memoryview(ground.wkb), srid=4326),
        detector=chosen.id,
        version=chosen.card.version,
        job=queue.start(detect_buildings, title, owner, layer=layer.pk),
    )


def detect_buildings(job: Job, progress: Progress, layer: int) -> Split:
    progress(0, "Detecting buildings")
    survey = _survey_for(layer)
    largest = MAX_CHUNK_WINDOWS
    if len(survey.windows) >= TIMED_FROM_WINDOWS:
        largest = min(largest, int(CHUNK_SECONDS * len(survey.windows) / survey.estimate_seconds()))
    chunks = [{"windows": some} for some in growing_batches(survey.windows, largest)]
    return Split(search_windows, chunks, join_pieces, Job.GPU if has_cuda() else Job.CPU)


def growing_batches(windows: Sequence[Window], largest: int) -> Iterator[list[Window]]:
    """Start small, so that buildings appear at once. Each batch keeps all the threads busy."""
    left, rounds = iter(windows), 1
    while batch := list(islice(left, rounds * WINDOWS_AT_ONCE)):
        yield batch
        rounds = max(1, min(2 * rounds, largest // WINDOWS_AT_ONCE))


def search_windows(job: Job, progress: Progress, layer: int, windows: list[list[int]]) -> Result:
    survey = _survey_for(layer)
    found, pieces = survey.search([(column, row) for column, row in windows])
    target = _add(layer, found, survey.mosaic.crs)
    progress(1, f"Found {target.building_count:,} buildings so far")
    return {"pieces": pieces}


def join_pieces(job: Job, progress: Progress, layer: int) -> Result:
    survey = _survey_for(layer)
    pieces = [piece for result in queue.chunk_results(job) for piece in result["pieces"]]
    target = _add(layer, survey.join(pieces), survey.mosaic.crs)
    detection, count = target.detection, target.building_count
    facts = {"name": target.name, "detector": detection.version, "buildings": count}
    target.changes.create(action=Change.Action.DETECTED, user=job.owner, after=facts)
    if target.buildings.exists():
        bulk.analyse(Building, "layer_id")
        extract = target.context or Layer.objects.extracts_at(target.extent).first()
        start_classification(target, job.owner, job, context=extract and extract.pk)
    detected.send(Detection, layer=target, job=job)
    progress(1, f"Found {count:,} buildings" if count else NOTHING_FOUND)
    return {"layer": layer, "buildings": count}


def _survey_for(layer: int) -> Survey:
    """The survey that fills a layer, unless what it rests on has changed since it began."""
    detection = live_layer(layer).detection
    same = Collection.objects.filter(detections=detection, revision=detection.collection_revision)
    if not same.exists():
        raise EavesError("The imagery has been deleted, or read again. Start a new detection.")
    if detectors.find(detection.detector).card.version != detection.version:
        raise EavesError("The detector has been replaced. Start a new detection.")
    return _survey_at_hand(detection)


@lru_cache(maxsize=2)  # A worker takes turns between large jobs.
def _survey_at_hand(detection: Detection) -> Survey:
    collection = Collection.objects.defer("mosaic").get(detections=detection)
    area = detection.area.wkt if detection.area else ""
    return detectors.find(detection.detector).survey(collection, area)


def _add(layer: int, found: Detections, crs: CRS) -> Layer:
    """Store buildings, numbered on from the layer's last."""
    target = Layer.objects.select_for_update(no_key=True).get(pk=layer)
    if len(found):
        numbered = Building.with_retired.filter(layer=target).exclude(IS_MADE_HERE)
        last = numbered.order_by("id").values_list("source_id", flat=True).last()
        footprints = _footprints(found, crs, first_id=int(last or 0) + 1)
        records = read_records(footprints, Columns())
        store.add_buildings(target, footprints, records, detection_confidence=found.confidences)
        target.building_count += int((found.confidences >= (target.min_confidence or 0)).sum())
    target.revision += 1
    target.save(update_fields=["building_count", "revision"])
    return target


def _footprints(found: Detections, crs: CRS, first_id: int) -> Footprints:
    ids = np.arange(first_id, first_id + len(found)).astype(str).astype(object)
    attributes = pa.table({"confidence": pa.array(found.confidences, pa.float64())})
    return Footprints(found.outlines, crs, attributes, ids, FORMAT)
