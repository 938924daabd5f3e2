"""The jobs on layers: preview, import, classify and export."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.conf import settings
from django.contrib.gis.db.models.functions import Intersection
from django.contrib.gis.geos import Polygon
from django.db.models import FloatField, Func
from django.utils.text import slugify
from pyproj import CRS

from buildings import preview, store
from buildings.classification import Models, classify
from buildings.footprints import Footprints, ReadOptions
from buildings.formats.read import read_footprints
from buildings.formats.write import FORMATS, write_layer
from buildings.models import Change, Layer
from buildings.records import Columns, read_records
from buildings.selection import select
from core import uploads
from core.crs import parse_crs
from core.errors import EavesError
from core.jobs import queue
from core.models import Job, Upload, User
from core.progress import Progress, between

type Result = dict[str, Any]


def start_preview(upload: Upload, owner: User | None, **options: str) -> Job:
    title = f"Preview {upload.name}"
    return queue.start(preview_file, title, owner, upload=str(upload.pk), options=options)


def preview_file(job: Job, progress: Progress, upload: str, options: dict[str, str]) -> Result:
    stored, footprints = _read(upload, options, progress)
    description = preview.describe(footprints)
    context = None if footprints.context else _context_at(Polygon.from_bbox(description["bounds"]))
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

    evident = layer if layer.feature_count else _context_at(layer.extent)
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
    target = _live_layer(layer)
    context_id = surroundings.get("context", target.context_id)
    night_light_id = surroundings.get("night_light", target.night_light_id)
    night_light = _upload(night_light_id) if night_light_id else None

    progress(0, "Reading the buildings and their surroundings")
    ids, outlines, records = store.load_buildings(target)
    context = store.load_context(Layer.objects.get(pk=context_id) if context_id else None)
    predictions = classify(
        outlines,
        records,
        context,
        Models.load(),
        night_light.gdal_path() if night_light else None,
        between(progress, 0.1, 0.7),
    )

    progress(0.7, "Storing the results")
    target.lock()
    classification = store.save_predictions(target, ids, predictions)
    target.amend(
        Change.Action.CLASSIFIED,
        job.owner,
        classification_id=classification.pk,
        context_id=context_id,
        night_light_id=night_light and night_light.pk,
    )
    progress(1, f"Classified {len(ids):,} buildings")
    return {"layer": layer}


def start_export(layer: Layer, owner: User | None, format: str, **arguments: Any) -> Job:
    title = f"Export {layer.name} as {FORMATS[format].label}"
    return queue.start(export_layer, title, owner, layer=layer.pk, format=format, **arguments)


def export_layer(
    job: Job, progress: Progress, layer: int, format: str, crs: str = "", **selection: Any
) -> Result:
    target = _live_layer(layer)
    stem = slugify(target.name, allow_unicode=True)[:40] or "buildings"
    with TemporaryDirectory(dir=settings.FILE_UPLOAD_TEMP_DIR) as scratch:
        path = Path(scratch, stem + FORMATS[format].suffix)
        count = write_buildings(target, path, crs, progress, **selection)
        uploads.store(job.output, path.name, path)
    return {"buildings": count}


def write_buildings(
    layer: Layer, path: Path, crs: str, progress: Progress, **selection: Any
) -> int:
    """Write a layer, or the part that `select` takes, to a file. Returns how many buildings."""
    to_crs = parse_crs(crs) if crs else None
    progress(0, "Reading the buildings")
    table, geometry = store.load_results(layer, select(layer.buildings.all(), **selection))
    if not len(geometry):
        raise EavesError("No building matches. Widen the filter or the area.")
    progress(0.5, "Writing the file")
    write_layer(path, table, geometry, CRS(layer.crs), to_crs=to_crs, attribution=layer.credits)
    progress(1, f"Exported {len(geometry):,} buildings")
    return len(geometry)


def _read(upload: str, options: dict[str, str], progress: Progress) -> tuple[Upload, Footprints]:
    stored = _upload(upload)
    progress(0, f"Reading {stored.name}")
    return stored, read_footprints(stored.gdal_path(), ReadOptions(**options))


def _upload(id: Any) -> Upload:
    if upload := Upload.objects.filter(pk=id).first():
        return upload
    raise EavesError("The file is no longer on the server. Upload it again.")


def _live_layer(id: int) -> Layer:
    if layer := Layer.objects.live().filter(pk=id).first():
        return layer
    raise EavesError("The layer has been deleted. Restore it under Data, and try again.")


def _layer_name(upload: Upload) -> str:
    stem = Path(upload.name).stem.removesuffix(".osm").removesuffix(".shp")
    return stem[:200]


def _context_at(extent: Polygon) -> Layer | None:
    """The extract that covers most of this ground, and the newest among equals."""
    extent.srid = 4326
    shared = Func(Intersection("extent", extent), function="ST_Area", output_field=FloatField())
    extracts = Layer.objects.live().filter(feature_count__gt=0, extent__intersects=extent)
    return extracts.order_by(shared.desc(), "-id").first()


def _lend_context(extract: Layer, job: Job) -> None:
    """Classify again the layers on the same ground that had to do without context."""
    for layer in Layer.objects.live().filter(
        context=None, feature_count=0, extent__intersects=extract.extent
    ):
        start_classification(layer, job.owner, job, context=extract.pk)
