"""The one reader of vector files, whatever the format and whichever the interface."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import numpy as np

from buildings.footprints import Flaw, Footprints, ReadOptions
from buildings.formats import limits, osm
from buildings.formats.columns import flattened, rows_of
from buildings.formats.handover import is_handover
from buildings.formats.layer import (
    BUILDINGS,
    AbsentError,
    DamagedError,
    EmptyError,
    RawLayer,
    Request,
    Wanted,
)
from buildings.formats.placement import place
from buildings.formats.repair import parsed, repaired
from buildings.results import unmarked_edits, without_results
from core.errors import EavesError

# Each format's name and module. Only the one that is needed is imported.
READERS = {
    ".gpkg": ("GeoPackage", "geopackage"),
    ".shp": ("Shapefile", "shapefile"),
    **dict.fromkeys((".geojson", ".json", ".geojsonl"), ("GeoJSON", "geojson")),
    ".fgb": ("FlatGeobuf", "flatgeobuf"),
    **dict.fromkeys((".parquet", ".geoparquet"), ("GeoParquet", "geoparquet")),
    **dict.fromkeys((".csv", ".tsv"), ("CSV", "wkt_csv")),
}
# A Shapefile is several files, so it is picked as one zip file.
SUFFIXES = (*(suffix for suffix in READERS if suffix != ".shp"), ".zip", *osm.SUFFIXES)


def read_footprints(path: Path, options: ReadOptions = ReadOptions()) -> Footprints:  # noqa: B008
    """Read a file's buildings. Raises a `ChoiceError` if only the user can say how."""
    return read_features(path, options, BUILDINGS)


def read_features(path: Path, options: ReadOptions, wanted: Wanted) -> Footprints:
    """Read the wanted points, lines or polygons. Features of another kind are listed as flaws."""
    with _refusing(path):
        features = _read(path, Request(**vars(options), wanted=wanted))
    if features.format == osm.FORMAT and wanted != BUILDINGS:
        raise EavesError(f"{path.name} is an OpenStreetMap extract, not a file of {wanted.noun}.")
    if not len(features):
        raise _nothing_wanted(features.flaws, wanted)
    return features


def read_context(path: Path) -> Footprints:
    """Read an OpenStreetMap extract for what surrounds the buildings of another file."""
    with _refusing(path):
        if not osm.is_extract(path):
            raise EavesError(f"{path.name} is not an OpenStreetMap extract.")
        return _read(path, Request())


@contextmanager
def _refusing(path: Path) -> Iterator[None]:
    """Check the file's size, and give whatever goes wrong a message with the file's name."""
    try:
        if path.is_dir():
            raise _unknown_format(path)
        if not (size := path.stat().st_size):
            raise DamagedError("it is empty")
        limits.check_limit(size, limits.MAX_FILE_BYTES, "bytes")
        yield
    except DamagedError as error:
        raise EavesError(
            f"{path.name} is damaged, or is not the kind of file that its name says: "
            f"{str(error).rstrip('. ')}. Export or download it again."
        ) from error
    except OSError as error:
        raise EavesError(f"Cannot read {path.name}: {error.strerror or error}.") from error


def _read(path: Path, request: Request) -> Footprints:
    if osm.is_extract(path):
        return osm.read_osm(path)
    if path.suffix.lower() == ".zip":
        return _read_zip(path, request)
    if path.suffix.lower() not in READERS:
        raise _unknown_format(path)
    format, module = READERS[path.suffix.lower()]
    read: Callable[[Path, Request], RawLayer] = import_module(f"{__package__}.{module}").read
    return _checked(read(path, request), format, request)


def _read_zip(path: Path, request: Request) -> Footprints:
    from buildings.formats.archives import unpacked

    with unpacked(path, [*READERS, ".pbf", ".osm"], request) as member:
        if not member.layers:
            return _read(member.path, request)
        footprints = _read(member.path, replace(request, layer=""))
        return replace(footprints, layer=member.layer, layers=member.layers)


def _checked(layer: RawLayer, format: str, request: Request) -> Footprints:
    limits.check_limit(layer.attributes.num_columns, limits.MAX_COLUMNS, "columns")
    table = flattened(layer.attributes)
    if is_handover(table.column_names):
        raise EavesError(
            "This file lists changes to a register, and is not a register itself. Apply it to the "
            "official register, and import that."
        )
    attributes, ids, exported = without_results(table, layer.ids)
    outlines = repaired(parsed(layer), request.wanted)
    rows = outlines.kept
    if not len(rows):
        raise _nothing_wanted(outlines.flaws(ids), request.wanted)

    crs, on_earth = place(outlines.geometry[rows], layer, request)
    outlines.geometry[rows[~on_earth]] = None
    outlines.reasons[rows[~on_earth]] = "its coordinates are not on Earth"
    rows = rows[on_earth]
    skipped = None
    if len(rows) < len(ids):
        skipped = rows_of(attributes, np.delete(np.arange(len(ids)), rows))
        attributes = rows_of(attributes, rows)
    return Footprints(
        geometry=outlines.geometry[rows],
        crs=crs,
        attributes=attributes,
        ids=ids[rows],
        format=format,
        attribution=layer.attribution.replace("\0", ""),
        layer=layer.layer,
        layers=layer.layers,
        flaws=outlines.flaws(ids) + (unmarked_edits(table, ids) if exported else []),
        encoding=layer.encoding,
        exported=exported and exported[rows],
        skipped=skipped,
    )


def _nothing_wanted(flaws: list[Flaw], wanted: Wanted) -> EavesError:
    example = f" Feature {flaws[0].id} was left out because {flaws[0].reason}." if flaws else ""
    return wanted.absent(
        f"The file holds no {wanted.noun}.{example}", AbsentError if flaws else EmptyError
    )


def _unknown_format(path: Path) -> EavesError:
    return EavesError(
        f"Eaves cannot read {path.name}. It reads GeoPackage, Shapefile, GeoJSON, FlatGeobuf, "
        "GeoParquet, CSV and OpenStreetMap files. Convert it to GeoPackage: in QGIS with Export > "
        "Save Features As, or with `ogr2ogr buildings.gpkg FILE`."
    )
