"""A stored training set's life: the job that makes it, its decisions, its export and its end."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import shapely
from django.contrib.gis.db.models.functions import AsWKB
from django.db import transaction
from django.db.models import QuerySet
from django.utils.text import slugify

from buildings.models import Building, Layer
from buildings.selection import select
from buildings.tasks import live_layer
from core import bulk, uploads
from core.arrays import Geometries
from core.errors import EavesError
from core.jobs import queue
from core.jobs.queue import Result
from core.models import Job, Upload, User
from core.progress import Progress, between
from imagery import reading
from imagery.coaching import pictures
from imagery.coaching.coco import read_coco, write_coco
from imagery.coaching.cutting import bands_of, cut_patches, cut_register
from imagery.coaching.training_set import TrainingSet
from imagery.detection.survey import ground_of
from imagery.models import Collection
from imagery.mosaics import mosaic_of
from imagery.training import runs
from imagery.training.models import StoredSet, Suspect, still_there
from imagery.training.reviewed import decisions_on


@transaction.atomic
def create(
    owner: User,
    train: dict[str, Any] | None,
    name: str = "",
    upload: Upload | None = None,
    metres_per_pixel: float | None = None,
    **origin: Any,
) -> StoredSet:
    """Start the job that makes a set. With an order to `train`, a run follows it."""
    stored = StoredSet(**origin)
    coco: dict[str, Any] = {}
    if upload:
        stored.name = name or Path(upload.name).stem[:200]
        coco = {"upload": str(upload.pk), "metres_per_pixel": metres_per_pixel}
    else:
        _describe(stored, origin["collection"], name)
    title = f"Make a training set of {stored.name}"
    stored.job = queue.start(cut_training_set, title, owner, **coco)
    stored.save()
    if train is not None:
        runs.create(stored, owner, **train)
    return stored


def _describe(stored: StoredSet, collection: Collection, name: str) -> None:
    """Note what is known before the cutting, and refuse now what cannot work."""
    mosaic, layer = mosaic_of(collection), stored.layer
    ground_of(mosaic, shapely.from_wkt(stored.area or None))
    if layer and not _on(collection, layer).exists():
        raise EavesError(f"No building of {layer.name} lies on {collection.name}. Choose another.")
    taught_by = layer.name if layer else "patches"
    stored.name = name or f"{collection.name} with {taught_by}"[:200]
    stored.credits = [each.attribution for each in (collection, layer) if each and each.attribution]
    stored.bands, stored.from_patches = list(bands_of(mosaic)), not layer


def cut_training_set(
    job: Job, progress: Progress, upload: str = "", metres_per_pixel: float | None = None
) -> Result:
    stored = _made_by(job)
    if upload:
        progress(0, "Reading the COCO set")
        chosen = read_coco(uploads.by_id(upload).gdal_path(), metres_per_pixel)
    else:
        chosen = _cut(stored, between(progress, 0, 0.9))
    progress(0.9, "Storing the training set")
    with TemporaryDirectory() as scratch:
        write_coco(chosen, path := Path(scratch, "set.zip"))
        as_read = read_coco(path)  # Reading numbers the labels anew, and decisions go by those.
        stored = _made_by(job, lock=True)
        stored.decided_cases, stored.unsure_cases = chosen.decided_cases, chosen.unsure_cases
        _note(stored, as_read)
        uploads.store(stored.archive, path.name, path)
    stored.save()
    for run in stored.runs.all():
        runs.start(run, job.owner, job)
    noun = "patches of roof" if stored.from_patches else "buildings"
    progress(1, f"The set has {stored.buildings:,} {noun} to learn from")
    return {"training_set": stored.pk}


def _made_by(job: Job, lock: bool = False) -> StoredSet:
    rows = StoredSet.objects.select_for_update(no_key=True) if lock else StoredSet.objects.all()
    return still_there(rows.filter(job=job))


def _cut(stored: StoredSet, progress: Progress) -> TrainingSet:
    collection = reading.by_id(stored.collection_id)
    mosaic = mosaic_of(collection)
    if not stored.layer_id:
        progress(0, "Cutting the imagery into chips")
        patches = map(shapely.from_wkt, (stored.building_patches, stored.other_patches))
        return cut_patches(mosaic, *map(shapely.force_2d, patches))
    progress(0, "Reading the footprints")
    layer, area = live_layer(stored.layer_id), shapely.from_wkt(stored.area or None)
    decided = decisions_on(collection, layer, mosaic.metric_crs)
    return cut_register(mosaic, _outlines(_on(collection, layer)), area, progress, decided)


def _on(collection: Collection, layer: Layer) -> QuerySet[Building]:
    return select(layer).filter(geometry__bboverlaps=collection.extent)


def _outlines(buildings: QuerySet[Building]) -> Geometries:
    rows = buildings.annotate(wkb=AsWKB("geometry")).order_by("id")
    return shapely.from_wkb(bulk.read(rows, "wkb")["wkb"])


def _note(stored: StoredSet, chosen: TrainingSet) -> None:
    stored.bands, stored.metres_per_pixel = list(chosen.bands), chosen.metres_per_pixel
    stored.offset_m, stored.from_patches = list(chosen.offset_m), chosen.from_patches
    stored.chips = len(chosen.chips)
    stored.square_km = sum(chip.example.square_metres for chip in chosen.chips) / 1e6
    stored.buildings, stored.held_out = chosen.count(held_out=False), chosen.count(held_out=True)
    Suspect.objects.bulk_create(
        Suspect(
            training_set=stored,
            label=each.label,
            kind=each.suspicion,
            area_m2=round(each.area_m2, 1),
            place=each.place,
            picture=each.picture,
        )
        for each in pictures.Suspect.all_in(chosen)
    )


@transaction.atomic
def decide(stored: StoredSet, suspects: list[int], is_building: bool | None) -> None:
    decided = stored.suspects.filter(pk__in=suspects).update(is_building=is_building)
    if decided < len(set(suspects)):
        raise EavesError("Some of those are not among this set's suspects. List them again.")


def start_export(stored: StoredSet, owner: User) -> Job:
    if not stored.archive:
        raise EavesError("This training set has not been made yet. See how its job stands.")
    return queue.start(export_training_set, f"Export {stored.name}", owner, training_set=stored.pk)


def export_training_set(job: Job, progress: Progress, training_set: int) -> Result:
    stored = still_there(StoredSet.objects.filter(pk=training_set))
    progress(0, "Writing the COCO set")
    with TemporaryDirectory() as scratch:
        write_coco(stored.load(stored.decisions()), path := Path(scratch, "set.zip"))
        uploads.store(job.output, f"{slugify(f'{stored.name} coco')}.zip", path)
    progress(1, "The COCO set is ready")
    return {"training_set": training_set}


def delete(stored: StoredSet) -> None:
    """Stop its jobs, and free its file and its runs."""
    queue.withdraw(stored.job)
    stored.refresh_from_db()  # The job may have ended meanwhile.
    for run in stored.runs.all():
        runs.delete(run)
    stored.delete()
    stored.archive.delete(save=False)
