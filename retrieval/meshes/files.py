"""Files on disk and in zips. A zip's members are read in place, so no path in one is ever used."""

import posixpath
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from io import BytesIO
from pathlib import Path, PureWindowsPath
from typing import IO
from unicodedata import normalize
from urllib.parse import unquote
from zipfile import ZipFile, ZipInfo

from core.archives import Allowance, is_litter, members
from core.errors import EavesError
from retrieval.meshes import limits


@dataclass(frozen=True)
class File:
    name: str
    """Within a zip, its whole path."""
    size: int
    open: Callable[[], IO[bytes]]
    find: Callable[[str], File | None]
    """Looks up a relative path, and never leaves the folder or the zip."""
    allowance: Allowance
    packed: bool = False

    @property
    def suffix(self) -> str:
        return PureWindowsPath(self.name).suffix.lower()

    @property
    def stem(self) -> str:
        return PureWindowsPath(self.name).stem

    def read(self) -> bytes:
        limits.check_limit(self.size, limits.MAX_WHOLE_BYTES, "bytes")
        with self.open() as stream:
            return stream.read(self.size)  # With no size, a zip would unpack more than it states.

    def beside(self, reference: str) -> File:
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
    allowance = Allowance.of(size, limits.MAX_UNPACKED_BYTES)
    return File(path.name, size, lambda: path.open("rb"), find, allowance)


def files_in(folder: Path) -> list[Path]:
    """Those of its subfolders too, in order, but none that is hidden."""
    return sorted(
        file
        for file in folder.rglob("*")
        if not any(map(is_litter, file.relative_to(folder).parts)) and file.is_file()
    )


@contextmanager
def unzipped(file: File, prefix: str = "") -> Iterator[list[File]]:
    """The files of a zip in order of their paths. Each is named by `prefix` and its path."""
    # To seek in a zip within a zip would unpack it from its start each time.
    with BytesIO(file.read()) if file.packed else file.open() as stream, ZipFile(stream) as archive:
        entries = members(archive).values()
        file.allowance.spend(sum(entry.file_size for entry in entries))

        def member(entry: ZipInfo) -> File:
            def find(reference: str) -> File | None:
                folder = posixpath.dirname(path_key(entry.filename))
                return by_key.get(path_key(posixpath.join(folder, reference)))

            name, open_it = prefix + entry.filename, partial(archive.open, entry)
            return File(name, entry.file_size, open_it, find, file.allowance, packed=True)

        files = {each.filename: member(each) for each in entries}
        by_key = {path_key(path): each for path, each in files.items()}
        yield [files[path] for path in sorted(files)]


def path_key(path: str) -> str:
    """A path as Windows and macOS compare it."""
    return normalize("NFC", posixpath.normpath(path.replace("\\", "/"))).casefold()
