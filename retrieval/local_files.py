"""Telling 3D models from footprints and imagery among the files that a command is given."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from zipfile import ZipFile

from core.errors import EavesError
from retrieval.meshes.files import files_in
from retrieval.meshes.read import GLANCE_BYTES, ZIP_SUFFIXES, holds_models
from retrieval.side_files import REFERRING_SUFFIXES, SHEET_SUFFIXES, TEXTURES_AND_BUFFERS, SideFiles

WKT = re.compile(rb"(POLYGON|MULTISURFACE)[ ZM]*\(", re.IGNORECASE)
ORTHOPHOTOS = (".tif", ".tiff", ".jp2")
# What a shell's `*` picks up beside the models.
NOTES = ("", ".txt", ".md", ".pdf")


def pick_models(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The models, with their side files and sheets of details, and the rest."""
    within = {path: files_in(path) for path in paths if path.is_dir()}
    named = [path for path in paths if path not in within]
    if not (models := set(filter(holds_models, set(named).union(*within.values())))):
        return [], list(paths)
    folders = {folder: files for folder, files in within.items() if models.intersection(files)}
    files = set(named).union(*folders.values())
    near = files.union(*(folder.glob("*") for folder in {model.parent for model in models}))
    sides = SideFiles(map(str, sorted(near)), lambda path: Path(path).open("rb"))  # noqa: SIM115
    picked = {Path(side) for model in models for side in sides.of(str(model))}
    picked = {*models, *filter(Path.is_file, picked), *filter(_is_sheet, files)}
    if any(model.suffix.lower() in REFERRING_SUFFIXES for model in models):
        picked |= {path for path in named if path.suffix.lower() in TEXTURES_AND_BUFFERS}

    done = picked | {path for path in named if path.is_file() and path.suffix.lower() in NOTES}
    for folder, inside in folders.items():
        # A flight's folder is imagery too, though a mesh lies in some subfolder.
        has_imagery = any(path.suffix.lower() in ORTHOPHOTOS for path in set(inside) - picked)
        if not has_imagery or any(model.parent == folder for model in models):
            done.add(folder)
    return sorted(picked), [path for path in paths if path not in done]


@contextmanager
def with_trees_zipped(picked: Sequence[Path], given: Sequence[Path]) -> Iterator[list[Path]]:
    """The files to store. A folder with subfolders becomes a zip, since uploads have no paths."""
    loose, archives = set(picked), []
    with TemporaryDirectory(prefix="eaves-") as scratch:
        for number, folder in enumerate(filter(Path.is_dir, given)):
            inside = (path for path in loose if path.is_relative_to(folder))
            files = sorted(path for path in inside if path.suffix.lower() not in ZIP_SUFFIXES)
            if any(path.parent != folder for path in files):
                archives.append(Path(scratch, f"{folder.resolve().name} ({number + 1}).zip"))
                _pack(files, folder, archives[-1])
                loose -= set(files)
        yield [*sorted(loose), *archives]


def _pack(files: list[Path], folder: Path, path: Path) -> None:
    try:
        with ZipFile(path, "w", strict_timestamps=False) as archive:
            for file in files:
                archive.write(file, file.relative_to(folder))
    except (OSError, UnicodeError) as error:
        raise EavesError(f"Cannot copy {folder}: {error}.") from error


def _is_sheet(path: Path) -> bool:
    """A CSV file of footprints has outlines."""
    if path.suffix.lower() in SHEET_SUFFIXES:
        with suppress(OSError), path.open("rb") as file:
            return not WKT.search(file.read(GLANCE_BYTES))
    return False
