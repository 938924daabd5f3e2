"""Where a collection's files lie: uploads side by side, or a folder on the server."""

import os
import shutil
from collections.abc import Sequence
from pathlib import Path

from django.conf import settings

from core.errors import EavesError
from imagery.models import HOMES, Collection

MIN_COMMON_NAME_LENGTH = 3


def common_name(names: Sequence[str]) -> str:
    """A name for files such as `ortho_01.tif` and `ortho_02.tif`."""
    stems = sorted({name.partition(".")[0] for name in names})
    start = os.path.commonprefix(stems)  # noqa: RUF071 (these are names, not paths)
    shared = start if len(stems) == 1 else start.rstrip("0123456789_- ")
    return shared if len(shared) >= MIN_COMMON_NAME_LENGTH else stems[0] or "Imagery"


def sweep(**_: object) -> None:
    """Remove the files of deleted collections, and of readings that a later one has replaced."""
    # Listed first: a collection or a revision is stored before its folder is made.
    folders = {*HOMES.glob("*"), *HOMES.glob("*/reading-*")}
    for collection in Collection.objects.only("key", "revision"):
        folders -= {collection.home, collection.reading_folder}
    for folder in folders:
        shutil.rmtree(folder, ignore_errors=True)


def server_folder(text: str) -> Path:
    folder = Path(text)
    if not (folder.is_absolute() and os.access(folder, os.R_OK | os.X_OK) and folder.is_dir()):
        raise EavesError(
            f"{text[:200]} is not a folder that Eaves can read. Give its full path on the server."
        )
    real, own = folder.resolve(), Path(settings.MEDIA_ROOT)
    if real.is_relative_to(own) or own.is_relative_to(real):
        raise EavesError(f"{text} overlaps Eaves' own files. Give a folder of imagery alone.")
    return folder
