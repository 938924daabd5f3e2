"""What a backup says of itself."""

import json
import zlib
from collections.abc import Iterator
from compression.zstd import ZstdError
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import TypedDict
from zipfile import BadZipFile, ZipFile

from core.errors import EavesError
from eaves import schema

FORMAT = 1
NAME = "eaves-backup.json"


class Table(TypedDict):
    columns: dict[str, str]
    """The type of each column that is not derived."""
    last_id: int | None


@dataclass(frozen=True)
class Manifest:
    release: str
    created: str
    migrations: list[schema.Key]
    tables: dict[str, Table]
    files: dict[str, str]
    """The zip's member for each file."""
    server_folders: list[tuple[str, str]]
    """The name and the folder of each collection that is read in place, and so is left out."""

    @property
    def applied(self) -> set[schema.Key]:
        return {(app, name) for app, name in self.migrations}

    def write(self, archive: ZipFile) -> None:
        archive.writestr(NAME, json.dumps({"format": FORMAT, **asdict(self)}, indent=1))


@contextmanager
def opened(path: Path) -> Iterator[tuple[ZipFile, Manifest]]:
    """Open a backup that this release can restore, once every byte of it has been checked."""
    try:
        with ZipFile(path) as archive:
            manifest = _read(archive, path)
            if member := archive.testzip():
                raise BadZipFile(member)
    except OSError as error:
        raise EavesError(f"Cannot read {path}: {error.strerror}.") from error
    except (
        BadZipFile,
        EOFError,
        KeyError,
        TypeError,
        ValueError,
        NotImplementedError,
        ZstdError,
        zlib.error,
    ) as error:
        raise EavesError(
            f"{path} is cut short or damaged, or is no backup of Eaves. Copy it again, or use "
            "another that `eaves backup` made."
        ) from error
    with ZipFile(path) as archive:
        yield archive, manifest


def _read(archive: ZipFile, path: Path) -> Manifest:
    fields = dict(json.loads(archive.read(NAME)))
    if fields.pop("format") > FORMAT or schema.is_newer((manifest := Manifest(**fields)).applied):
        raise EavesError(
            f"{path} was made by a newer Eaves ({fields['release']}). Upgrade this one first."
        )
    for member in (*map(member_of, manifest.tables), *manifest.files.values()):
        archive.getinfo(member)
    return manifest


def member_of(table: str) -> str:
    return f"database/{table}.tsv"
