"""The only door to GDAL's vector drivers.

Some drivers follow references to other files or addresses, or write beside what they read. So GDAL
reads with one driver at a time, under names of our own making, in a folder of its own.
"""

import re
import warnings
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

import numpy as np
import orjson
import pyarrow as pa
import pyogrio
import shapely
from pyarrow import types
from pyogrio.errors import DataLayerError, DataSourceError

from buildings.formats import drivers, limits
from buildings.formats.columns import (
    Column,
    as_text,
    decimal_as_number,
    exactly_as,
    map_columns,
    renamed,
    table_of,
)
from buildings.formats.layer import DamagedError, Output, RawLayer
from buildings.formats.names import distinct_names, free_name
from core.arrays import Geometries
from core.errors import EavesError

DRIVERS = {
    ".gpkg": "GPKG",
    ".fgb": "FlatGeobuf",
    ".shp": "ESRI Shapefile",
    ".dxf": "DXF",
    ".gdb": "OpenFileGDB",
}
SIGNATURES = {
    ".gpkg": rb"SQLite format 3\x00",
    ".fgb": rb"fgb\x03fgb....\x00",
    ".shp": rb"\x00\x00\x27\x0a",
}
# The keys of what we keep in a layer's metadata.
ATTRIBUTION, ORIGINAL_NAMES = "ATTRIBUTION", "EAVES_ORIGINAL_NAMES"
ADDED_KEY, DATE_COLUMNS = "EAVES_ADDED_KEY", "EAVES_DATE_COLUMNS"
LAYER_NAME = "buildings"
WKB_COLLECTION = 7
GML_HEAD = b'<FeatureCollection xmlns:gml="http://www.opengis.net/gml">'
GML_FEATURE = b"<featureMember><f><row>%d</row><g>%b</g></f></featureMember>\n"
# With this beside it, GDAL looks for no schema, and reads the file only once.
GML_SCHEMA = """<GMLFeatureClassList><GMLFeatureClass><Name>f</Name><ElementPath>f</ElementPath>
<PropertyDefn><Name>row</Name><ElementPath>row</ElementPath><Type>Integer</Type></PropertyDefn>
</GMLFeatureClass></GMLFeatureClassList>"""
# pyogrio raises IndexError for a file with no layer, ValueError for bad text or dates, and
# UnboundLocalError for a CRS that is not in UTF-8.
READ_ERRORS = (
    DataSourceError,
    DataLayerError,
    pa.ArrowException,
    OSError,
    IndexError,
    ValueError,
    UnboundLocalError,
)


@contextmanager
def opened(suffix: str, path: Path, **sidecars: Path) -> Iterator[Path]:
    """Yield a name under which GDAL may read this file, with no neighbours but its sidecars."""
    with path.open("rb") as file:
        if not re.match(SIGNATURES.get(suffix, b""), file.read(16), re.DOTALL):
            raise DamagedError(f"it does not begin as a {suffix} file does")
    files = {f"source.{ending}": file for ending, file in {suffix[1:]: path, **sidecars}.items()}
    with linked(suffix, files) as source:
        yield source


@contextmanager
def linked(suffix: str, files: dict[str, Path]) -> Iterator[Path]:
    """Show GDAL these files under these names, and yield the one that is called `source`."""
    with _reading(DRIVERS[suffix]) as folder:
        for name, file in files.items():
            (folder / name).parent.mkdir(exist_ok=True)
            (folder / name).symlink_to(file.resolve())
        yield folder / f"source{suffix}"


@contextmanager
def _reading(driver: str) -> Iterator[Path]:
    with _scratch() as folder, drivers.only(driver):
        try:
            yield folder
        except READ_ERRORS as error:
            found = str(error).replace(f"{folder}/", "").partition("; It might help")[0]
            raise DamagedError(found[:200]) from error


@contextmanager
def _scratch() -> Iterator[Path]:
    with TemporaryDirectory(prefix="eaves-") as folder, warnings.catch_warnings(action="ignore"):
        yield Path(folder)


def read_layer(
    source: Path, layer: str | None = None, count: int | None = None, **options: Any
) -> RawLayer:
    """Read a layer of an `opened` file. A primary key becomes its first column.

    GDAL stops at damage without a word, so the features must reach `count`, or the stated number.
    """
    info = pyogrio.read_info(source, layer=layer, **options)
    limits.check_limit(info["features"], limits.MAX_FEATURES, "features")
    _, table = pyogrio.read_arrow(
        source,
        layer=layer,
        return_fids=True,
        datetime_as_string=True,
        max_features=limits.MAX_FEATURES + 1,
        **options,
    )
    limits.check_limit(len(table), limits.MAX_FEATURES, "features")
    if len(table) < (count := info["features"] if count is None else count):
        raise DamagedError(f"only {len(table):,} of its {count:,} features can be read")

    fids, *columns, geometry = table.columns
    notes = info["layer_metadata"] or {}
    stored = table.column_names[1:-1]
    originals, dates = _note(notes, ORIGINAL_NAMES, dict), _note(notes, DATE_COLUMNS, list)
    names = [str(originals.get(name, name)) for name in stored]
    columns = [
        _times(column, name in dates) if kind == "OFTDateTime" else _codes(column)
        for name, column, kind in zip(stored, columns, info["ogr_types"], strict=True)
    ]
    if info["fid_column"] and info["fid_column"] != notes.get(ADDED_KEY):
        names, columns = [info["fid_column"], *names], [fids, *columns]
    return RawLayer(
        outlines=_straightened(geometry.to_numpy()),
        attributes=table_of(names, columns, len(table)),
        ids=as_text(fids).to_numpy(),
        crs=info["crs"],
        attribution=notes.get(ATTRIBUTION, ""),
    )


