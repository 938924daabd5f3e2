"""Where a collection's files lie: uploads side by side, or a folder on the server."""

import os
import socket
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from django.conf import settings

from core.errors import EavesError
from core.storage.paths import inside, remove
from core.uploads import lay_side_by_side
from imagery.models import HOMES, Collection

MIN_COMMON_NAME_LENGTH = 3


def common_name(names: Sequence[str]) -> str:
    """A name for files such as `ortho_01.tif` and `ortho_02.tif`."""
    stems = sorted({name.partition(".")[0] for name in names})
    start = os.path.commonprefix(stems)  # noqa: RUF071 (these are names, not paths)
    shared = start if len(stems) == 1 else start.rstrip("0123456789_- ")
    return shared if len(shared) >= MIN_COMMON_NAME_LENGTH else stems[0] or "Imagery"


def sweep(**_: object) -> None:
    """Remove the files of purged collections, and of readings that a later one has replaced."""
    # Listed first: a collection or a revision is stored before its folder is made.
    homes = inside(HOMES)
    folders = homes | {each for home in homes for each in inside(home) if each.match("reading-*")}
    for collection in Collection.with_deleted.only("key", "revision"):
        folders -= {collection.home, collection.reading_folder}
    for folder in folders:
        remove(folder)


def sources_of(collection: Collection) -> list[Path]:
    """What a reading starts from."""
    if collection.folder:
        return [_mounted(collection.folder)]
    return lay_side_by_side(collection.uploads(), collection.home / "sheets")


def root_of(collection: Collection, in_place: bool) -> Path:
    """What the sheets' paths are relative to, so that the data folder can move."""
    if in_place:
        return _mounted(collection.folder)
    # S3 keeps no second names for the uploads, and so neither does a backup that came from it.
    if len(inside(collection.home / "sheets")) < collection.sources.count():
        return sources_of(collection)[0].parents[1]
    return collection.home


def is_mounted(folder: str) -> bool:
    """With nothing mounted on it, a mount point is an empty folder."""
    with suppress(OSError), os.scandir(folder) as entries:
        return any(entries)
    return False


def _mounted(folder: str) -> Path:
    if is_mounted(folder):
        return Path(folder)
    raise EavesError(
        f"The machine {socket.gethostname()} finds nothing in {folder}. Every machine that runs "
        "Eaves must have the imagery at that path: put or mount it there, and try again."
    )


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
