"""The jobs on layers: preview, import, classify and export."""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from django.contrib.gis.geos import Polygon

from buildings import preview, store
from buildings.classification import Predictions, classify, require_cover
from buildings.downloads import file_stem, write_buildings
from buildings.editions.recognising import layer_renewed_by
from buildings.footprints import Footprints, ReadOptions
from buildings.formats.read import stem_of
from buildings.formats.write import FORMATS
from buildings.models import Change, Layer
from buildings.night_light import sample_night_light
from buildings.records import Columns, read_records
from buildings.retraining.kinds import models_in_use
from buildings.surroundings.contents import read_contents
from buildings.surroundings.files import Categorised, title_of
from buildings.surroundings.kinds import KINDS
from buildings.surroundings.meanings import Meanings
from buildings.surroundings.sources import layers_surrounded_by
from buildings.surroundings.stored import Inputs, add_features, load_inputs, save_own_layer
from core import uploads
from core.errors import ChoiceError, EavesError
from core.jobs import queue
from core.jobs.queue import Result
from core.models import Job, Upload, User
from core.progress import Progress, between


def start_preview(upload: Upload, owner: User | None, **arguments: Any) -> Job:
    title = f"Preview {upload.name}"
    return queue.start(preview_file, title, owner, upload=str(upload.pk), **arguments)


def preview_file(
    job: Job,
    progress: Progress,
    upload: str,
    options: dict[str, str] | None = None,
    holds: str = "",
) -> Result:
    stored, holds, features = _read(upload, options, holds, progress)
    description = preview.describe(features, holds, stored.name)
    extent = Polygon.from_bbox(description["bounds"])
    context = None if features.context else Layer.objects.extracts_at(extent).first()
    name = _layer_name(stored, holds, features)
    former = layer_renewed_by(features) if holds == Layer.Holds.BUILDINGS else None
    layers = {"context": context and context.pk, "edition_of": former and former.pk}
    return {**description, "name": name, **layers}


def start_import(upload: Upload, owner: User | None, **arguments: Any) -> Job:
    title = f"Import {upload.name}"
    return queue.start(import_layer, title, owner, upload=str(upload.pk), **arguments)


def import_layer(
    job: Job,
    progress: Progress,
    upload: str,
    name: str = "",
    options: dict[str, str] | None = None,
    holds: str = "",
    columns: dict[str, Any] | None = None,
    meanings: dict[str, Any] | None = None,
    attribution: str = "",
    **surroundings: Any,
) -> Result:
    """Store a file as a layer, and start the classifications that it calls for."""
    if not holds and columns and columns.get("residential"):
        holds = Layer.Holds.BUILDINGS
    stored, holds, features = _read(upload, options, holds, progress)
    if holds == "districts":
        raise ChoiceError(
            f"The polygons in {stored.name} are too large to be buildings. Load districts on the "
            "Summary page, or say what the file holds.",
            "holds",
            Layer.Holds.values,
        )
    details = {
        "name": name or _layer_name(stored, holds, features),
        "upload": stored,
        "attribution": attribution or features.attribution,
    }
    if holds in KINDS:
        file = Categorised.of(features, KINDS[holds], Meanings(**meanings or {}), stored.name)
        progress(0.4, f"Storing {len(features):,} {file.kind.wanted.noun}")
        layer = save_own_layer(file, holds=holds, **details)
        classify_around(layer, job.owner, job)
        progress(1, f"Imported {layer.feature_count:,} {file.kind.wanted.noun}")
    else:
        layer = _import_buildings(job, progress, features, columns, details, surroundings)
    facts = {"name": layer.name, "file": stored.name, "buildings": layer.building_count}
    layer.changes.create(action=Change.Action.IMPORTED, user=job.owner, after=facts)
    return {"layer": layer.pk}


def _import_buildings(
    job: Job,
    progress: Progress,
    footprints: Footprints,
    columns: dict[str, Any] | None,
    details: dict[str, Any],
    surroundings: dict[str, Any],
) -> Layer:
    mapping = Columns(**columns or {}).completed_for(footprints)
    records = read_records(footprints, mapping)
    if night_light := surroundings.get("night_light"):  # Refused now, before there is a layer.
        sample_night_light(uploads.by_id(night_light).path, footprints.outlines)

    progress(0.4, f"Storing {len(footprints):,} buildings")
    layer = store.save_layer(footprints, mapping, records, **details)
    add_features(layer, footprints.context)

    evident = layer if layer.feature_count else Layer.objects.extracts_at(layer.extent).first()
    layer.context_id = surroundings.pop("context", evident and evident.pk)
    layer.save(update_fields=["context"])
    start_classification(layer, job.owner, job, **surroundings)
    if layer.feature_count:
        _lend_context(layer, job)
    progress(1, f"Imported {layer.building_count:,} buildings")
    return layer


