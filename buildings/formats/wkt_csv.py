"""CSV with WKT or columns of coordinates, as databases export it and spreadsheets save it."""

import codecs
import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import batched, islice
from pathlib import Path
from typing import BinaryIO, TextIO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
import shapely

from buildings.formats import gdal, limits
from buildings.formats.columns import Column, as_text, map_columns, renamed, typed
from buildings.formats.coordinates import coordinate_columns, points_as_wkt
from buildings.formats.encodings import UTF8, text_encoding, wrong_encoding
from buildings.formats.layer import (
    DamagedError,
    EmptyError,
    Output,
    RawLayer,
    Request,
    mixed_systems,
    row_numbers,
)
from buildings.formats.names import set_aside, take_back
from core.crs import parse_crs
from core.errors import EavesError

DELIMITERS = ",;\t|"
WKT = r"(?i)\s*(SRID=\d+;)?({})[ ZM]*\([^;|\t]*\)\s*"
# Those of points, of lines and of polygons.
WKT_TYPES = (
    "(MULTI)?POINT",
    "(MULTI)?LINESTRING|CIRCULARSTRING|(COMPOUND|MULTI)CURVE",
    "(MULTI|CURVE)?POLYGON|MULTISURFACE",
)
SRID = r"(?i)^SRID=(?P<code>\d+);"
CURVE = r"(?i)CURVE|SURFACE|CIRCULAR"
ROWS_SEARCHED = 200
ROWS_A_BATCH = 10_000
MAX_CELL_CHARACTERS = 100_000_000

# CSV has nowhere else to keep them, so these follow the attributes in every row of our exports.
OUR_COLUMNS = ["crs", "attribution", "WKT"]
# A spreadsheet would run such text, unless an apostrophe comes first.
FORMULA = r"'*[\s]*[=+\-@]|'*[\t\r]"
NEGATIVE_NUMBER = r"^-\d+(\.\d+)?$"

csv.field_size_limit(MAX_CELL_CHARACTERS)


@dataclass(frozen=True)
class _Layout:
    delimiter: str
    header_row: int
    geometry_columns: tuple[int, ...]
    """One of WKT, or those of x and y."""
    named_columns: int


def read(path: Path, request: Request) -> RawLayer:
    encoding = text_encoding(path, request.encoding)
    try:
        with path.open(encoding="utf-8-sig" if encoding == UTF8 else encoding, newline="") as file:
            layout = _find_layout(file, request)
            table = _read_table(file, layout)
    except UnicodeError:
        raise wrong_encoding(encoding) from None

    if all(table.column_names.count(name) == 1 for name in OUR_COLUMNS):
        layer = _own_layer(table)
    else:
        placing = [table.column(at) for at in layout.geometry_columns]
        others = [at for at in range(table.num_columns) if at not in layout.geometry_columns]
        wkt = placing[0] if len(placing) == 1 else points_as_wkt(*placing)
        layer = _layer(wkt, table.select(others))
    return replace(layer, encoding=encoding)


def _find_layout(file: TextIO, request: Request) -> _Layout:
    """Take the delimiter that gives the fullest header. WKT counts before coordinates."""
    dimensions = request.wanted.dimensions
    wkt = re.compile(WKT.format("|".join(WKT_TYPES[each] for each in dimensions)))
    layouts = [_wkt_layout(_first_rows(file, each), each, wkt) for each in DELIMITERS]
    if 0 in dimensions and not any(layouts):
        projected = bool(request.crs) and parse_crs(request.crs).is_projected
        layouts = [_points_layout(_first_rows(file, each), each, projected) for each in DELIMITERS]
    if not any(layouts):
        if [row[-len(OUR_COLUMNS) :] for row in _first_rows(file, ",") if row] == [OUR_COLUMNS]:
            raise request.wanted.absent("The CSV file has only its header.", EmptyError)
        others = ", nor two called lon and lat, or x and y" if 0 in dimensions else ""
        kind = request.wanted.geometry_name()
        raise request.wanted.absent(f"The CSV file has no column of {kind} as WKT{others}.")
    return max(filter(None, layouts), key=lambda layout: layout.named_columns)


def _first_rows(file: TextIO, delimiter: str) -> Iterator[list[str]]:
    file.seek(0)
    with suppress(csv.Error):
        yield from islice(
            csv.reader(file, delimiter=delimiter, skipinitialspace=True), ROWS_SEARCHED
        )


def _wkt_layout(rows: Iterator[list[str]], delimiter: str, wkt: re.Pattern[str]) -> _Layout | None:
    """Find the first geometry. The header is the fullest row above it that names its column."""
    above: list[list[str]] = []
    for row in rows:
        if columns := [index for index, cell in enumerate(row) if wkt.fullmatch(cell)]:
            filled = {
                number: sum(map(bool, cells))
                for number, cells in enumerate(above)
                if any(cells[columns[0] : columns[0] + 1])
            }
            if not filled:
                raise EavesError("The CSV file needs a first row that names its columns.")
            header_row = max(filled, key=filled.__getitem__)
            return _Layout(delimiter, header_row, (columns[0],), filled[header_row])
        above.append(row)
    return None


