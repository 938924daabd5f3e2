"""Finding the images, and the sidecars of each, among files, folders and zips."""

import atexit
import logging
import os
import shutil
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from tempfile import mkdtemp
from zipfile import ZipFile

from core.archives import ZIP_ERRORS, Allowance, is_litter, members
from core.errors import EavesError, LimitError
from core.progress import Progress, between
from imagery.rasters import limits

logger = logging.getLogger(__name__)

IMAGE_SUFFIXES = (".tif", ".tiff", ".gtif", ".jpg", ".jpeg", ".png", ".jp2", ".j2k")
CLOSED_FORMATS = {".ecw": "ECW", ".sid": "MrSID"}
WORLD_SUFFIXES = (
    ".tfw", ".jgw", ".pgw", ".j2w", ".tifw", ".tiffw", ".jpgw", ".jpegw", ".pngw", ".jp2w", ".jpw",
    ".wld",
)  # fmt: skip
SIDECAR_SUFFIXES = (*WORLD_SUFFIXES, ".prj", ".xml", ".ovr", ".msk")
SOURCE_SUFFIXES = (*IMAGE_SUFFIXES, *CLOSED_FORMATS, ".zip")
# Sheets in these are reported, where a folder's notes and indexes are passed over.
OTHER_SUFFIXES = (".img", ".bil", ".bip", ".bsq", ".ntf", ".pix", ".bmp", ".gif", ".webp")
NOT_READ = "It is not a GeoTIFF, JPEG, PNG or JPEG 2000 image."

type Skip = Callable[[str, str], None]
"""Takes the name of a file that is left out, and why."""


def warn(name: str, reason: str) -> None:
    logger.warning("%s was left out. %s", name, reason)


@dataclass(frozen=True)
class ImageFile:
    path: Path
    neighbours: dict[str, Path]
    """The files of its folder, by their names in lower case."""

    def sidecar(self, *suffixes: str) -> Path | None:
        """The first that exists, as either `sheet.tif.suffix` or `sheet.suffix`."""
        for suffix in suffixes:
            for start in (self.path.name, self.path.stem):
                if found := self.neighbours.get(f"{start}{suffix}".lower()):
                    return found
        return None


def find_images(
    paths: Sequence[Path], unpack_to: Path | None, progress: Progress, skip: Skip = warn
) -> list[ImageFile]:
    """List each image once, in the order of their paths."""
    try:
        found = _gather([path.absolute() for path in paths], unpack_to, progress, skip)
        listing = cache(_listing)
        images = [ImageFile(path, listing(path.parent)) for path in _only_images(found)]
    except OSError as error:
        name = Path(error.filename or "the imagery").name
        raise EavesError(f"Cannot read or unpack {name}: {error.strerror}.") from error
    if len(images) > limits.MAX_SHEETS:
        raise LimitError(
            f"There are more than {limits.MAX_SHEETS:,} sheets, which is the limit. "
            "Split them into several collections."
        )
    return images


def _gather(paths: list[Path], unpack_to: Path | None, progress: Progress, skip: Skip) -> set[Path]:
    listed: set[Path] = set()
    for path in paths:
        if path.is_dir():
            listed.update(_walk(path))
        elif not path.is_file():
            raise EavesError(f"There is no file or folder {path}.")
        elif path.suffix.lower() not in SIDECAR_SUFFIXES:
            listed.add(path)
    # A shell's `*` also picks up notes and indexes. Without an image, each is taken for one.
    found = {path for path in listed if path.suffix.lower() in SOURCE_SUFFIXES} or listed
    for path in sorted(listed - found):
        skip(path.name, NOT_READ)
    archives = sorted(path for path in found if path.suffix.lower() == ".zip")
    found.difference_update(archives)
    # A zip in a folder of sheets may be only their packing, or something else altogether.
    loose = {path.name for path in found}
    archives = [p for p in archives if p in paths or not found or _images_in(p) - loose]
    for number, archive in enumerate(archives):
        step = between(progress, number / len(archives), (number + 1) / len(archives))
        unpack_to = unpack_to or _scratch_folder()
        found.update(_unpack(archive, unpack_to.absolute() / str(number), step, skip))
    return found


@contextmanager
def _opened(path: Path) -> Iterator[ZipFile]:
    try:
        with path.open("rb") as stream, ZipFile(stream) as archive:
            yield archive
    except ZIP_ERRORS as error:
        raise EavesError(
            f"{path.name} is damaged, cut short or locked with a password. Zip the images again."
        ) from error


def _images_in(path: Path) -> set[str]:
    with _opened(path) as archive:
        return {each.name for each in members(archive) if each.suffix.lower() in IMAGE_SUFFIXES}


def _only_images(found: set[Path]) -> list[Path]:
    closed = {path for path in found if path.suffix.lower() in CLOSED_FORMATS}
    images = sorted(found - closed)
    converted = {path.stem for path in images}
    if unconverted := sorted(path for path in closed if path.stem not in converted):
        name, stem, suffix = unconverted[0].name, unconverted[0].stem, unconverted[0].suffix
        raise EavesError(
            f"{name} is in {CLOSED_FORMATS[suffix.lower()]}, a format that needs its maker's "
            "licence. Convert it to GeoTIFF with a QGIS or GDAL that opens it, such as OSGeo4W's: "
            f"gdal_translate -of COG -co COMPRESS=JPEG {name} {stem}.tif"
        )
    if not images:
        raise EavesError(
            "There is no image among these files. Give GeoTIFF, JPEG, PNG or JPEG 2000 images, "
            "with their world files if they have any. Unpack a zip that holds other zips."
        )
    return images


def _walk(folder: Path) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise error

    seen = set()
    for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        if (real := Path(parent).resolve()) in seen:
            folders.clear()  # A link has led back.
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not is_litter(name))
        for name in names:
            wanted = name.lower().endswith(SOURCE_SUFFIXES + OTHER_SUFFIXES)
            if wanted and not is_litter(name):
                yield Path(parent, name)


def _listing(folder: Path) -> dict[str, Path]:
    return {path.name.lower(): path for path in sorted(folder.iterdir(), key=str)}


def _scratch_folder() -> Path:
    folder = mkdtemp(prefix="eaves-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _unpack(path: Path, folder: Path, progress: Progress, skip: Skip) -> list[Path]:
    """Write the images and sidecars as plain files, in numbered folders of our own."""
    with _opened(path) as archive:
        wanted = {}
        for name, entry in members(archive).items():
            if (suffix := name.suffix.lower()) == ".zip":
                skip(name.name, f"It is a zip within {path.name}. Unpack that, and give its files.")
            elif suffix in OTHER_SUFFIXES:
                skip(name.name, NOT_READ)
            elif suffix in SOURCE_SUFFIXES + SIDECAR_SUFFIXES:
                wanted[name] = entry
        allowance = Allowance.of(path.stat().st_size, limits.MAX_UNPACKED_BYTES)
        allowance.spend(sum(entry.file_size for entry in wanted.values()))
        numbers = {parent: n for n, parent in enumerate(sorted({each.parent for each in wanted}))}
        files = {name: folder / str(numbers[name.parent]) / name.name for name in wanted}
        for number, (name, file) in enumerate(files.items()):
            progress(number / len(files), f"Unpacking {path.name}")
            file.parent.mkdir(parents=True, exist_ok=True)
            with archive.open(wanted[name]) as packed, file.open("wb") as unpacked:
                shutil.copyfileobj(packed, unpacked)
    return [file for file in files.values() if file.suffix.lower() not in SIDECAR_SUFFIXES]
