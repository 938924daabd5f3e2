"""Where an upload's pieces wait until it is whole.

A request can die at any point and come again, so every step can be repeated.
"""

import math
import os
import shutil
from abc import ABC, abstractmethod
from io import BytesIO
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

from django.conf import settings
from django.core.files import File
from django.core.files.storage import storages

from core.models import Upload

if TYPE_CHECKING:
    from core.storage.s3 import Bucket

PART_BYTES = 8 * 1024**2  # As the page sends them. S3's least is 5 MB.
MAX_PARTS = 10_000


class FileToMove(File):
    """A file on disk that storage may take as it is, with no copy."""

    def temporary_file_path(self) -> str:
        return str(self.name)


def pieces_of(upload: Upload) -> Pieces:
    return InBucket(upload, bucket) if (bucket := _bucket()) else OnDisk(upload)


def free_bytes() -> float:
    return math.inf if _bucket() else shutil.disk_usage(settings.FILE_UPLOAD_TEMP_DIR).free


def _bucket() -> Bucket | None:
    """Known by its looks, since its class needs the `s3` extra."""
    storage = storages["default"]
    return cast("Bucket", storage) if hasattr(storage, "bucket_name") else None


class Pieces(ABC):
    def __init__(self, upload: Upload) -> None:
        self._size, self._storage = upload.size, storages["default"]
        self.name = upload.file.field.generate_filename(upload, upload.name)

    def are_joined(self) -> bool:
        return self._storage.exists(self.name) and self._storage.size(self.name) == self._size

    @abstractmethod
    def reach(self, offset: int) -> bool:
        """Whether all that comes before this byte is still here."""

    @abstractmethod
    def add(self, offset: int, piece: bytes) -> None: ...

    @abstractmethod
    def join(self) -> str:
        """Returns the name of the stored file."""

    @abstractmethod
    def discard(self) -> None: ...


class OnDisk(Pieces):
    def __init__(self, upload: Upload) -> None:
        super().__init__(upload)
        self._path = Path(settings.FILE_UPLOAD_TEMP_DIR, f"{upload.pk}.part")

    def reach(self, offset: int) -> bool:
        return not offset or (self._path.exists() and self._path.stat().st_size >= offset)

    def add(self, offset: int, piece: bytes) -> None:
        with self._path.open("ab") as partial:
            partial.truncate(offset)  # An interrupted request may have left part of its piece.
            partial.write(piece)
            partial.flush()
            os.fsync(partial.fileno())

    def join(self) -> str:
        with self._path.open("rb") as stream:
            name = self._storage.save(self.name, FileToMove(stream))
        self.discard()
        return name

    def discard(self) -> None:
        self._path.unlink(missing_ok=True)


class InBucket(Pieces):
    """As S3's multipart upload, so that the server needs no room and the last piece no patience.

    Parts have one size, so a byte's place says which part it is in. What does not yet fill a part
    waits as a small file, named after the byte that it ends at.
    """

    def __init__(self, upload: Upload, bucket: Bucket) -> None:
        super().__init__(upload)
        self._bucket, self._object = bucket, bucket.object(self.name)
        self._tails = f"pieces/{upload.pk}"
        self._part_bytes = PART_BYTES * math.ceil(upload.size / PART_BYTES / MAX_PARTS)

    def reach(self, offset: int) -> bool:
        has_tail = not offset % self._part_bytes or self._bucket.exists(f"{self._tails}/{offset}")
        return not offset or (has_tail and bool(self._begun()))

    def add(self, offset: int, piece: bytes) -> None:
        multipart = next(iter(self._begun()), None) or self._object.initiate_multipart_upload()
        done, rest = divmod(offset, self._part_bytes)
        end = offset + len(piece)
        if rest:
            with self._bucket.open(f"{self._tails}/{offset}") as tail:
                piece = tail.read() + piece
        for number, start in enumerate(range(0, len(piece), self._part_bytes), done + 1):
            part = piece[start : start + self._part_bytes]
            if len(part) == self._part_bytes or end == self._size:
                multipart.Part(number).upload(Body=part)
            else:
                self._bucket.save(f"{self._tails}/{end}", BytesIO(part))
        for name in self._bucket.listdir(self._tails)[1]:
            if int(name) < offset:
                self._bucket.delete(f"{self._tails}/{name}")

    def join(self) -> str:
        multipart = self._begun()[0]
        parts = [{"PartNumber": p.part_number, "ETag": p.e_tag} for p in multipart.parts.all()]
        multipart.complete(MultipartUpload={"Parts": parts})
        self.discard()
        return self.name

    def discard(self) -> None:
        for multipart in self._begun():
            multipart.abort()
        self._bucket.delete_folder(self._tails)

    def _begun(self) -> list[Any]:
        return list(self._bucket.bucket.multipart_uploads.filter(Prefix=self._object.key))
