"""An entry's life: a draft, its admission to the library, changes, and deletion."""

import logging
from collections.abc import Iterable, Sequence
from typing import Any

import cv2
import numpy as np
from django.db import DataError, transaction
from shapely.errors import ShapelyError

from buildings.selection import search_words
from core.arrays import Mask
from core.errors import EavesError
from retrieval import index, locations, sources, vectors
from retrieval.descriptors.description import VERSION, Description, describe
from retrieval.meshes.display import display_glb
from retrieval.meshes.mesh import Model, Placement
from retrieval.meshes.thumbnail import thumbnail
from retrieval.models import MAX_TEXT_LENGTH, Entry, Likeness, Location, SideFile
from retrieval.reports import Report
from retrieval.sources import Found

logger = logging.getLogger(__name__)

SAME_HEIGHT_M = 0.01  # The page sends a model's own height back, rounded to this.


def drafts_of(found: Iterable[Found], report: Report, **fields: Any) -> list[Entry]:
    """A draft of each model that can be described. The others are reported."""
    drafts = []
    for each in found:
        try:
            with transaction.atomic():
                entry = draft(each.model, key=each.key, upload_id=each.upload, **fields)
        except EavesError as error:
            report.skip(each.name, str(error))
        except ArithmeticError, DataError, ShapelyError, ValueError:
            # A fault of ours with one odd mesh must not keep a whole city out.
            logger.exception("Could not describe a model")
            report.skip(each.name, "Eaves could not describe it. The server's log says why.")
        else:
            sides = (SideFile(entry=entry, upload_id=id) for id in each.side_files)
            SideFile.objects.bulk_create(sides)
            drafts.append(entry)
    return drafts


def draft(model: Model, **fields: Any) -> Entry:
    """Describe, draw and place a model. It is not in the library until it is admitted."""
    entry = Entry(name=model.name[:MAX_TEXT_LENGTH], file=model.file, part=model.part, **fields)
    entry.search_words = _search_words(entry)
    _portray(entry, model, describe(model.mesh))
    if model.placement:
        locations.place(entry, model.placement, entry.size[2])
    return entry


def redo(id: int, model: Model, new_crs: str = "") -> None:
    """Replace an entry's mesh by another reading of its file. Only a new CRS moves it."""
    description = describe(model.mesh)
    index.lock()
    entry = current(id, lock=True)
    old = Location.objects.filter(entry=entry).first()
    # An extrusion is only redone for a new height, which overrules the old one.
    given_m = old.height_m if old and entry.upload_id and _is_scaled(entry, old) else None
    entry.crs = new_crs or entry.crs
    _portray(entry, model, description)
    if old and not new_crs:
        placement = Placement(old.longitude, old.latitude, old.heading)
        locations.place(entry, placement, given_m if entry.in_metres else old.height_m)
    elif model.placement:
        locations.place(entry, model.placement, given_m or entry.size[2])


def _is_scaled(entry: Entry, location: Location) -> bool:
    return not entry.in_metres or abs(location.height_m - entry.size[2]) > SAME_HEIGHT_M


@transaction.atomic
def adopt(twin: Entry, draft: Entry, *, chosen: bool) -> None:
    """Give an entry a draft's CRS and, if the user has `chosen` it, its up axis or height."""
    place = Location.objects.filter(entry=draft).values_list("longitude", "latitude", "heading")
    placement = Placement(*place[0]) if place else None
    new_crs = draft.crs if placement and draft.crs != twin.crs else ""
    if new_crs or (chosen and (draft.up, draft.height_basis) != (twin.up, twin.height_basis)):
        facts = ("name", "file", "part", "up", "in_metres", "plate_removed", "needs_crs")
        shown = {fact: getattr(draft, fact) for fact in facts}
        redo(
            twin.pk, Model(mesh=locations.stored_mesh(draft), placement=placement, **shown), new_crs
        )
        Entry.objects.filter(pk=twin.pk).update(height_basis=draft.height_basis)


def _portray(entry: Entry, model: Model, description: Description) -> None:
    """Store all that follows from the mesh."""
    entry.up, entry.in_metres, entry.needs_crs = model.up, model.in_metres, model.needs_crs
    entry.plate_removed, entry.triangles = model.plate_removed, len(model.mesh.triangles)
    entry.size = model.mesh.size.tolist()
    pictures = {"glb": display_glb(model.mesh), "thumbnail": thumbnail(model.mesh)}
    record(entry, description, **pictures)


def record(entry: Entry, description: Description, **pictures: bytes) -> None:
    entry.top, entry.side = description.top, description.side
    entry.labels = [view.label for view in description.views]
    entry.side_view, entry.version = description.side_view, VERSION
    entry.revision += 1
    entry.save()
    spaces = vectors.of_model(description)
    silhouettes = [png(view.silhouette) for view in description.views]
    likeness = {"silhouettes": silhouettes, "vectors": vectors.packed(spaces), **pictures}
    Likeness.objects.update_or_create(likeness, entry=entry)
    if entry.in_library:
        index.unshelve(entry)
        index.shelve({entry: spaces})


@transaction.atomic
def admit(drafts: Sequence[Entry]) -> list[Entry]:
    """Put drafts in the library. Returns each, or else its twin that was there already."""
    index.lock()
    twins = Entry.objects.library().filter(key__in=[entry.key for entry in drafts])
    known = {entry.key: entry for entry in twins}
    admitted = [known.setdefault(entry.key, entry) for entry in drafts]
    new = {entry.pk: entry for entry in admitted if not entry.in_library}
    Entry.objects.filter(pk__in=new).update(in_library=True)
    stored = Likeness.objects.filter(pk__in=new).values_list("pk", "vectors")
    index.shelve({new[id]: vectors.unpacked(content) for id, content in stored})
    return admitted


def admit_or_drop(drafts: Sequence[Entry]) -> list[Entry]:
    """As `admit`, for drafts that no query holds."""
    admitted = admit(drafts)
    Entry.objects.filter(pk__in=[entry.pk for entry in drafts], in_library=False).delete()
    return admitted


def current(id: int, *, lock: bool = False) -> Entry:
    """The entry as it is now and, with the lock, as it stays until the transaction ends."""
    rows = Entry.objects.select_for_update(no_key=True) if lock else Entry.objects
    if entry := rows.filter(pk=id).first():
        return entry
    raise EavesError("The model has been deleted from the library.")


@transaction.atomic
def edit(id: int, **details: Any) -> None:
    entry = current(id, lock=True)
    vars(entry).update(details)
    entry.search_words = _search_words(entry)
    entry.save(update_fields=[*details, "search_words"])


def delete(entry: Entry) -> None:
    uploads = sources.uploads_of(entry)
    with transaction.atomic():
        index.unshelve(entry)
        entry.delete()
    sources.release(uploads)


def distinct_tags(tags: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(str.strip, tags))))


def png(silhouette: Mask) -> bytes:
    """Black on clear, so that a page can give it any colour."""
    pixels = np.zeros((*silhouette.shape, 4), np.uint8)
    pixels[silhouette, 3] = 255
    return cv2.imencode(".png", pixels)[1].tobytes()


def _search_words(entry: Entry) -> str:
    texts = (entry.name, *entry.tags, entry.period, entry.licence, entry.file, entry.part)
    return search_words(" ".join(texts))
