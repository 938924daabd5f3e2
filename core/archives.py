"""The rules for every zip that a user gives: which files count, and how much it may unpack to."""

import lzma
import zlib
from compression.zstd import ZstdError
from dataclasses import dataclass
from pathlib import PurePosixPath
from zipfile import BadZipFile, ZipFile, ZipInfo

from core.errors import LimitError

# RuntimeError is how zipfile reports a password, or a compression method that it lacks.
ZIP_ERRORS = (
    BadZipFile,
    EOFError,
    RuntimeError,
    UnicodeError,
    zlib.error,
    lzma.LZMAError,
    ZstdError,
)
MAX_MEMBERS = 500_000
# GML, which packs best, shrinks to about a thirtieth. A bomb shrinks a thousandfold.
MAX_UNPACKED_RATIO = 200
ALWAYS_UNPACKED_BYTES = 250_000_000
SYSTEM_NAMES = ("__macosx", "thumbs.db", "desktop.ini")


def is_litter(name: str) -> bool:
    """Whether a file or folder of this name is hidden, or was left by an operating system."""
    return name.lower() in SYSTEM_NAMES or (name.startswith(".") and name != "..")


def members(archive: ZipFile) -> dict[PurePosixPath, ZipInfo]:
    """The files that count, by their paths. These may lead anywhere, so never write to one."""
    if len(entries := archive.infolist()) > MAX_MEMBERS:
        raise LimitError(
            f"The zip holds more than {MAX_MEMBERS:,} files, which is the limit. Split it."
        )
    paths = ((entry.filename.replace("\\", "/"), entry) for entry in entries)
    files = {PurePosixPath(path): entry for path, entry in paths if not path.endswith("/")}
    return {path: entry for path, entry in files.items() if not any(map(is_litter, path.parts))}


@dataclass
class Allowance:
    """The bytes that a file may unpack to, with those of any archives within it."""

    limit: int
    used: int = 0

    @classmethod
    def of(cls, packed_bytes: int, at_most: int) -> Allowance:
        return cls(min(max(MAX_UNPACKED_RATIO * packed_bytes, ALWAYS_UNPACKED_BYTES), at_most))

    def spend(self, count: int) -> None:
        """Spend a member's `file_size` before reading it: zipfile stops at that size."""
        self.used += count
        if self.used > self.limit:
            raise LimitError(
                f"The archive has more than {self.limit:,} bytes when unpacked, which is the limit "
                "for one of its size. Give its files unpacked, or split it."
            )
