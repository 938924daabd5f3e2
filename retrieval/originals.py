"""Giving a model back as it came."""

from collections.abc import Mapping
from pathlib import PureWindowsPath
from shutil import copyfileobj
from tempfile import TemporaryFile
from zipfile import ZipFile

from django.core.files import File

from core.uploads import by_name
from retrieval.meshes import files
from retrieval.meshes.read import SUFFIXES
from retrieval.models import Entry
from retrieval.side_files import SideFiles
from retrieval.sources import uploads_of


def original(entry: Entry) -> File:
    """The model's own file or, if it has side files, a zip of them all."""
    loose = by_name(uploads_of(entry))
    name, upload = next(iter(loose.items()))
    if len(loose) > 1:
        return _bundle({name: files.on_disk(each.gdal_path()) for name, each in loose.items()})
    if name.lower().endswith(".zip"):  # A job has opened it before.
        with files.unzipped(files.on_disk(upload.gdal_path())) as members:
            packed = {member.name: member for member in members}
            # That may be a zip within the zip.
            own = next(path for path in packed if f"{entry.file}/".startswith(f"{path}/"))
            sides = SideFiles(packed).of(own)
            is_one_model = sum(member.suffix in SUFFIXES for member in members) == 1
            if not (sides and is_one_model):
                return _bundle({path: packed[path] for path in (own, *sides)})
    return File(upload.gdal_path().open("rb"), name)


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
