"""The jobs that give a detector's buildings as pixels: for the map, or as a GeoTIFF."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.core.files.base import ContentFile
from django.utils.text import slugify

from core import uploads
from core.errors import LimitError
from core.jobs import queue
from core.jobs.queue import Result
from core.models import Job, User
from core.progress import Progress
from imagery import detectors, reading
from imagery.detection.masks import mask_picture, write_mask
from imagery.models import Collection

MAX_PREVIEW_KM2 = 2
# A mask ends at the area's edge, so it needs no whole buildings beyond, only some context.
CONTEXT_M = 40


def start_preview(owner: User, collection: Collection, area: str = "", detector: str = "") -> Job:
    order, square_km = _checked(collection, area, detector)
    if square_km > MAX_PREVIEW_KM2:
        raise LimitError(f"A preview may cover {MAX_PREVIEW_KM2} km² of imagery. Zoom in.")
    return queue.start(preview_mask, "Preview a mask", owner, private=True, **order)


def start_download(owner: User, collection: Collection, area: str = "", detector: str = "") -> Job:
    order, _ = _checked(collection, area, detector)
    return queue.start(export_mask, f"Make a mask of {collection.name}", owner, **order)


def _checked(collection: Collection, area: str, detector: str) -> tuple[dict[str, Any], float]:
    """A job's arguments, and the km² that it would cover."""
    chosen = detectors.find(detector)
    square_km = chosen.ground_in(collection, area).area / 1e6
    return {"collection": collection.pk, "area": area, "detector": chosen.id}, square_km


def preview_mask(job: Job, progress: Progress, collection: int, area: str, detector: str) -> Result:
    with _mask(reading.by_id(collection), area, detector, progress) as path:
        picture, bounds = mask_picture(path)
    job.output.save("mask.png", ContentFile(picture), save=False)
    return {"bounds": bounds}


def export_mask(job: Job, progress: Progress, collection: int, area: str, detector: str) -> Result:
    imagery = reading.by_id(collection)
    with _mask(imagery, area, detector, progress) as path:
        uploads.store(job.output, f"{slugify(f'{imagery.name} mask')}.tif", path)
    progress(1, "The mask is ready")
    return {"collection": collection}


@contextmanager
def _mask(collection: Collection, area: str, detector: str, progress: Progress) -> Iterator[Path]:
    survey = detectors.find(detector).survey(collection, area)
    survey.ground &= survey.tiling.in_pixels(survey.wanted.buffer(CONTEXT_M))
    with TemporaryDirectory() as scratch:
        write_mask(survey, path := Path(scratch, "mask.tif"), progress=progress)
        yield path
