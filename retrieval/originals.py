"""Giving a model back as it came."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import PureWindowsPath
from shutil import copyfileobj
from tempfile import TemporaryFile
from zipfile import ZipFile

from django.core.files import File

from core.uploads import by_name
from retrieval.meshes import files
from retrieval.meshes.read import SUFFIXES
from retrieval.models import Entry
from retrieval.side_files import REFERRING_SUFFIXES, SIDE_SUFFIXES, SideFiles
from retrieval.sources import uploads_of


def original(entry: Entry) -> File:
    """The model's own file or, if it has side files, a zip of them all."""
    loose = by_name(uploads_of(entry))
    name, upload = next(iter(loose.items()))
    if len(loose) > 1:
        return _bundle({name: files.on_disk(each.path) for name, each in loose.items()})
    if name.lower().endswith(".zip"):  # A job has opened it before.
        return _unzip(replace(files.on_disk(upload.path), name=name), entry.file)
    return File(upload.path.open("rb"), name)


def _unzip(archive: files.File, model: str) -> File:
    with files.unzipped(archive) as members:
        packed = {member.name: member for member in members}
        own = next(member for member in members if f"{model}/".startswith(f"{member.name}/"))
        if own.suffix == ".zip":
            return _unzip(own, model.removeprefix(f"{own.name}/"))
        sides = SideFiles(packed, lambda path: packed[path].open()).of(own.name)
        suffixes = [member.suffix for member in members]
        may_need_more = own.suffix in REFERRING_SUFFIXES and {*SIDE_SUFFIXES} & {*suffixes}
        if (sides or may_need_more) and sum(suffix in SUFFIXES for suffix in suffixes) == 1:
            return _bundle({archive.name: archive})
        return _bundle({path: packed[path] for path in (own.name, *sides)})


def _bundle(parts: Mapping[str, files.File]) -> File:
    """One file as it is, or several as a zip that is named after the first."""
    first = next(iter(parts))
    download = File(TemporaryFile(), PureWindowsPath(first).name)  # noqa: SIM115 (it is streamed)
    if len(parts) == 1:
        with parts[first].open() as old:
            copyfileobj(old, download)
    else:
        download.name = f"{PureWindowsPath(first).stem}.zip"
        with ZipFile(download, "w") as archive:
            for path, part in parts.items():
                with part.open() as old, archive.open(path, "w", force_zip64=True) as new:
                    copyfileobj(old, new)
    download.size = download.tell()
    return download
