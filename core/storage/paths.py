"""The one way from a stored file to something that a reader can open."""

import shutil
from contextlib import suppress
from pathlib import Path
from typing import cast

from django.core.files.storage import FileSystemStorage, storages

from core.storage.remote import RemotePath, RemoteStorage

PIECE_BYTES = 8 * 1024**2


def path_of(name: str) -> Path:
    """A stored file or folder. Python and rasterio read it in place, wherever that is."""
    storage = storages["default"]
    if isinstance(storage, FileSystemStorage):
        return Path(storage.path(name))
    return RemotePath(name, storage=cast(RemoteStorage, storage))


def bring(stored: Path, path: Path) -> None:
    """Make a stored file appear on this disk. A hard link, where it can be one, takes no space."""
    if isinstance(stored, RemotePath):
        with stored.open("rb") as source, path.open("wb") as copy:
            shutil.copyfileobj(source, copy, PIECE_BYTES)
    else:
        with suppress(FileExistsError):
            path.hardlink_to(stored)


def inside(folder: Path) -> set[Path]:
    try:
        return set(folder.iterdir())
    except FileNotFoundError, NotADirectoryError:
        return set()


def remove(folder: Path) -> None:
    if isinstance(folder, RemotePath):
        folder.remove_folder()
    else:
        shutil.rmtree(folder, ignore_errors=True)
