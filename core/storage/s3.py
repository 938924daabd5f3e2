"""django-storages' S3 storage, made to stream and to fail in plain words."""

import errno
import io
import os
from collections.abc import Buffer
from datetime import datetime
from functools import cached_property
from http import HTTPStatus
from typing import Any, Self

from botocore.config import Config
from botocore.exceptions import BotoCoreError, ClientError
from django.core.files import File
from storages.backends.s3 import S3File, S3Storage

from core.errors import EavesError

MIN_RANGE_BYTES = 128 * 1024
MAX_RANGE_BYTES = 8 * 1024**2
# S3 takes 10,000 parts, so a file that is written as a stream may have 335 GB.
WRITTEN_PART_BYTES = 32 * 1024**2
CLIENT = Config(
    signature_version="s3v4",
    connect_timeout=5,
    retries={"mode": "standard", "max_attempts": 4},
    # Many servers other than Amazon's know none of the newer checksums.
    request_checksum_calculation="when_required",
    response_checksum_validation="when_required",
)


class StorageError(EavesError):
    def __init__(self, cause: object) -> None:
        super().__init__(
            f"The S3 storage cannot be used ({cause}). Try again in a minute. If it lasts, have "
            "an administrator check the S3 server and the EAVES_S3 settings."
        )


class Bucket(S3Storage):
    client_config = CLIENT
    # Or a .gz would be served as if it were compressed only for the journey.
    object_parameters = {"ContentType": "application/octet-stream"}

    @cached_property
    def connection(self) -> Any:
        """One for all threads. The web server has a new thread for every request."""
        try:
            resource = super().connection
        except (BotoCoreError, ValueError) as error:
            raise StorageError(error) from error
        resource.meta.client.meta.events.register("after-call.s3", _check_answer)
        resource.meta.client.meta.events.register("after-call-error.s3", _report_silence)
        return resource

    def object(self, name: str) -> Any:
        return self.bucket.Object(self._normalize_name(name))

    def size(self, name: str) -> int:
        try:
            return super().size(name)
        except FileNotFoundError:
            raise _gone(name) from None

    def get_modified_time(self, name: str) -> datetime:
        try:
            return super().get_modified_time(name)
        except ClientError:  # Any other answer than "not found" has become a StorageError.
            raise _gone(name) from None

    def delete_folder(self, name: str) -> None:
        self.bucket.objects.filter(Prefix=self._normalize_name(f"{name}/")).delete()

    def _open(self, name: str, mode: str = "rb") -> File:
        if "w" in mode:
            return S3File(self._normalize_name(name), mode, self, WRITTEN_PART_BYTES)
        return _Download(self, name)


class _Download(File):
    """django-storages' own would fetch the whole file into memory for its first byte."""

    def __init__(self, bucket: Bucket, name: str) -> None:
        self.name, self.mode, self.size = name, "rb", bucket.size(name)
        self._object = bucket.object(name)
        self.open()

    def open(self, mode: str | None = None, *_: Any, **__: Any) -> Self:
        self.file = io.BufferedReader(_Ranges(self._object, self.size), MAX_RANGE_BYTES)
        return self


class _Ranges(io.RawIOBase):
    """Asks for little at first and after a leap, and for ever more while reading goes on."""

    def __init__(self, stored: Any, size: int) -> None:
        self._object, self._size = stored, size
        self._position, self._ahead = 0, MIN_RANGE_BYTES

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = os.SEEK_SET) -> int:
        position = (0, self._position, self._size)[whence] + offset
        if position < 0:
            raise OSError(errno.EINVAL, os.strerror(errno.EINVAL))
        if position != self._position:
            self._position, self._ahead = position, MIN_RANGE_BYTES
        return position

    def readinto(self, buffer: Buffer) -> int:
        view = memoryview(buffer)
        content = self._fetch(min(len(view), self._ahead))
        view[: len(content)] = content
        self._ahead = min(4 * self._ahead, MAX_RANGE_BYTES)
        return len(content)

    def readall(self) -> bytes:
        return self._fetch(self._size)

    def _fetch(self, count: int) -> bytes:
        if (end := min(self._position + count, self._size)) <= self._position:
            return b""
        try:
            content = self._object.get(Range=f"bytes={self._position}-{end - 1}")["Body"].read()
        except self._object.meta.client.exceptions.NoSuchKey:
            raise _gone(self._object.key) from None
        except BotoCoreError as error:
            raise StorageError(type(error).__name__) from error
        self._position += len(content)
        return content


def _gone(name: str) -> OSError:
    return FileNotFoundError(errno.ENOENT, os.strerror(errno.ENOENT), name)


def _check_answer(http_response: Any, parsed: dict[str, Any], **_: object) -> None:
    """After boto's retries. A file that is not there is for the caller to explain."""
    status, code = http_response.status_code, parsed.get("Error", {}).get("Code")
    if code == "NoSuchBucket" or (
        status >= HTTPStatus.BAD_REQUEST and status != HTTPStatus.NOT_FOUND
    ):
        raise StorageError(f"it answers {code or status}")


def _report_silence(exception: Exception, **_: object) -> None:
    raise StorageError(f"it does not answer: {type(exception).__name__}") from exception
