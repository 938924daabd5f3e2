"""GeoPackage."""

import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from pathlib import Path

import pyarrow as pa
import pyarrow.compute as pc

from buildings.formats import gdal, limits
from buildings.formats.layer import DamagedError, Output, RawLayer, Request, choose_layer
from buildings.formats.names import free_name
from buildings.formats.styles import layer_styles

LAYERS = """
    SELECT table_name, upper(geometry_type_name) FROM gpkg_geometry_columns
    ORDER BY table_name LIMIT 10000
"""
# The types of layer that hold points, lines and polygons, and those that may hold any.
TYPES = (
    ("POINT", "MULTIPOINT"),
    ("LINESTRING", "MULTILINESTRING", "CIRCULARSTRING", "COMPOUNDCURVE", "CURVE", "MULTICURVE"),
    ("POLYGON", "MULTIPOLYGON", "CURVEPOLYGON", "SURFACE", "MULTISURFACE"),
)
MIXED_TYPES = ("GEOMETRY", "GEOMETRYCOLLECTION")
VIRTUAL_TABLES = "SELECT name FROM pragma_table_list WHERE type = 'virtual'"
KEY = "fid"


def read(path: Path, request: Request) -> RawLayer:
    types = set(MIXED_TYPES).union(*(TYPES[each] for each in request.wanted.dimensions))
    with gdal.opened(".gpkg", path) as source:
        with _inspected(path) as database:
            layers = [str(name) for name, kind in database.execute(LAYERS) if kind in types]
            layer = choose_layer(layers, request)
            count = _count_rows(database, layer)
        limits.check_limit(count, limits.MAX_FEATURES, "features")
        return replace(gdal.read_layer(source, layer, count=count), layer=layer, layers=layers)


def _count_rows(database: sqlite3.Connection, layer: str) -> int:
    """Count just past the limit at most: a layer may be a view that never ends."""
    quoted = layer.replace('"', '""')
    query = f'SELECT count(*) FROM (SELECT 1 FROM "{quoted}" LIMIT ?)'
    return database.execute(query, [limits.MAX_FEATURES + 1]).fetchone()[0]


def layers_in(path: Path) -> list[str]:
    """Every layer but the styles. A file that is missing, or is no GeoPackage, has none."""
    query = "SELECT table_name FROM gpkg_contents WHERE table_name != 'layer_styles'"
    if path.is_file():
        with suppress(sqlite3.Error), _read_only(path) as database:
            return [name for (name,) in database.execute(query)]
    return []


def _read_only(path: Path) -> closing[sqlite3.Connection]:
    # Changes that QGIS has saved may still be in the write-ahead log.
    mode = "mode=ro" if Path(f"{path.resolve()}-wal").exists() else "immutable=1"
    return closing(sqlite3.connect(f"{path.resolve().as_uri()}?{mode}", uri=True))


@contextmanager
def _inspected(path: Path) -> Iterator[sqlite3.Connection]:
    """Open the file with Python's plain SQLite, before GDAL may."""
    try:
        with _read_only(path) as database:
            # GDAL's SQLite has kinds of virtual table that read other files. This one has none
            # of them, and fails here with "no such module".
            for (name,) in database.execute(VIRTUAL_TABLES).fetchall():
                database.execute("SELECT * FROM pragma_table_info(?)", [name]).fetchall()
            yield database
    except (sqlite3.Error, UnicodeError) as error:
        raise DamagedError(str(error)) from error


def write(path: Path, output: Output) -> None:
    table, notes = gdal.with_notes(output)
    key = next((name for name in table.column_names if name.lower() == KEY), None)
    if key is None or not _can_be_key(table[key]):
        key = notes[gdal.ADDED_KEY] = free_name(KEY, table.column_names)
    geometry_column = free_name("geom", table.column_names)
    options = {"FID": key, "GEOMETRY_NAME": geometry_column, "DESCRIPTION": output.attribution}
    gdal.write_features(
        path,
        table,
        output,
        driver="GPKG",
        layer_options=options,
        layer_metadata=notes,
        # Newer versions make the GDAL inside many QGIS installations warn.
        dataset_options={"VERSION": "1.2"},
    )
    if styles := layer_styles(gdal.LAYER_NAME, geometry_column, table.column_names):
        gdal.write_table(
            path, styles, driver="GPKG", layer="layer_styles", layer_options={"FID": "id"}
        )


def _can_be_key(column: pa.ChunkedArray) -> bool:
    return (
        column.type == pa.int64()
        and pc.count_distinct(column).as_py() == len(column)
        and pc.all(pc.greater_equal(column, 0), min_count=0).as_py()
    )
