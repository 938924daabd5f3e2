"""Telling imagery from footprints among the files that a command is given."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from pathlib import Path
from zipfile import ZipFile

from core.archives import ZIP_ERRORS
from imagery.rasters.files import (
    CLOSED_FORMATS,
    IMAGE_SUFFIXES,
    SIDECAR_SUFFIXES,
    WORLD_SUFFIXES,
    ImageFile,
)

IMAGES = (*IMAGE_SUFFIXES, *CLOSED_FORMATS)
# These decide that a zip is footprints, whatever pictures come with them.
LAYERS = (".shp", ".gpkg", ".geojson", ".fgb", ".parquet", ".gdbtable")
# These do only if its pictures are previews or icons: a flight's index of sheets may be one too.
DRAWINGS = (".gml", ".kml", ".kmz", ".dxf")
PICTURES = (".png", ".jpg", ".jpeg")
# What a shell's `*` picks up beside the sheets.
NOTES = ("", ".txt", ".md", ".pdf")
# And beside GML, which is read without them.
SCHEMAS = (".xsd", ".gfs")


def sort_out(paths: Sequence[Path]) -> tuple[list[Path], list[Path]]:
    """The imagery with its sidecars, and the rest."""
    imagery = [path for path in paths if _is_imagery(path)]
    notes = [path for path in paths if imagery and path.suffix.lower() in NOTES]
    notes += [path for path in paths if len(paths) > 1 and path.suffix.lower() in SCHEMAS]
    rest = set(paths) - {*imagery, *with_sidecars(imagery), *notes}
    return imagery, [path for path in paths if path in rest]


def with_sidecars(paths: Sequence[Path]) -> list[Path]:
    """Each file once, with the world files and the like that lie beside the images."""

    @cache
    def listing(folder: Path) -> dict[str, Path]:
        return {path.name.lower(): path for path in folder.glob("*")}

    images = [ImageFile(path, listing(path.parent)) for path in paths]
    suffixes = (*SIDECAR_SUFFIXES, ".aux.xml", ".msk.ovr")
    beside = (image.sidecar(suffix) for image in images for suffix in suffixes)
    return list(dict.fromkeys([*paths, *filter(None, beside)]))


def _is_imagery(path: Path) -> bool:
    if path.suffix.lower() == ".zip":
        with suppress(OSError, *ZIP_ERRORS), ZipFile(path) as archive:
            suffixes = {Path(name).suffix.lower() for name in archive.namelist()}
            if suffixes.intersection(DRAWINGS) and suffixes.isdisjoint(WORLD_SUFFIXES):
                suffixes.difference_update(PICTURES)
            return not suffixes.isdisjoint(IMAGES) and suffixes.isdisjoint(LAYERS)
    # A File Geodatabase is a folder too.
    return path.suffix.lower() in IMAGES or (path.is_dir() and path.suffix.lower() != ".gdb")
