"""The job that loads a layer's districts."""

from dataclasses import asdict, replace
from typing import Any

import shapely

from buildings.districts.boundaries import DISTRICTS, Boundaries, read_boundaries
from buildings.districts.columns import guess_columns
from buildings.districts.editing import clear_districts
from buildings.districts.geography import covered_shares
from buildings.districts.models import District, Placement
from buildings.districts.placing import occupied_cells, place_buildings
from buildings.footprints import ReadOptions
from buildings.formats.read import read_features
from buildings.models import Change, Layer
from buildings.tasks import live_layer
from core import bulk, uploads
from core.jobs import queue
from core.jobs.queue import Result
from core.models import Job, Upload, User
from core.progress import Progress


def start_loading(layer: Layer, owner: User | None, upload: Upload, **arguments: Any) -> Job:
    title = f"Load the districts of {layer.name}"
    return queue.start(
        load_districts, title, owner, layer=layer.pk, upload=str(upload.pk), **arguments
    )


def load_districts(
    job: Job,
    progress: Progress,
    layer: int,
    upload: str,
    options: dict[str, str] | None = None,
    columns: dict[str, str] | None = None,
) -> Result:
    """Replace a layer's districts. A file with no populations keeps those of the same names."""
    target, stored = live_layer(layer), uploads.by_id(upload)
    progress(0, f"Reading {stored.name}")
    polygons = read_features(stored.gdal_path(), ReadOptions(**options or {}), DISTRICTS)
    chosen = replace(guess_columns(polygons.attributes), **columns or {})
    found = read_boundaries(polygons, chosen, shapely.box(*target.extent.extent))

    progress(0.3, "Finding each building's district")
    before = clear_districts(target)
    if not chosen.population:
        found = replace(found, populations=list(map(before["populations"].get, found.names)))
    _store(found, target, stored.name)
    place_buildings(target)
    bulk.analyse(Placement, "building_id")
    target.note(Change.Action.EDITED, job.owner, before=before, after={"districts": stored.name})

    skipped = [asdict(flaw) for flaw in polygons.flaws if flaw.skipped]
    progress(1, _outcome(found, len(skipped)))
    return {"districts": len(found.names), "elsewhere": found.elsewhere, "skipped": skipped}


def _store(found: Boundaries, layer: Layer, file: str) -> None:
    shares = covered_shares(found.geometry, occupied_cells(layer))
    District.objects.bulk_create(
        District(
            layer=layer,
            file=file,
            name=name,
            geometry=area.wkb_hex,
            covered=share,
            population=people,
        )
        for name, area, share, people in zip(
            found.names, found.geometry, shares, found.populations, strict=True
        )
    )


def _outcome(found: Boundaries, skipped: int) -> str:
    counts = {
        "Districts loaded": len(found.names),
        "Left out, as they lie beyond the layer": found.elsewhere,
        "Rows skipped, as they have no usable polygon": skipped,
    }
    return ". ".join(f"{label}: {count:,}" for label, count in counts.items() if count)