def start_classification(
    layer: Layer, owner: User | None, parent: Job | None = None, **surroundings: Any
) -> Job:
    """Classify a layer, with a new `context` (a layer's id) or `night_light` (an upload's)."""
    title = f"Classify {layer.name}"
    return queue.start(classify_layer, title, owner, parent, layer=layer.pk, **surroundings)


def classify_around(source: Layer, owner: User | None, parent: Job | None = None) -> None:
    """Classify again the buildings that a layer of POIs, roads or land use comes to or leaves."""
    for layer in layers_surrounded_by(source):
        start_classification(layer, owner, parent)


def classify_layer(job: Job, progress: Progress, layer: int, **surroundings: Any) -> Result:
    queue.take_turns(job, layer)
    target = live_layer(layer)
    # These are saved last, since changing the layer's row holds up everyone who edits it.
    context = surroundings.get("context", target.context_id)
    target.context = Layer.objects.live().filter(pk=context).first() if context else None
    if "night_light" in surroundings:
        target.night_light = surroundings["night_light"] and uploads.by_id(
            surroundings["night_light"]
        )
    used = {"context_id": target.context_id, "night_light_id": target.night_light_id}

    progress(0, "Reading the buildings and their surroundings")
    inputs = load_inputs(target)
    if not len(inputs.ids):
        raise EavesError("The layer has no buildings to classify.")
    if (extract := target.context) and extract != target and extract in inputs.sources:
        require_cover(inputs.sources[extract], extract.name, inputs.outlines)
    predictions = predict(inputs, between(progress, 0.1, 0.7))

    progress(0.7, "Storing the results")
    classification = store.save_predictions(target, inputs.ids, predictions, inputs.last_change)
    target.amend(Change.Action.CLASSIFIED, job.owner, classification_id=classification.pk, **used)
    target.surroundings.set(inputs.sources.keys() - {extract})
    progress(1, f"Classified {target.building_count:,} buildings")
    return {"layer": layer}


def predict(inputs: Inputs, progress: Progress) -> Predictions:
    """What the models in use say of stored buildings, with their reasons."""
    return classify(
        inputs.outlines,
        inputs.records,
        inputs.context,
        models_in_use(),
        inputs.night_light,
        progress,
        explain=True,
    )


def start_export(layer: Layer, owner: User | None, format: str, **arguments: Any) -> Job:
    title = f"Export {layer.name} as {FORMATS[format].label}"
    return queue.start(export_layer, title, owner, layer=layer.pk, format=format, **arguments)


def export_layer(
    job: Job, progress: Progress, layer: int, format: str, crs: str = "", **selection: Any
) -> Result:
    target = live_layer(layer)
    with TemporaryDirectory() as scratch:
        path = Path(scratch, file_stem(target) + FORMATS[format].suffix)
        count = write_buildings(target, path, crs, progress, **selection)
        uploads.store(job.output, path.name, path)
    return {"buildings": count}


def _read(
    upload: str, options: dict[str, str] | None, holds: str, progress: Progress
) -> tuple[Upload, str, Footprints]:
    stored = uploads.by_id(upload)
    progress(0, f"Reading {stored.name}")
    return stored, *read_contents(stored.gdal_path(), ReadOptions(**options or {}), holds)


def live_layer(id: int) -> Layer:
    if layer := Layer.objects.live().filter(pk=id).first():
        return layer
    raise EavesError("The layer has been deleted. Restore it under Data, and try again.")


def _layer_name(upload: Upload, holds: str, features: Footprints) -> str:
    stem = stem_of(upload.name)
    return (title_of(features, upload.name) if holds in KINDS else stem)[:200]


def _lend_context(extract: Layer, job: Job) -> None:
    """Classify again the layers on the same ground that had no extract to choose from."""
    layers = Layer.objects.live().filter(feature_count=0, extent__intersects=extract.extent)
    for layer in layers.exclude(context__deleted=False).exclude(building_count=0):
        if not Layer.objects.extracts_at(layer.extent).exclude(pk=extract.pk):
            start_classification(layer, job.owner, job, context=extract.pk)
