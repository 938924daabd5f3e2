"""Files on disk and in zips. A zip's members are read in place, so no path in one is ever used."""

import posixpath
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from io import BufferedReader, BytesIO
from pathlib import Path, PurePosixPath
from typing import IO
from urllib.parse import unquote
from zipfile import ZipFile, ZipInfo

from core.errors import EavesError
from retrieval.meshes import limits


@dataclass
class Allowance:
    """The bytes that an upload may unpack to, with those of any zips within it."""

    limit: int
    used: int = 0

    def spend(self, count: int) -> None:
        self.used += count
        limits.check_limit(self.used, self.limit, "bytes when unpacked")


@dataclass(frozen=True)
class File:
    path: PurePosixPath
    """Its name, or its path within a zip."""
    size: int
    open: Callable[[], IO[bytes]]
    find: Callable[[str], "File | None"]
    """Looks up a relative path, and never leaves the folder or the zip."""
    allowance: Allowance
    packed: bool = False

    @property
    def suffix(self) -> str:
        return self.path.suffix.lower()

    def read(self) -> bytes:
        limits.check_limit(self.size, limits.MAX_WHOLE_BYTES, "bytes")
        with self.open() as stream:
            return stream.read()

    def beside(self, reference: str) -> "File":
        """The file that this one refers to. Writers differ in whether they escape its name."""
        reference = reference.strip().replace("\\", "/")
        if found := self.find(unquote(reference)) or self.find(reference):
            return found
        raise EavesError(
            f"It needs {reference[:200]!r}, which is not with it. Zip the two together."
        )


def on_disk(path: Path) -> File:
    def find(reference: str) -> File | None:
        target = (path.parent / reference).resolve()
        inside = target.is_relative_to(path.parent.resolve())
        return on_disk(target) if inside and target.is_file() else None

    size = path.stat().st_size
    limits.check_limit(size, limits.MAX_FILE_BYTES, "bytes")
    plausible = max(size * limits.MAX_UNPACKED_RATIO, limits.ALWAYS_UNPACKED_BYTES)
    allowance = Allowance(min(plausible, limits.MAX_UNPACKED_BYTES))
    return File(PurePosixPath(path.name), size, partial(path.open, "rb"), find, allowance)


def open_zip(file: File) -> ZipFile:
    # To seek in a packed zip would unpack it from its start each time.
    return ZipFile(BytesIO(file.read()) if file.packed else file.open())


def members(archive: ZipFile, allowance: Allowance, folder: PurePosixPath) -> list[File]:
    """The files of a zip in order of their paths, which start with `folder`."""
    entries = archive.infolist()
    limits.check_limit(len(entries), limits.MAX_MEMBERS, "files")
    # zipfile stops at the size that a member declares.
    allowance.spend(sum(entry.file_size for entry in entries))
    paths = {entry.filename.replace("\\", "/").lstrip("/"): entry for entry in entries}

    def member(path: str, entry: ZipInfo) -> File:
        def find(reference: str) -> File | None:
            return by_key.get(_key(posixpath.join(posixpath.dirname(path), reference)))

        def open_member() -> IO[bytes]:
            return BufferedReader(archive.open(entry))  # type: ignore[type-var]

        return File(folder / path, entry.file_size, open_member, find, allowance, packed=True)

    files = {path: member(path, paths[path]) for path in sorted(paths) if not _is_litter(path)}
    by_key = {_key(path): file for path, file in files.items()}
    return list(files.values())


def _key(path: str) -> str:
    return posixpath.normpath(path).casefold()


def _is_litter(path: str) -> bool:
    *folders, name = path.split("/")
    return "__MACOSX" in folders or not name or name.startswith(".")
