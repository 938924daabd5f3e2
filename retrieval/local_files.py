"""Telling 3D models from footprints and imagery among the files that a command is given."""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from retrieval.meshes.read import GLANCE_BYTES, holds_models
from retrieval.side_files import REFERRING_SUFFIXES, SHEET_SUFFIXES, SIDE_SUFFIXES, side_files

WKT = re.compile(rb"(POLYGON|MULTISURFACE)[ ZM]*\(", re.IGNORECASE)
# What a shell's `*` picks up beside the models.
NOTES = ("", ".txt", ".md", ".pdf")


def pick_models(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The models, with their side files and sheets of details, and the rest."""
    folders = [path for path in paths if any(map(holds_models, path.glob("*")))]
    named = [path for path in paths if path not in folders]
    files = [*named, *(file for folder in folders for file in sorted(folder.glob("*")))]
    if not (models := list(filter(holds_models, files))):
        return [], named
    picked = dict.fromkeys([*models, *filter(_is_sheet, files)])
    if referring := [path for path in models if path.suffix.lower() in REFERRING_SUFFIXES]:
        # A GeoTIFF that is named beside a model is imagery, and no texture.
        picked |= {
            path: None for path in files if path.suffix.lower() in {*SIDE_SUFFIXES} - {".tif"}
        }
        picked |= {side: None for model in referring for side in _beside(model)}
    notes = {path for path in named if path.is_file() and path.suffix.lower() in NOTES}
    return list(picked), [path for path in named if path not in picked and path not in notes]


def _beside(model: Path) -> list[Path]:
    """Its buffers and materials, and the textures that have its name."""
    sides = map(model.with_name, side_files(model.name, [p.name for p in model.parent.iterdir()]))
    return [p for p in sides if p.stem == model.stem or p.suffix.lower() in (".bin", ".mtl")]


def _is_sheet(path: Path) -> bool:
    """A CSV file of footprints has outlines."""
    if path.suffix.lower() in SHEET_SUFFIXES:
        with suppress(OSError), path.open("rb") as file:
            return not WKT.search(file.read(GLANCE_BYTES))
    return False
