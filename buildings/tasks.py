"""The jobs on layers: preview, import, classify and export."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.contrib.gis.geos import Polygon
from django.utils.text import slugify

from buildings import preview, store
from buildings.classification import Models, classify, require_cover
from buildings.downloads import write_buildings
from buildings.footprints import Footprints, ReadOptions
from buildings.formats.read import read_footprints
from buildings.formats.write import FORMATS
from buildings.models import Change, Layer
from buildings.night_light import sample_night_light
from buildings.records import Columns, read_records
from core import uploads
from core.errors import EavesError
from core.jobs import queue
from core.jobs.queue import Result
from core.models import Job, Upload, User
from core.progress import Progress, between


def start_preview(upload: Upload, owner: User | None, **options: str) -> Job:
    title = f"Preview {upload.name}"
    return queue.start(preview_file, title, owner, upload=str(upload.pk), options=options)


def preview_file(job: Job, progress: Progress, upload: str, options: dict[str, str]) -> Result:
    stored, footprints = _read(upload, options, progress)
    description = preview.describe(footprints)
    extent = Polygon.from_bbox(description["bounds"])
    context = None if footprints.context else Layer.objects.extracts_at(extent).first()
    return {**description, "name": _layer_name(stored), "context": context and context.pk}


def start_import(upload: Upload, owner: User | None, **arguments: Any) -> Job:
    title = f"Import {upload.name}"
    return queue.start(import_layer, title, owner, upload=str(upload.pk), **arguments)


def import_layer(
    job: Job,
    progress: Progress,
    upload: str,
    name: str = "",
    options: dict[str, str] | None = None,
    columns: dict[str, Any] | None = None,
    attribution: str = "",
    **surroundings: Any,
) -> Result:
    """Store a file as a layer, and start its classification with `context` and `night_light`."""
    stored, footprints = _read(upload, options or {}, progress)
    mapping = Columns(**columns or {}).completed_for(footprints)
    records = read_records(footprints, mapping)
    if night_light := surroundings.get("night_light"):  # Refused now, before there is a layer.
        sample_night_light(_upload(night_light).gdal_path(), footprints.outlines)

    progress(0.4, f"Storing {len(footprints):,} buildings")
    layer = store.save_layer(
        footprints,
        mapping,
        records,
        name=name or _layer_name(stored),
        upload=stored,
        attribution=attribution or footprints.attribution,
    )
    facts = {"name": layer.name, "file": stored.name, "buildings": layer.building_count}
    layer.changes.create(action=Change.Action.IMPORTED, user=job.owner, after=facts)

    evident = layer if layer.feature_count else Layer.objects.extracts_at(layer.extent).first()
    layer.context_id = surroundings.pop("context", evident and evident.pk)
    layer.save(update_fields=["context"])
    start_classification(layer, job.owner, job, **surroundings)
    if layer.feature_count:
        _lend_context(layer, job)
    progress(1, f"Imported {layer.building_count:,} buildings")
    return {"layer": layer.pk}


def start_classification(
    layer: Layer, owner: User | None, parent: Job | None = None, **surroundings: Any
) -> Job:
    """Classify a layer, with a new `context` (a layer's id) or `night_light` (an upload's)."""
    title = f"Classify {layer.name}"
    return queue.start(classify_layer, title, owner, parent, layer=layer.pk, **surroundings)


def classify_layer(job: Job, progress: Progress, layer: int, **surroundings: Any) -> Result:
    queue.take_turns(job, layer)
    target = live_layer(layer)
    chosen = Layer.objects.live().filter(pk__in=[surroundings.get("context", target.context_id)])
    extract = chosen.first()
    night_light_id = surroundings.get("night_light", target.night_light_id)
    night_light = _upload(night_light_id) if night_light_id else None

    progress(0, "Reading the buildings and their surroundings")
    ids, outlines, records = store.load_buildings(target)
    if not len(ids):
        raise EavesError("The layer has no buildings to classify.")
    context = store.load_context(extract)
    if extract and extract != target:
        require_cover(context, extract.name, outlines)
    predictions = classify(
        outlines,
        records,
        context,
        Models.load(),
        night_light.gdal_path() if night_light else None,
        between(progress, 0.1, 0.7),
        explain=True,
    )

    progress(0.7, "Storing the results")
    classification = store.save_predictions(target, ids, predictions)
    target.amend(
        Change.Action.CLASSIFIED,
        job.owner,
        classification_id=classification.pk,
        context_id=extract and extract.pk,
        night_light_id=night_light and night_light.pk,
    )
    progress(1, f"Classified {target.building_count:,} buildings")
    return {"layer": layer}


def start_export(layer: Layer, owner: User | None, format: str, **arguments: Any) -> Job:
    title = f"Export {layer.name} as {FORMATS[format].label}"
    return queue.start(export_layer, title, owner, layer=layer.pk, format=format, **arguments)


def export_layer(
    job: Job, progress: Progress, layer: int, format: str, crs: str = "", **selection: Any
) -> Result:
    target = live_layer(layer)
    stem = slugify(target.name, allow_unicode=True)[:40] or "buildings"
    with TemporaryDirectory() as scratch:
        path = Path(scratch, stem + FORMATS[format].suffix)
        count = write_buildings(target, path, crs, progress, **selection)
        uploads.store(job.output, path.name, path)
    return {"buildings": count}


def _read(upload: str, options: dict[str, str], progress: Progress) -> tuple[Upload, Footprints]:
    stored = _upload(upload)
    progress(0, f"Reading {stored.name}")
    return stored, read_footprints(stored.gdal_path(), ReadOptions(**options))


def _upload(id: Any) -> Upload:
    if upload := Upload.objects.filter(pk=id).first():
        return upload
    raise EavesError("The file is no longer on the server. Upload it again.")


def live_layer(id: int) -> Layer:
    if layer := Layer.objects.live().filter(pk=id).first():
        return layer
    raise EavesError("The layer has been deleted. Restore it under Data, and try again.")


def _layer_name(upload: Upload) -> str:
    stem = Path(upload.name).stem.removesuffix(".osm").removesuffix(".shp")
    return stem[:200]


def _lend_context(extract: Layer, job: Job) -> None:
    """Classify again the layers on the same ground that had no extract to choose from."""
    layers = Layer.objects.live().filter(feature_count=0, extent__intersects=extract.extent)
    for layer in layers.exclude(context__deleted=False).exclude(building_count=0):
        if not Layer.objects.extracts_at(layer.extent).exclude(pk=extract.pk):
            start_classification(layer, job.owner, job, context=extract.pk)