def _points_layout(rows: Iterator[list[str]], delimiter: str, projected: bool) -> _Layout | None:
    for number, row in enumerate(rows):
        if columns := coordinate_columns(row, projected):
            return _Layout(delimiter, number, columns, sum(map(bool, row)))
    return None


def _read_table(file: TextIO, layout: _Layout) -> pa.Table:
    file.seek(0)
    rows = _rows(file, layout)
    header = next(rows)
    limits.check_limit(len(header), limits.MAX_COLUMNS, "columns")
    batches = []
    for batch in batched(rows, ROWS_A_BATCH):
        columns = [
            pa.array([cell or None for cell in cells], pa.string())
            for cells in zip(*batch, strict=True)
        ]
        batches.append(pa.record_batch(columns, [name.strip() for name in header]))
        limits.check_limit(sum(map(len, batches)), limits.MAX_FEATURES, "features")
    if not batches:
        raise EavesError("The CSV file names its columns, but has no rows.")
    return pa.Table.from_batches(batches)


def _rows(file: TextIO, layout: _Layout) -> Iterator[list[str]]:
    """Yield the header, and then each row that is not empty, at the header's width."""
    reader = csv.reader(file, delimiter=layout.delimiter, skipinitialspace=True, strict=True)
    try:
        header = next(islice(reader, layout.header_row, None))
        yield header
        width = len(header)
        for row in reader:
            if any(row[width:]):
                raise DamagedError(f"line {reader.line_num} has more cells than the header")
            if any(map(str.strip, row)) and row != header:
                yield row[:width] + [""] * (width - len(row))
    except csv.Error as error:
        raise DamagedError(f"line {reader.line_num}: {error}") from error


def _layer(wkt: Column, attributes: pa.Table, crs: Column | None = None) -> RawLayer:
    wkt = pc.utf8_trim_whitespace(wkt)
    if crs is None:
        codes = pc.struct_field(pc.extract_regex(wkt, SRID), "code")
        crs = pc.binary_join_element_wise("EPSG", codes, ":")
    stated = pc.unique(crs).drop_null().to_pylist()
    wkt = pc.replace_substring_regex(wkt, SRID, "")
    outlines = wkt.to_numpy()
    if len(curved := np.flatnonzero(pc.match_substring_regex(wkt, CURVE).fill_null(False))):
        straight = shapely.from_wkb(gdal.linearised(outlines[curved]), on_invalid="fix")
        straight = shapely.to_wkt(straight, rounding_precision=-1)
        outlines[curved] = np.where(straight.astype(bool), straight, "?")
    if len(stated) > 1:
        raise mixed_systems()
    # Spreadsheets add columns with neither a name nor a value.
    used = [
        index
        for index, name in enumerate(attributes.column_names)
        if name or attributes.column(index).null_count < len(attributes)
    ]
    return RawLayer(
        outlines=outlines,
        parse=shapely.from_wkt,
        attributes=map_columns(attributes.select(used), typed),
        ids=row_numbers(len(attributes), first=1),
        crs=stated[0] if stated else None,
        degrees_by_default=True,
    )


def _own_layer(table: pa.Table) -> RawLayer:
    table = map_columns(table, _unescaped)
    attributes = table.drop_columns(OUR_COLUMNS)
    names = _unescaped(pa.chunked_array([attributes.column_names], pa.string())).to_pylist()
    layer = _layer(table["WKT"], renamed(attributes, take_back(names, OUR_COLUMNS)), table["crs"])
    return replace(layer, attribution="; ".join(table["attribution"].drop_null().unique().tolist()))


def _escaped(text: Column) -> Column:
    risky = pc.and_not(
        pc.match_substring_regex(text, f"^({FORMULA})"),
        pc.match_substring_regex(text, NEGATIVE_NUMBER),
    )
    return pc.if_else(risky, pc.binary_join_element_wise("'", text, ""), text)


def _unescaped(text: Column) -> Column:
    return pc.replace_substring_regex(text, f"^'({FORMULA})", r"\1", max_replacements=1)


def write(path: Path, output: Output) -> None:
    names = [*set_aside(output.table.column_names, OUR_COLUMNS), *OUR_COLUMNS]
    count = len(output.geometry)
    columns = [
        *output.table.columns,
        pa.repeat(output.crs_text, count),
        pa.repeat(pa.scalar(output.attribution or None, pa.string()), count),
        pa.array(shapely.to_wkt(output.geometry, rounding_precision=-1), pa.string()),
    ]
    with path.open("wb") as file:
        write_table(file, pa.table(columns, names))


def write_table(file: BinaryIO, table: pa.Table, delimiter: str = ",") -> None:
    """Write a table that a spreadsheet opens with its accents, and runs no text of as a formula."""
    table = renamed(table, _escaped(pa.array(table.column_names)).to_pylist())
    file.write(codecs.BOM_UTF8)  # Without this mark, Excel takes the text for the local code page.
    options = pyarrow.csv.WriteOptions(delimiter=delimiter)
    pyarrow.csv.write_csv(map_columns(table, _as_cell), file, options)


def _as_cell(column: Column) -> Column:
    if column.type == pa.string():
        return _escaped(column)
    return as_text(column) if column.type == pa.binary() else column
