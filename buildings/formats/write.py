"""The one writer of layers, whatever the format and whichever the interface."""

from contextlib import suppress
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path

import numpy as np
import pyarrow as pa
import shapely
from pyproj import CRS
from pyproj.exceptions import ProjError

from buildings.formats.columns import table_of
from buildings.formats.layer import Output
from buildings.formats.placement import kilometres_outside
from core.arrays import Geometries
from core.crs import WGS84, crs_label, reproject, transformer
from core.errors import EavesError
from core.outputs import staged


@dataclass(frozen=True)
class Format:
    label: str
    suffix: str
    """The suffix of a download."""
    module: str
    """What writes it. Only the one that is needed is imported."""


FORMATS = {
    "gpkg": Format("GeoPackage", ".gpkg", "geopackage"),
    "shp": Format("Shapefile", ".shp.zip", "shapefile"),
    "geojson": Format("GeoJSON", ".geojson", "geojson"),
    "fgb": Format("FlatGeobuf", ".fgb", "flatgeobuf"),
    "parquet": Format("GeoParquet", ".parquet", "geoparquet"),
    "csv": Format("CSV", ".csv", "wkt_csv"),
}
# A country may keep to one UTM zone for this far past its edge.
MAX_OUTSIDE_KM = 1000
OTHER_EXTENSIONS = {"zip": "shp", "json": "geojson", "geoparquet": "parquet"}
# Logs and indexes that other programs leave beside a file, and that would corrupt its successor.
STALE_SUFFIXES = {".gpkg": (".gpkg-wal", ".gpkg-shm"), ".shp": (".qix", ".sbn", ".sbx", ".qpj")}


def format_of(path: Path) -> Format:
    """The format that a file's extension asks for. Refuses a file that must not be replaced."""
    extension = path.suffix.lower()[1:]
    if (key := OTHER_EXTENSIONS.get(extension, extension)) not in FORMATS:
        choices = ", ".join(f".{each}" for each in FORMATS)
        raise EavesError(
            f"Eaves cannot write {path.name}. End its name in {choices} or .zip (a Shapefile)."
        )
    if key == "gpkg":
        _refuse_to_lose_layers(path)
    return FORMATS[key]


def _refuse_to_lose_layers(path: Path) -> None:
    from buildings.formats.geopackage import layers_in

    if len(layers := layers_in(path)) > 1:
        raise EavesError(
            f"{path.name} holds several layers ({', '.join(layers)}), which writing it would "
            "delete. Give the output another name."
        )


def write_layer(
    path: Path,
    table: pa.Table,
    geometry: Geometries,
    crs: CRS,
    *,
    to_crs: CRS | None = None,
    attribution: str = "",
) -> None:
    """Write a table of flat columns and its outlines. A failure leaves an older file as it was."""
    format = format_of(path)
    if to_crs is not None:
        geometry, crs = _moved(geometry, crs, to_crs), to_crs
    table = table_of(table.column_names, table.columns, len(geometry))
    with staged(path.parent) as scratch:
        draft = scratch / f"draft{format.suffix.removesuffix('.zip')}"
        writer = import_module(f"{__package__}.{format.module}")
        writer.write(draft, Output(table, geometry, crs, attribution))
        if format == FORMATS["shp"]:
            _name_parts(scratch, path)
        else:
            draft.rename(scratch / path.name)
        for suffix in STALE_SUFFIXES.get(path.suffix.lower(), ()):
            path.with_suffix(suffix).unlink(missing_ok=True)


def _moved(geometry: Geometries, source: CRS, target: CRS) -> Geometries:
    with suppress(ProjError):
        moved = reproject(geometry, source, target)
        if np.isfinite(shapely.bounds(moved)).all() and not _is_far(geometry, source, target):
            return moved
    raise EavesError(f"The buildings lie outside {crs_label(target)}. Choose another system.")


def _is_far(geometry: Geometries, source: CRS, target: CRS) -> bool:
    """Far from its own area, a projection still gives numbers, but distorts every length."""
    if not len(geometry) or source.equals(target, ignore_axis_order=True):
        return False
    middle = np.quantile(shapely.bounds(geometry)[:, :2], 0.5, axis=0, method="nearest")
    point = np.array(transformer(source, WGS84).transform(*middle))
    return kilometres_outside(point, target) > MAX_OUTSIDE_KM


def _name_parts(scratch: Path, path: Path) -> None:
    """Name a Shapefile's parts after `path`, and zip them if it is a zip file."""
    from buildings.formats.archives import pack

    zipped = path.suffix.lower() == ".zip"
    stem = path.stem.removesuffix(".shp") if zipped else path.stem
    parts = [
        part.rename(scratch / (stem + part.name.removeprefix("draft")))
        for part in sorted(scratch.iterdir())
    ]
    if zipped:
        pack(parts, scratch / path.name)
        for part in parts:
            part.unlink()
    else:
        (scratch / f"{stem}.shp").rename(scratch / path.name)
