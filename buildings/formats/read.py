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
from core.archives import Allowance
from core.errors import ChoiceError, EavesError

# Each format's name and module. Only the one that is needed is imported.
READERS = {
    ".gpkg": ("GeoPackage", "geopackage"),
    ".shp": ("Shapefile", "shapefile"),
    **dict.fromkeys((".geojson", ".json", ".geojsonl"), ("GeoJSON", "geojson")),
    ".fgb": ("FlatGeobuf", "flatgeobuf"),
    **dict.fromkeys((".parquet", ".geoparquet"), ("GeoParquet", "geoparquet")),
    ".gdb": ("File Geodatabase", "geodatabase"),
    ".gml": ("GML", "gml"),
    ".kml": ("KML", "kml"),
    ".dxf": ("DXF", "dxf"),
    **dict.fromkeys((".csv", ".tsv"), ("CSV", "wkt_csv")),
    ".xml": ("GML", "gml"),
}
FOLDER_SUFFIX = ".gdb"
# Those that are several files come as one zip file.
SINGLE = tuple(suffix for suffix in READERS if suffix not in (".shp", FOLDER_SUFFIX))
GZIPPED = tuple(f"{suffix}.gz" for suffix in SINGLE)
SUFFIXES = (*SINGLE, *GZIPPED, *osm.SUFFIXES, ".kmz", ".zip")
# What each kind of archive may hold.
PACKED = {".zip": (*READERS, *GZIPPED, *osm.SUFFIXES, ".kmz"), ".kmz": (".kml",)}


def read_footprints(path: Path, options: ReadOptions = ReadOptions()) -> Footprints:  # noqa: B008
    """Read a file's buildings. Raises a `ChoiceError` if only the user can say how."""
    return read_features(path, options, BUILDINGS)


def read_features(path: Path, options: ReadOptions, wanted: Wanted) -> Footprints:
    """Read the wanted points, lines or polygons. Features of another kind are listed as flaws."""
    with _refusing(path) as allowance:
        features = _read(path, Request(**vars(options), wanted=wanted), allowance)
    if features.format == osm.FORMAT and wanted != BUILDINGS:
        raise EavesError(f"{path.name} is an OpenStreetMap extract, not a file of {wanted.noun}.")
    if not len(features):
        raise _nothing_wanted(features.flaws, wanted)
    return features


def read_context(path: Path) -> Footprints:
    """Read an OpenStreetMap extract for what surrounds the buildings of another file."""
    with _refusing(path) as allowance:
        if not osm.is_extract(path):
            raise EavesError(f"{path.name} is not an OpenStreetMap extract.")
        return _read(path, Request(), allowance)


def stem_of(file_name: str) -> str:
    """A file's name without the format and the packing: `town.gml.gz` gives `town`."""
    stem = Path(Path(file_name).stem)
    return stem.stem if stem.suffix.lower() in (*READERS, ".osm") else stem.name


@contextmanager
def _refusing(path: Path) -> Iterator[Allowance]:
    """Check the file's size, and give whatever goes wrong a message with the file's name."""
    try:
        if path.is_dir() and path.suffix.lower() != FOLDER_SUFFIX:
            raise _unknown_format(path)
        size = path.stat().st_size
        limits.check_limit(size, limits.MAX_FILE_BYTES, "bytes")
        yield Allowance.of(size, limits.MAX_UNPACKED_BYTES)
    except DamagedError as error:
        raise EavesError(
            f"{path.name} is damaged, or is not the kind of file that its name says: "
            f"{str(error).rstrip('. ')}. Export or download it again."
        ) from error
    except OSError as error:
        raise EavesError(f"Cannot read {path.name}: {error.strerror or error}.") from error


def _read(path: Path, request: Request, allowance: Allowance) -> Footprints:
    suffix = path.suffix.lower()
    if path.is_file() and not path.stat().st_size:
        raise DamagedError("it is empty")
    if osm.is_extract(path):
        return osm.read_osm(path, allowance)
    if suffix in PACKED:
        return _read_zip(path, request, allowance)
    if path.name.lower().endswith(GZIPPED):
        from buildings.formats.archives import gunzipped

        with gunzipped(path, f".{path.name.split('.')[-2]}", allowance) as plain:
            return _read(plain, request, allowance)
    if suffix not in READERS:
        raise _unknown_format(path)
    format, module = READERS[suffix]
    read: Callable[[Path, Request], RawLayer] = import_module(f"{__package__}.{module}").read
    return _checked(read(path, request), format, request)


def _read_zip(path: Path, request: Request, allowance: Allowance) -> Footprints:
    from buildings.formats.archives import WITHIN, unpacked

    with unpacked(path, PACKED[path.suffix.lower()], request, allowance) as member:
        if not member.names:
            return _read(member.path, request, allowance)

        def choices(own_layers: list[str]) -> list[str]:
            others = [name for name in member.names if name != member.name]
            return [*(f"{member.name}{WITHIN}{layer}" for layer in own_layers), *others]

        try:
            within = replace(request, layer=request.layer.partition(WITHIN)[2])
            found = _read(member.path, within, allowance)
        except ChoiceError as question:
            if question.option == "layer":
                question.choices = choices(question.choices)
            raise
    if len(found.layers) < 2:
        return replace(found, layer=member.name, layers=member.names)
    return replace(found, layer=choices([found.layer])[0], layers=choices(found.layers))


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
        flaws=layer.flaws + outlines.flaws(ids) + (unmarked_edits(table, ids) if exported else []),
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
    if path.suffix.lower() == ".dwg":
        return EavesError(f"{path.name} is in DWG, a closed format. Save the drawing as DXF.")
    return EavesError(
        f"Eaves cannot read {path.name}. It reads GeoPackage, Shapefile, File Geodatabase, "
        "GeoJSON, GML, KML, DXF, FlatGeobuf, GeoParquet, CSV and OpenStreetMap files. Convert it "
        "to GeoPackage: in QGIS with Export > Save Features As, or with "
        "`ogr2ogr buildings.gpkg FILE`."
    )
