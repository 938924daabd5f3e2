"""Buildings of the map as 3D models."""

from collections.abc import Sequence
from itertools import batched
from typing import Any

import shapely
from django.db import transaction

from buildings.models import Building
from core.jobs import queue
from core.jobs.queue import Result, Split
from core.models import Job, User
from core.progress import Progress
from retrieval import entries, index
from retrieval.digests import digest
from retrieval.heights import Height, height_of
from retrieval.meshes.extrusion import extrude
from retrieval.meshes.mesh import Model
from retrieval.models import MAX_TEXT_LENGTH, Entry

BUILDINGS_IN_A_CHUNK = 8
TAG = "footprint"
GIVEN = "A given height"


def draft(building: Building, height_m: float | None = None, **fields: Any) -> Entry:
    recorded = height_of(building.attributes, building.floors)
    height = Height(height_m, f"{GIVEN} of {height_m:g} m.") if height_m else recorded
    outline = shapely.from_wkb(bytes(building.geometry.wkb))
    mesh, placement = extrude(outline, height.metres)
    model = Model(
        name=building.name or building.address or f"{building.layer} {building.source_id}",
        file="",
        part=building.source_id,
        mesh=mesh,
        up="z",
        in_metres=True,
        plate_removed=False,
        placement=placement,
        needs_crs=False,
    )
    return entries.draft(
        model,
        key=digest(outline.wkb),  # It outlasts a new import of the same layer.
        extruded_from=building,
        height_basis=height.basis,
        tags=[TAG],
        licence=building.layer.attribution[:MAX_TEXT_LENGTH],
        **fields,
    )


@transaction.atomic
def add(building: Building, height_m: float | None = None) -> tuple[Entry, bool]:
    """The building's entry in the library, and whether it is new."""
    (entry,) = entries.admit([new := draft(building, height_m)])
    if entry is not new:
        entries.adopt(entry, new, chosen=bool(height_m))
        new.delete()
    return entry, entry is new


def start(buildings: Sequence[int], title: str, owner: User | None) -> Job:
    return queue.start(add_footprints, title, owner, buildings=buildings)


def add_footprints(job: Job, progress: Progress, buildings: list[int]) -> Split:
    chunks = [{"buildings": some} for some in batched(buildings, BUILDINGS_IN_A_CHUNK)]
    return Split(add_some, chunks, finish_footprints)


def add_some(job: Job, progress: Progress, buildings: list[int]) -> Result:
    chosen = Building.objects.filter(pk__in=buildings).select_related("layer").order_by("id")
    entries.admit_or_drop([draft(building) for building in chosen])
    return {}


def finish_footprints(job: Job, progress: Progress, buildings: list[int]) -> Result:
    index.start_graphs(job)
    progress(1, f"Extruded {len(buildings):,} buildings")
    return {}
