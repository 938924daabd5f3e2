"""Receiving a file a piece at a time, so that an interrupted upload resumes where it stopped."""

import os
import shutil
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import timedelta
from pathlib import Path, PureWindowsPath
from typing import IO
from uuid import UUID

from django.conf import settings
from django.core.files import File
from django.db import transaction
from django.db.models import ProtectedError
from django.db.models.fields.files import FieldFile
from django.db.models.functions import Now

from core.errors import EavesError
from core.models import Upload

MAX_NAME_BYTES = 255


class FileToMove(File):
    """A file on disk that storage may take as it is, with no copy."""

    def temporary_file_path(self) -> str:
        return str(self.name)


def store(field: FieldFile, name: str, path: Path) -> None:
    """Move a finished file into storage."""
    with path.open("rb") as stream:
        field.save(name, FileToMove(stream), save=False)


def free_bytes() -> int:
    return shutil.disk_usage(settings.FILE_UPLOAD_TEMP_DIR).free


@transaction.atomic
def receive(upload: Upload, offset: int, piece: IO[bytes]) -> Upload:
    upload = Upload.objects.select_for_update().get(pk=upload.pk)
    if upload.file:
        raise EavesError("This upload is already complete.")
    if offset != upload.received:
        raise EavesError(f"This upload continues at byte {upload.received}, not {offset}.")
    with _partial(upload).open("ab") as partial:
        partial.truncate(offset)  # An interrupted request may have left part of its piece.
        shutil.copyfileobj(piece, partial)
        partial.flush()
        os.fsync(partial.fileno())
    upload.received = _partial(upload).stat().st_size
    if upload.received > upload.size:
        raise EavesError(f"This piece ends beyond the {upload.size} bytes that were announced.")
    if upload.received == upload.size:
        store(upload.file, upload.name, _partial(upload))
    upload.save()
    return upload


def by_id(id: str | UUID) -> Upload:
    """For a job, which may be tried again after its upload was discarded."""
    if upload := Upload.objects.filter(pk=id).first():
        return upload
    raise EavesError("The file is no longer on the server. Upload it again.")


def by_name(uploads: Sequence[Upload]) -> dict[str, Upload]:
    """Each upload under the name that it had, since that is what ties a side file to its owner."""
    files: dict[str, Upload] = {}
    for upload in uploads:
        name = PureWindowsPath(upload.name).name  # It knows both kinds of slash.
        if name in ("", "..") or len(name.encode()) > MAX_NAME_BYTES:
            raise EavesError(f"{upload.name!r} cannot be a file's name here. Rename it.")
        if files.setdefault(name, upload) != upload:
            raise EavesError(f"Two of the files are called {name}. Rename one, or leave it out.")
    return files


def lay_side_by_side(uploads: Sequence[Upload], folder: Path) -> list[Path]:
    """Give each upload a second name, all in one folder. A hard link takes no space."""
    folder.mkdir(parents=True, exist_ok=True)
    files = {folder / name: upload for name, upload in by_name(uploads).items()}
    for path, upload in files.items():
        try:
            with suppress(FileExistsError):
                path.hardlink_to(upload.gdal_path())
        except OSError as error:
            raise EavesError(
                f"Cannot use {path.name}: {error.strerror}. Upload it again."
            ) from error
    return list(files)


def discard_unused(age: timedelta) -> None:
    """Delete the uploads of at least this age that nothing refers to."""
    discard(Upload.objects.filter(created__lt=Now() - age))


def discard(uploads: Iterable[Upload]) -> None:
    """Delete those of these uploads that nothing refers to."""
    for upload in uploads:
        partial = _partial(upload)
        with suppress(ProtectedError):
            upload.delete()
            upload.file.delete(save=False)
            partial.unlink(missing_ok=True)


def _partial(upload: Upload) -> Path:
    return Path(settings.FILE_UPLOAD_TEMP_DIR, f"{upload.pk}.part")
