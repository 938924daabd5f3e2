"""Receiving a file a piece at a time, so that an interrupted upload resumes where it stopped."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import timedelta
from pathlib import Path, PureWindowsPath
from typing import IO
from uuid import UUID

from django.db import transaction
from django.db.models import ProtectedError
from django.db.models.fields.files import FieldFile
from django.db.models.functions import Now

from core.errors import EavesError
from core.models import Upload
from core.storage.pieces import FileToMove, pieces_of
from core.storage.remote import RemotePath

MAX_NAME_BYTES = 255


def store(field: FieldFile, name: str, path: Path) -> None:
    """Move a finished file into storage."""
    with path.open("rb") as stream:
        field.save(name, FileToMove(stream), save=False)


def receive(upload: Upload, offset: int, stream: IO[bytes]) -> Upload:
    with transaction.atomic():
        upload = Upload.objects.select_for_update().get(pk=upload.pk)
        if upload.file:
            raise EavesError("This upload is already complete.")
        if offset != upload.received:
            raise EavesError(f"This upload continues at byte {upload.received}, not {offset}.")
        piece = stream.read()  # `body_limit` bounds it.
        if (end := offset + len(piece)) > upload.size:
            raise EavesError(f"This piece ends beyond the {upload.size} bytes that were announced.")
        pieces = pieces_of(upload)
        if pieces.reach(offset):
            pieces.add(offset, piece)
            upload.received = end
            if end == upload.size:
                upload.file = pieces.join()
        elif pieces.are_joined():  # By a request that died before it could say so.
            upload.received, upload.file = upload.size, pieces.name
        else:
            upload.received = 0
        upload.save()
    if upload.received < offset:
        raise EavesError("The server lost this upload's earlier pieces. It continues at byte 0.")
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
    """Give each upload a second name, all in one folder: in storage, or else on this disk."""
    files = by_name(uploads)
    folder.mkdir(parents=True, exist_ok=True)
    if isinstance(folder, RemotePath):
        folder = folder.showing({name: str(upload.file.name) for name, upload in files.items()})
    else:
        for name, upload in files.items():
            upload.bring_to(folder / name)
    return [folder / name for name in files]


def discard_unused(age: timedelta) -> None:
    """Delete the uploads of at least this age that nothing refers to."""
    discard(Upload.objects.filter(created__lt=Now() - age))


def discard(uploads: Iterable[Upload]) -> None:
    """Delete those of these uploads that nothing refers to."""
    for upload in uploads:
        pieces = pieces_of(upload)
        with suppress(ProtectedError):
            upload.delete()
            if upload.file:
                upload.file.delete(save=False)
            else:
                pieces.discard()
                upload.file.storage.delete(pieces.name)
