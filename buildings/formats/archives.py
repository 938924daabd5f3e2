"""Zip and gzip files. They are unpacked under names of our own, so no path in one is ever used."""

import gzip
import shutil
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, replace
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

from buildings.formats import geodatabase, shapefile
from buildings.formats.layer import DamagedError, Request, choose_layer
from core.archives import ZIP_ERRORS, Allowance, members
from core.errors import EavesError

# These often lie beside the data as notes, and count only if there is nothing else.
SIDE_SUFFIXES = (".csv", ".tsv", ".json", ".xml")
# Between the name of a file in an archive and that of one of its own layers.
WITHIN = " > "
CHUNK_BYTES = 1 << 20
GLANCE_BYTES = 8192

type _Files = dict[PurePosixPath, ZipInfo]


@dataclass(frozen=True)
class Member:
    path: Path
    name: str
    names: list[str]
    """Empty if the archive holds one file."""


@contextmanager
def _scratch() -> Iterator[Path]:
    with TemporaryDirectory(prefix="eaves-") as folder:
        yield Path(folder)


@contextmanager
def _as_damage() -> Iterator[None]:
    try:
        yield
    except (*ZIP_ERRORS, gzip.BadGzipFile) as error:
        raise DamagedError(str(error)[:200]) from error


@contextmanager
def gunzipped(path: Path, suffix: str, allowance: Allowance) -> Iterator[Path]:
    with _scratch() as folder:
        target = folder / f"source{suffix}"
        with _as_damage(), gzip.open(path) as packed, target.open("wb") as file:
            while chunk := packed.read(CHUNK_BYTES):
                allowance.spend(len(chunk))
                file.write(chunk)
        yield target


@contextmanager
def unpacked(
    path: Path, suffixes: Sequence[str], request: Request, allowance: Allowance
) -> Iterator[Member]:
    """Unpack the one data set that holds what is wanted, and yield where it is."""
    with _scratch() as folder:
        with _as_damage(), ZipFile(path) as archive:
            files = members(archive)
            chosen, name, names = _choose(archive, files, suffixes, request)
            suffix = _suffix(chosen, suffixes)
            parts = _parts(chosen, suffix, files)
            allowance.spend(sum(info.file_size for info in parts.values()))
            for part, info in parts.items():
                (folder / part).parent.mkdir(exist_ok=True)
                with archive.open(info) as packed, (folder / part).open("wb") as file:
                    shutil.copyfileobj(packed, file)
        yield Member(folder / f"source{suffix}", name, names)


def _suffix(path: PurePosixPath, suffixes: Sequence[str]) -> str:
    if path.name.lower() == geodatabase.CATALOGUE:
        return geodatabase.SUFFIX if geodatabase.SUFFIX in suffixes else ""
    return next((each for each in suffixes if path.name.lower().endswith(each)), "")


def _choose(
    archive: ZipFile, files: _Files, suffixes: Sequence[str], request: Request
) -> tuple[PurePosixPath, str, list[str]]:
    found = {path: suffix for path in files if (suffix := _suffix(path, suffixes))}
    found = {path: suffix for path, suffix in found.items() if suffix not in SIDE_SUFFIXES} or {
        path: suffix
        for path, suffix in found.items()
        if suffix != ".xml" or _is_gml(_opening(archive, files[path]))
    }
    if not found:
        raise EavesError("The zip file holds no Shapefile, nor any other format that Eaves reads.")
    if len(found) == 1 and ".shp" not in found.values():
        return next(iter(found)), "", []
    # Of one data set in several formats, the first in `suffixes` is the fullest.
    sets: dict[PurePosixPath, PurePosixPath] = {}
    for path in sorted(found, key=lambda path: suffixes.index(found[path])):
        if found[path] != ".shp" or shapefile.holds(_opening(archive, files[path]), request.wanted):
            whole = path.parent if found[path] == geodatabase.SUFFIX else path
            sets.setdefault(whole.parent / whole.stem, path)
    stems_differ = len({each.name for each in sets}) == len(sets)
    paths = {each.name if stems_differ else str(each): path for each, path in sets.items()}
    name = choose_layer(list(paths), replace(request, layer=request.layer.partition(WITHIN)[0]))
    return paths[name], name, list(paths)


def _opening(archive: ZipFile, info: ZipInfo) -> bytes:
    with archive.open(info) as file:
        return file.read(GLANCE_BYTES)


def _is_gml(opening: bytes) -> bool:
    """The metadata that comes with a download mentions GML too."""
    return b"opengis.net/gml" in opening and b"MD_Metadata" not in opening


def _parts(chosen: PurePosixPath, suffix: str, files: _Files) -> dict[str, ZipInfo]:
    """The members that make up a data set, by the names to unpack them under."""
    if suffix == geodatabase.SUFFIX:
        return {
            f"source{suffix}/{path.name.lower()}": info
            for path, info in files.items()
            if path.parent == chosen.parent and geodatabase.PART.fullmatch(path.name)
        }
    by_name = {str(path).lower(): info for path, info in files.items()}
    stem = str(chosen.with_suffix("")).lower()
    endings = [end for end in shapefile.SIDECARS if suffix == ".shp" and f"{stem}.{end}" in by_name]
    sidecars = {f"source.{end}": by_name[f"{stem}.{end}"] for end in endings}
    return {f"source{suffix}": files[chosen], **sidecars}


def pack(files: Collection[Path], path: Path) -> None:
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1, strict_timestamps=False) as archive:
        for file in files:
            archive.write(file, file.name)


@contextmanager
def as_one_file(path: Path) -> Iterator[Path]:
    """Yield a zip, which can be stored, of a loose Shapefile or File Geodatabase. Else the file."""
    if path.suffix.lower() == ".shp" and path.is_file():
        parts = [path, *shapefile.sidecars(path).values()]
    elif path.suffix.lower() == geodatabase.SUFFIX and path.is_dir():
        parts = geodatabase.parts_of(path)
    else:
        yield path
        return
    with _scratch() as folder:
        pack(parts, folder / f"{path.stem}.zip")
        yield folder / f"{path.stem}.zip"
