"""Writing results so that a failure leaves nothing half written."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from core.errors import EavesError
from core.storage.remote import RemotePath


@contextmanager
def staged(folder: Path) -> Iterator[Path]:
    """Yield a scratch folder, whose files move into `folder` only if the block succeeds."""
    if isinstance(folder, RemotePath):
        with TemporaryDirectory() as scratch:
            yield Path(scratch)
            for file in Path(scratch).iterdir():
                (folder / file.name).take(file)
        return
    try:
        home = next(place for place in (folder, *folder.resolve().parents) if place.exists())
        with TemporaryDirectory(prefix=".eaves-", dir=home) as scratch:
            yield Path(scratch)
            folder.mkdir(parents=True, exist_ok=True)
            for file in Path(scratch).iterdir():
                file.replace(folder / file.name)
    except OSError as error:
        raise EavesError(
            f"Cannot write to {error.filename2 or folder}: {error.strerror or error}."
        ) from error
