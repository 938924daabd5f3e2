"""Finding the images, and the sidecars of each, among files, folders and zips."""

import atexit
import logging
import os
import shutil
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from pathlib import Path, PurePosixPath, PureWindowsPath
from tempfile import mkdtemp
from zipfile import BadZipFile, ZipFile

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
    paths: Sequence[Path], unpack_to: Path | None, progress: Progress
) -> list[ImageFile]:
    """List each image once, in the order of their paths."""
    try:
        found = _gather([path.absolute() for path in paths], unpack_to, progress)
        listing = cache(_listing)
        images = [ImageFile(path, listing(path.parent)) for path in _only_images(found)]
    except OSError as error:
        name = Path(error.filename or "the imagery").name
        raise EavesError(f"Cannot read or unpack {name}: {error.strerror}.") from error
    if len(images) > limits.MAX_SHEETS:
        raise _too_many_sheets()
    return images


def _gather(paths: list[Path], unpack_to: Path | None, progress: Progress) -> set[Path]:
    found: set[Path] = set()
    others = []
    for path in paths:
        if path.is_dir():
            found.update(_walk(path))
        elif not path.is_file():
            raise EavesError(f"There is no file or folder {path}.")
        elif path.suffix.lower() in SOURCE_SUFFIXES:
            found.add(path)
        elif path.suffix.lower() not in SIDECAR_SUFFIXES:
            others.append(path)
    # A shell's `*` also picks up notes and indexes. Without an image, each is taken for one.
    for path in others if found else ():
        logger.warning("%s is not an image, and was left out.", path.name)
    found = found or set(others)
    archives = sorted(path for path in found if path.suffix.lower() == ".zip")
    found.difference_update(archives)
    # A zip in a folder of sheets may be only their packing, or something else altogether.
    loose = {path.name for path in found}
    archives = [p for p in archives if p in paths or not found or _images_in(p) - loose]
    for number, archive in enumerate(archives):
        step = between(progress, number / len(archives), (number + 1) / len(archives))
        unpack_to = unpack_to or _scratch_folder()
        found.update(_unpack(archive, unpack_to.absolute() / str(number), step))
    return found


def _images_in(archive: Path) -> set[str]:
    try:
        with archive.open("rb") as stream, ZipFile(stream) as packed:
            names = {PureWindowsPath(name).name for name in packed.namelist()}
    except BadZipFile as error:
        raise _damaged(archive) from error
    return {n for n in names if n.lower().endswith(IMAGE_SUFFIXES) and not _is_hidden(n)}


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
            "with their world files if they have any."
        )
    return images


def _is_hidden(name: str) -> bool:
    return name == "__MACOSX" or (name.startswith(".") and name != "..")


def _walk(folder: Path) -> Iterator[Path]:
    def fail(error: OSError) -> None:
        raise error

    seen = set()
    for parent, folders, names in os.walk(folder, onerror=fail, followlinks=True):
        if (real := Path(parent).resolve()) in seen:
            folders.clear()  # A link has led back.
            continue
        seen.add(real)
        folders[:] = sorted(name for name in folders if not _is_hidden(name))
        for name in names:
            wanted = name.lower().endswith(SOURCE_SUFFIXES)
            if wanted and not _is_hidden(name):
                yield Path(parent, name)


def _listing(folder: Path) -> dict[str, Path]:
    return {path.name.lower(): path for path in sorted(folder.iterdir(), key=str)}


def _scratch_folder() -> Path:
    folder = mkdtemp(prefix="eaves-")
    atexit.register(shutil.rmtree, folder, ignore_errors=True)
    return Path(folder)


def _unpack(path: Path, folder: Path, progress: Progress) -> list[Path]:
    """Write the images and sidecars as plain files, in numbered folders of our own."""
    # Not sooner: it loads the vector libraries, which take longer than all of this package.
    from buildings.formats.archives import ZIP_ERRORS

    wanted = (*IMAGE_SUFFIXES, *CLOSED_FORMATS, *SIDECAR_SUFFIXES)
    try:
        with path.open("rb") as stream, ZipFile(stream) as archive:
            members = {
                name: info
                for info in archive.infolist()
                if (name := PurePosixPath(info.filename.replace("\\", "/"))).suffix.lower()
                in wanted
                and not any(map(_is_hidden, name.parts))
                and not info.is_dir()
            }
            # zipfile stops at the size that a member declares.
            _check_size(path, [info.file_size for info in members.values()])
            numbers = {parent: n for n, parent in enumerate(sorted({m.parent for m in members}))}
            files = {name: folder / str(numbers[name.parent]) / name.name for name in members}
            for number, (name, file) in enumerate(files.items()):
                progress(number / len(files), f"Unpacking {path.name}")
                file.parent.mkdir(parents=True, exist_ok=True)
                with archive.open(members[name]) as packed, file.open("wb") as unpacked:
                    shutil.copyfileobj(packed, unpacked)
    except ZIP_ERRORS as error:
        raise _damaged(path) from error
    return [file for file in files.values() if file.suffix.lower() not in SIDECAR_SUFFIXES]


def _check_size(path: Path, sizes: list[int]) -> None:
    if len(sizes) > limits.MAX_SHEETS * 6:  # A sheet has five sidecars at most.
        raise _too_many_sheets()
    plausible = max(limits.MAX_UNPACKED_RATIO * path.stat().st_size, limits.ALWAYS_UNPACKED_BYTES)
    if sum(sizes) > (limit := min(plausible, limits.MAX_UNPACKED_BYTES)):
        raise LimitError(
            f"{path.name} unpacks to more than {limit:,} bytes, which is the limit for a zip of "
            "its size. Give the images without the zip."
        )


def _damaged(archive: Path) -> EavesError:
    return EavesError(
        f"{archive.name} is damaged, cut short or locked with a password. Zip the images again."
    )


def _too_many_sheets() -> LimitError:
    return LimitError(
        f"There are more than {limits.MAX_SHEETS:,} sheets, which is the limit. "
        "Split them into several collections."
    )
