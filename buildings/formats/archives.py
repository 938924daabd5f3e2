"""Zip files. Members are unpacked under names of our own, so no path inside one is ever used."""

import lzma
import shutil
import zlib
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, BadZipFile, ZipFile, ZipInfo

from buildings.formats import limits, shapefile
from buildings.formats.layer import DamagedError, Request, Wanted, choose_layer
from core.errors import EavesError

# RuntimeError is how zipfile reports a password, or a compression method that it lacks.
ZIP_ERRORS = (BadZipFile, EOFError, RuntimeError, UnicodeError, zlib.error, lzma.LZMAError)
# These often lie beside the data as notes, and count only if there is nothing else.
SIDE_SUFFIXES = (".csv", ".tsv", ".json")


@dataclass(frozen=True)
class Member:
    path: Path
    layer: str
    layers: list[str]
    """Empty if the archive holds one file, which may have layers of its own."""


@contextmanager
def unpacked(path: Path, suffixes: Collection[str], request: Request) -> Iterator[Member]:
    """Unpack the one data set that holds what is wanted, and yield where it is."""
    with TemporaryDirectory(prefix="eaves-") as folder:
        try:
            with ZipFile(path) as archive:
                member = _unpack(archive, suffixes, request, Path(folder))
        except ZIP_ERRORS as error:
            raise DamagedError(str(error)[:200]) from error
        yield member


def _unpack(archive: ZipFile, suffixes: Collection[str], request: Request, folder: Path) -> Member:
    files = {
        name: info
        for info in archive.infolist()
        if "__MACOSX" not in (name := PurePosixPath(info.filename.replace("\\", "/"))).parts
        and not name.name.startswith(".")
        and not info.is_dir()
    }
    found = [name for name in files if name.suffix.lower() in suffixes]
    found = [name for name in found if name.suffix.lower() not in SIDE_SUFFIXES] or found
    if not found:
        raise EavesError(
            "The zip file holds no Shapefile, nor any other format that Eaves reads. Convert a "
            "File Geodatabase or the like to GeoPackage first, with QGIS or ogr2ogr."
        )
    if len(found) == 1 and found[0].suffix.lower() != ".shp":
        chosen, layer, layers = found[0], "", {}
    else:
        found = [name for name in found if _may_hold(archive, files[name], request.wanted)]
        stems_differ = len({name.stem for name in found}) == len(found)
        layers = {name.stem if stems_differ else str(name): name for name in found}
        chosen = layers[layer := choose_layer(list(layers), request)]

    stem = str(chosen.with_suffix("")).lower()
    by_name = {str(name).lower(): info for name, info in files.items()}
    endings = (chosen.suffix.lower()[1:], *shapefile.SIDECARS)
    parts = {end: by_name[f"{stem}.{end}"] for end in endings if f"{stem}.{end}" in by_name}
    # zipfile stops at the size that a member declares.
    size = sum(info.file_size for info in parts.values())
    limits.check_limit(size, limits.MAX_UNPACKED_BYTES, "bytes when unpacked")
    for ending, info in parts.items():
        with archive.open(info) as packed, (folder / f"source.{ending}").open("wb") as file:
            shutil.copyfileobj(packed, file)
    return Member(folder / f"source.{endings[0]}", layer, list(layers))


def _may_hold(archive: ZipFile, info: ZipInfo, wanted: Wanted) -> bool:
    if not info.filename.lower().endswith(".shp"):
        return True
    with archive.open(info) as file:
        return shapefile.holds(file.read(shapefile.HEADER_BYTES), wanted)


def pack(files: Collection[Path], path: Path) -> None:
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        for file in files:
            archive.write(file, file.name)


@contextmanager
def as_one_file(path: Path) -> Iterator[Path]:
    """Yield a zip of a loose Shapefile's parts, which can be stored. Any other file is as it is."""
    if path.suffix.lower() != ".shp" or not path.is_file():
        yield path
        return
    with TemporaryDirectory(prefix="eaves-") as folder:
        archive = Path(folder, f"{path.stem}.zip")
        pack([path, *shapefile.sidecars(path).values()], archive)
        yield archive
