"""A path to a file on another machine, which a reader takes as it would one on this disk.

Nothing is kept on this disk. Python and GDAL each ask for the bytes that they need, so a window
of a 200 GB sheet costs a few requests.
"""

import os
import time
from collections.abc import Generator, Hashable, Mapping
from functools import lru_cache
from pathlib import Path, PosixPath
from stat import S_IFREG
from typing import IO, Any, Protocol, Self, cast
from urllib.parse import quote, urlencode

# A machine's role lends keys that may end in ten minutes, and their signatures end with them.
FRESH_SECONDS = 300
FILES_REMEMBERED = 4096
GDAL_OPTIONS = {
    "use_head": "no",  # The signature is for a GET.
    "empty_dir": "yes",
    "max_retry": 3,
    "retry_delay": 1,
    # Seconds and bytes a second. GDAL would otherwise wait for a silent server for ever.
    "low_speed_time": 60,
    "low_speed_limit": 1,
}


class RemoteStorage(Hashable, Protocol):
    """Django's storage API, in a storage that overwrites and that can delete a folder."""

    def open(self, name: str, mode: str) -> IO[bytes]: ...
    def save(self, name: str, content: IO[bytes]) -> str: ...
    def exists(self, name: str) -> bool: ...
    def size(self, name: str) -> int: ...
    def url(self, name: str) -> str: ...
    def listdir(self, name: str) -> tuple[list[str], list[str]]: ...
    def delete_folder(self, name: str) -> None: ...


class RemotePath(PosixPath):
    """Its root is the storage's. It has the methods that Eaves' readers use, and no others work."""

    def __init__(
        self, *segments: Any, storage: RemoteStorage, links: Mapping[str, str] | None = None
    ) -> None:
        super().__init__("/", *segments)
        self._storage, self._links = storage, links or {}

    def with_segments(self, *segments: Any) -> Self:
        # What is relative, such as the outcome of `relative_to`, names no stored file.
        if not (plain := PosixPath(*segments)).is_absolute():
            return cast(Self, plain)
        return type(self)(plain, storage=self._storage, links=self._links)

    def showing(self, files: Mapping[str, str]) -> Self:
        """This folder as if it held these stored files under other names. S3 has no hard links."""
        links = {str(self / name): stored for name, stored in files.items()}
        return type(self)(self, storage=self._storage, links=links)

    def __fspath__(self) -> str:
        """For GDAL: an address that is signed for this one file, so GDAL never holds a key."""
        options = GDAL_OPTIONS | {"url": _url(self._storage, self._stored, _period())}
        return f"/vsicurl?{urlencode(options, quote_via=quote)}"

    def open(self, mode: str, *_: Any, **__: Any) -> IO[bytes]:  # type: ignore[override]
        return self._storage.open(self._stored, mode)

    def stat(self, *, follow_symlinks: bool = True) -> os.stat_result:
        size = _size(self._storage, self._stored, _period())
        return os.stat_result((S_IFREG, 0, 0, 1, 0, 0, size, 0, 0, 0))

    def is_file(self, *, follow_symlinks: bool = True) -> bool:
        return self._storage.exists(self._stored)

    def iterdir(self) -> Generator[Self]:
        links = [path for path in map(PosixPath, self._links) if path.parent == self]
        folders, files = self._storage.listdir(self._stored)
        return (self / name for name in {*folders, *files, *(path.name for path in links)})

    def mkdir(self, mode: int = 0, parents: bool = False, exist_ok: bool = False) -> None:
        """A folder comes into being with its first file."""

    def take(self, file: Path) -> None:
        """Store a copy of a file on this disk here. It appears whole or not at all."""
        with file.open("rb") as stream:
            self._storage.save(self._stored, stream)

    def remove_folder(self) -> None:
        self._storage.delete_folder(self._stored)

    @property
    def _stored(self) -> str:
        return self._links.get(str(self)) or str(self).removeprefix("/")


def _period() -> int:
    return int(time.time() / FRESH_SECONDS)


@lru_cache(FILES_REMEMBERED)
def _url(storage: RemoteStorage, name: str, period: int) -> str:
    """The same for a while, since GDAL keeps what it has fetched by its address."""
    return storage.url(name)


@lru_cache(FILES_REMEMBERED)
def _size(storage: RemoteStorage, name: str, period: int) -> int:
    return storage.size(name)
