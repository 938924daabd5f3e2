"""Telling 3D models from footprints and imagery among the files that a command is given."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from retrieval.meshes.read import GLANCE_BYTES, holds_models
from retrieval.side_files import REFERRING_SUFFIXES, SHEET_SUFFIXES, SIDE_SUFFIXES

WKT = re.compile(rb"(POLYGON|MULTISURFACE)[ ZM]*\(", re.IGNORECASE)
TEXTURES = {*SIDE_SUFFIXES} - {".tif"}  # A TIFF that is named beside a model is imagery.
# What a shell's `*` picks up beside the models.
NOTES = ("", ".txt", ".md", ".pdf")


def pick_models(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The models, with their side files and sheets of details, and the rest."""
    folders = [path for path in paths if any(map(holds_models, path.glob("*")))]
    named = [path for path in paths if path not in folders]
    files = [*named, *(file for folder in folders for file in sorted(folder.glob("*")))]
    if not (models := list(filter(holds_models, files))):
        return [], named
    picked = {*models, *filter(_is_sheet, files)}
    if referring := [path for path in models if path.suffix.lower() in REFERRING_SUFFIXES]:
        picked |= {path for path in files if path.suffix.lower() in TEXTURES} | _beside(referring)
    notes = {path for path in named if path.is_file() and path.suffix.lower() in NOTES}
    return sorted(picked), [path for path in named if path not in picked and path not in notes]


def _beside(models: list[Path]) -> set[Path]:
    """The buffers and materials in their folders, and the textures that have their names."""
    stems = {model.with_suffix("") for model in models}
    near = (path for folder in {model.parent for model in models} for path in folder.iterdir())
    return {
        path
        for path in near
        if (suffix := path.suffix.lower()) in (".bin", ".mtl")
        or (suffix in TEXTURES and path.with_suffix("") in stems)
    }


def _is_sheet(path: Path) -> bool:
    """A CSV file of footprints has outlines."""
    if path.suffix.lower() in SHEET_SUFFIXES:
        with suppress(OSError), path.open("rb") as file:
            return not WKT.search(file.read(GLANCE_BYTES))
    return False