def _codes(column: Column) -> Column:
    """GDAL gives a field with a domain as a dictionary, which lacks any code that breaks it."""
    if not types.is_dictionary(column.type):
        return column
    return pa.chunked_array([part.indices for part in column.chunks], column.type.index_type)


def _note[T](notes: dict[str, str], key: str, kind: type[T]) -> T:
    note = orjson.loads(notes.get(key, "null"))
    return note if isinstance(note, kind) else kind()


def _straightened(wkb: Geometries) -> Geometries:
    """Arrow's path, which is the quick one, leaves arcs as they are."""
    if len(curved := np.flatnonzero([_is_curved(each) for each in wkb])):
        wkb[curved] = linearised(each.hex() for each in wkb[curved])
    return wkb


def _is_curved(wkb: bytes | None) -> bool:
    """Whether this may hold arcs: a curve type, or a collection."""
    if not wkb:
        return False
    code = int.from_bytes(wkb[1:5], "little" if wkb[0] else "big")
    return code % 1000 >= WKB_COLLECTION


def _times(text: Column, dates_only: bool) -> Column:
    """Parse times ourselves, since GDAL would call a local time UTC."""
    for kind in (pa.timestamp("ms"), pa.timestamp("ms", "UTC")):
        with suppress(pa.ArrowInvalid):
            return text.cast(kind).cast(pa.date32() if dates_only else kind)
    return text


def linearised(curves: Iterable[str]) -> Geometries:
    """Turn WKT or hexadecimal WKB with arcs into WKB without. What cannot be read becomes None."""
    with _reading("CSV") as folder:
        rows = (re.sub(r"[^\w(),.+ -]", " ", text, flags=re.ASCII) for text in curves)
        (folder / "curves.csv").write_text("g,n\n" + "".join(f'"{row}",0\n' for row in rows))
        options: dict[str, Any] = {"GEOM_POSSIBLE_NAMES": "g", "MAX_LINE_SIZE": "-1"}
        return pyogrio.raw.read(folder / "curves.csv", columns=[], **options)[2]


def from_gml(geometries: Geometries, axes: int, otherwise: bytes) -> Geometries:
    """Turn GML geometries that name no CRS and no link into WKB, or else into `otherwise`."""
    given = geometries.astype(bool)
    with _reading("GML") as folder:
        (folder / "source.gfs").write_text(GML_SCHEMA)
        with (folder / "source.gml").open("wb") as file:
            file.write(GML_HEAD)
            for row in np.flatnonzero(given):
                gml = geometries[row]
                if axes != 2 and b"imension=" not in gml:
                    gml = gml.replace(b"<posList", b'<posList srsDimension="3"')
                file.write(GML_FEATURE % (row, gml))
            file.write(b"</FeatureCollection>")
        _, table = pyogrio.read_arrow(folder / "source.gml", SKIP_CORRUPTED_FEATURES="YES")
    rows, read = table["row"].to_numpy(), _straightened(table.columns[-1].to_numpy())
    wkb = np.full(len(geometries), None, dtype=object)
    wkb[rows] = read
    wkb[given & ~wkb.astype(bool)] = otherwise
    return wkb


def storable(column: Column) -> Column:
    """Change the types that GDAL would round, or that no format of its own has."""
    kind = column.type
    if kind == pa.uint64():
        return exactly_as(column, [pa.int64()])
    if types.is_decimal(kind):
        return decimal_as_number(column)
    if types.is_timestamp(kind):
        return exactly_as(column, [pa.timestamp("ms", kind.tz and "UTC")])
    return as_text(column) if types.is_time(kind) else column


def stored_names(names: Sequence[str], max_bytes: int | None = None) -> list[str]:
    # GDAL would take a column of exactly this name for the feature ids, and not store it.
    names = [name.lower() if name == "OGC_FID" else name for name in names]
    return distinct_names(names, max_bytes)


def with_notes(output: Output) -> tuple[pa.Table, dict[str, str]]:
    """The table as GDAL can store it, and the metadata that lets us undo any renaming."""
    names = output.table.column_names
    stored = stored_names(names)
    originals = {new: old for new, old in zip(stored, names, strict=True) if new != old}
    notes = {
        ATTRIBUTION: output.attribution,
        ORIGINAL_NAMES: orjson.dumps(originals).decode() if originals else "",
    }
    table = map_columns(renamed(output.table, stored), storable)
    return table, {key: value for key, value in notes.items() if value}


def write_features(path: Path, table: pa.Table, output: Output, **options: Any) -> None:
    kinds = output.geometry_types or ["MultiPolygon"]
    column = free_name("geom", table.column_names)
    wkb = pa.array(shapely.to_wkb(output.geometry, flavor="iso"), pa.binary())
    defaults = {
        "layer": LAYER_NAME,
        "geometry_name": column,
        "geometry_type": kinds[0] if len(kinds) == 1 else "Unknown",
        "crs": output.crs_text,
    }
    write_table(path, table.append_column(column, wkb), **defaults | options)


def write_table(path: Path, table: pa.Table, **options: Any) -> None:
    """Write to a file whose name is ours, in a folder whose name may be anything."""
    with _scratch() as folder:
        (folder / "target").symlink_to(path.parent.resolve())
        try:
            pyogrio.write_arrow(table, folder / "target" / path.name, **options)
        except (DataSourceError, DataLayerError) as error:
            raise EavesError(f"The layer cannot be written as {path.suffix}: {error}") from error
