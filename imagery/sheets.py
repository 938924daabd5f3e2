"""Where a collection's files lie: uploads side by side, or a folder on the server."""

import os
import shutil
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path, PureWindowsPath

from django.conf import settings

from core.errors import EavesError
from core.models import Upload
from imagery.models import HOMES, Collection

MAX_NAME_BYTES = 255
MIN_COMMON_NAME_LENGTH = 3


def by_name(uploads: Sequence[Upload]) -> dict[str, Upload]:
    """Each upload under the name that it had, since that is what ties a sidecar to its sheet."""
    files: dict[str, Upload] = {}
    for upload in uploads:
        name = PureWindowsPath(upload.name).name  # It knows both kinds of slash.
        if name in ("", "..") or len(name.encode()) > MAX_NAME_BYTES:
            raise EavesError(f"{upload.name!r} cannot be a file's name here. Rename it.")
        if files.setdefault(name, upload) != upload:
            raise EavesError(f"Two of the files are called {name}. Rename one, or leave it out.")
    return files


def common_name(names: Sequence[str]) -> str:
    """A name for files such as `ortho_01.tif` and `ortho_02.tif`."""
    stems = sorted({name.partition(".")[0] for name in names})
    start = os.path.commonprefix(stems)  # noqa: RUF071 (these are names, not paths)
    shared = start if len(stems) == 1 else start.rstrip("0123456789_- ")
    return shared if len(shared) >= MIN_COMMON_NAME_LENGTH else stems[0] or "Imagery"


def lay_side_by_side(collection: Collection) -> list[Path]:
    """Give each upload a second name, all in one folder. A hard link takes no space."""
    folder = collection.home / "sheets"
    folder.mkdir(parents=True, exist_ok=True)
    files = {folder / name: upload for name, upload in by_name(collection.uploads()).items()}
    for path, upload in files.items():
        try:
            with suppress(FileExistsError):
                path.hardlink_to(upload.gdal_path())
        except OSError as error:
            raise EavesError(
                f"Cannot use {path.name}: {error.strerror}. Upload it again."
            ) from error
    return list(files)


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
