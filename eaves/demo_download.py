"""Fetches small files whose checksums are known, once."""

from collections.abc import Mapping
from hashlib import sha256
from http.client import HTTPException
from pathlib import Path
from urllib.request import urlopen

from core.errors import EavesError
from core.outputs import staged
from eaves.terminal import say

TIMEOUT_SECONDS = 5
MAX_BYTES = 10_000_000


def fetch(url: str, sums: Mapping[str, str], folder: Path) -> list[Path]:
    """Bring the named files from under `url` into `folder`, unless they are there and intact."""
    missing = [name for name in sums if not _is_intact(folder / name, sums[name])]
    if missing:
        say(f"Downloading {len(missing)} files from {url}")
    for name in missing:
        content = _download(f"{url.rstrip('/')}/{name}")
        if sha256(content).hexdigest() != sums[name]:
            raise EavesError(
                f"{name} from {url} has the wrong checksum, so it was not kept. "
                "A proxy or a sign-in page may have answered in its place."
            )
        with staged(folder) as scratch:
            (scratch / name).write_bytes(content)
    return [folder / name for name in sums]


def _is_intact(path: Path, checksum: str) -> bool:
    return path.is_file() and sha256(path.read_bytes()).hexdigest() == checksum


def _download(url: str) -> bytes:
    try:
        with urlopen(url, timeout=TIMEOUT_SECONDS) as response:
            return response.read(MAX_BYTES)
    except (OSError, HTTPException, ValueError) as error:
        reason = getattr(error, "reason", error)
        raise EavesError(f"Cannot download {url} ({reason}). Is this machine online?") from error
