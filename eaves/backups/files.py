"""Stored files and the `models` folder, through Django's storage API."""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from datetime import datetime
from pathlib import PurePosixPath
from posixpath import join
from time import localtime
from zipfile import ZipFile, ZipInfo

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, Storage, storages

from core.errors import EavesError

PIECE_BYTES = 1024**2
SECOND_NAMES = "collections/*/sheets"  # Hard links to uploads, which are made again when needed.


def places() -> dict[str, Storage]:
    """Each storage, by its folder in a backup."""
    return {"files": storages["default"], "models": FileSystemStorage(settings.MODELS_DIR)}


class Copier:
    """Copies files into a zip. A second pass takes only what has come or changed since."""

    def __init__(self, archive: ZipFile) -> None:
        self.members: dict[str, str] = {}
        self._archive = archive
        self._copied: set[tuple[str, datetime]] = set()

    def copy_all(self, under: str = "") -> None:
        for place, storage in places().items():
            for name in _walk(storage):
                path = join(place, name)
                try:
                    if (version := (path, storage.get_modified_time(name))) not in self._copied:
                        self._copy(storage, name, join(under, path))
                        self._copied.add(version)
                        self.members[path] = join(under, path)
                except FileNotFoundError:
                    continue  # Eaves has just finished with it.
                except PermissionError as error:
                    raise EavesError(f"Cannot read {path}. Back up as Eaves' own user.") from error

    def _copy(self, storage: Storage, name: str, member: str) -> None:
        # Uncompressed, since the bulk is imagery, and so that any unzip can get a file back.
        entry = ZipInfo(member, localtime()[:6])
        with storage.open(name) as file, self._archive.open(entry, "w", force_zip64=True) as copy:
            shutil.copyfileobj(file, copy, PIECE_BYTES)


def _walk(storage: Storage, folder: str = "") -> Iterator[str]:
    with suppress(FileNotFoundError):
        folders, names = storage.listdir(folder)
        yield from (join(folder, name) for name in sorted(names))
        for each in sorted(join(folder, each) for each in folders):
            if not PurePosixPath(each).full_match(SECOND_NAMES):
                yield from _walk(storage, each)


def restore(archive: ZipFile, members: dict[str, str]) -> None:
    storage_of = places()
    for path, member in members.items():
        place, _, name = path.partition("/")
        storage, size = storage_of[place], archive.getinfo(member).file_size
        if storage.exists(name):
            # From an interrupted restore, or in a bucket that the old installation used too.
            if place == "files" and storage.size(name) == size:
                continue
            storage.delete(name)
        with archive.open(member) as stream:
            file = File(stream)
            file.size = size
            storage.save(name, file)
