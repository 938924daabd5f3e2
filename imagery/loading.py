"""Imagery from this machine's disk, for commands and scripts. Each call waits for its jobs."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

from buildings.models import Layer
from core.errors import EavesError
from core.jobs.supervisor import run_here
from core.models import Upload, User
from core.progress import Progress, silent
from imagery import deleting, detecting, reading
from imagery.local_files import with_sidecars
from imagery.models import Collection


def load_imagery(
    paths: Sequence[Path], owner: User | None = None, progress: Progress = silent, **details: Any
) -> Collection:
    """Make a collection of one folder, in place, or of copies of files and their sidecars.

    The details are its `name`, `date`, `attribution`, `crs` and `bands`. A failure leaves none.
    """
    if not any(path.is_dir() for path in paths):
        uploads = [Upload.of(path, owner) for path in with_sidecars(paths)]
        collection = reading.create(owner, uploads, **details)
    elif len(paths) == 1:
        collection = reading.create(owner, folder=str(paths[0].resolve()), **details)
    else:
        raise EavesError("A collection is one folder, or files. Import each folder by itself.")
    try:
        run_here(collection.job, progress)
    except BaseException:
        deleting.delete(collection)
        deleting.purge(collection)
        raise
    return Collection.objects.get(pk=collection.pk)


def detect_in(
    collection: Collection, owner: User | None = None, progress: Progress = silent, **order: str
) -> Layer:
    """Detect and classify a collection's buildings, with an `area`, a `detector` or a `name`."""
    detection = detecting.start(collection, owner, **order)
    run_here(detection.job, progress)
    return Layer.objects.get(pk=detection.layer_id)
