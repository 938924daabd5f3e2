"""Stored files and the `models` folder, through Django's storage API."""

import shutil
from collections.abc import Hashable, Iterator
from contextlib import suppress
from pathlib import Path
from posixpath import join
from time import localtime
from zipfile import ZipFile, ZipInfo

from django.conf import settings
from django.core.files import File
from django.core.files.storage import FileSystemStorage, Storage, storages

PIECE_BYTES = 1024**2


def places() -> dict[str, Storage]:
    """Each storage, by its folder in a backup."""
    return {"files": storages["default"], "models": FileSystemStorage(settings.MODELS_DIR)}


class Copier:
    """Copies files into a zip. A second pass takes only what has come or changed since."""

    def __init__(self, archive: ZipFile) -> None:
        self.members: dict[str, str] = {}
        self._archive = archive
        self._copies: dict[Hashable, str] = {}

    def copy_all(self, under: str = "") -> None:
        for place, storage in places().items():
            for name in _walk(storage):
                path = join(place, name)
                with suppress(FileNotFoundError):  # Eaves may have just finished with it.
                    identity = _identity(storage, name)
                    if identity not in self._copies:
                        self._copies[identity] = self._copy(storage, name, join(under, path))
                    self.members[path] = self._copies[identity]

    def _copy(self, storage: Storage, name: str, member: str) -> str:
        # Uncompressed, since the bulk is imagery, and so that any unzip can get a file back.
        entry = ZipInfo(member, localtime()[:6])
        with storage.open(name) as file, self._archive.open(entry, "w", force_zip64=True) as copy:
            shutil.copyfileobj(file, copy, PIECE_BYTES)
        return member


def _walk(storage: Storage, folder: str = "") -> Iterator[str]:
    with suppress(FileNotFoundError):
        folders, names = storage.listdir(folder)
        yield from (join(folder, name) for name in sorted(names))
        for each in sorted(folders):
            yield from _walk(storage, join(folder, each))


def _identity(storage: Storage, name: str) -> Hashable:
    """Differs once a file has changed, and is the same for all its hard links."""
    if isinstance(storage, FileSystemStorage):
        found = Path(storage.path(name)).stat()
        return found.st_dev, found.st_ino, found.st_size, found.st_mtime_ns
    return name, storage.size(name), storage.get_modified_time(name)


def restore(archive: ZipFile, members: dict[str, str]) -> None:
    storage_of, restored = places(), dict[tuple[str, str], str]()
    for path, member in members.items():
        place, _, name = path.partition("/")
        storage, size = storage_of[place], archive.getinfo(member).file_size
        first = restored.setdefault((place, member), name)
        if storage.exists(name):
            # From an interrupted restore, or in a bucket that the old installation used too.
            if place == "files" and storage.size(name) == size:
                continue
            storage.delete(name)
        if first != name and isinstance(storage, FileSystemStorage):
            link = Path(storage.path(name))
            link.parent.mkdir(parents=True, exist_ok=True)
            link.hardlink_to(storage.path(first))
        else:
            with archive.open(member) as stream:
                file = File(stream)
                file.size = size
                storage.save(name, file)
