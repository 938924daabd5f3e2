"""Esri Shapefile, as loose parts."""

import logging
import re
import struct
from dataclasses import replace
from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, ParseError, SubElement, parse

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import types

from buildings.footprints import ReadOptions
from buildings.formats import gdal
from buildings.formats.columns import Column, as_text, map_columns, map_values, renamed
from buildings.formats.encodings import UTF8, WESTERN, evident_encoding, named_encoding
from buildings.formats.layer import DamagedError, Output, RawLayer, Wanted
from core.errors import ChoiceError, EavesError

logger = logging.getLogger(__name__)

SIDECARS = ("shx", "dbf", "prj", "cpg", "shp.xml")
HEADER_BYTES = 100
# The shape types of points, lines and polygons: plain, with heights, and with measures.
SHAPE_TYPES = ((1, 8, 11, 18, 21, 28), (3, 13, 23), (5, 15, 25))
# The code page that a .dbf's language byte stands for. Western ones need no entry.
CODE_PAGES = {
    0x01: "cp437", 0x02: "cp850", 0x13: "cp932", 0x26: "cp866", 0x4D: "gbk", 0x4E: "cp949",
    0x4F: "cp950", 0x64: "cp852", 0x65: "cp866", 0x7C: "cp874", 0x7D: "cp1255", 0x7E: "cp1256",
    0xC8: "cp1250", 0xC9: "cp1251", 0xCA: "cp1254", 0xCB: "cp1253", 0xCC: "cp1257",
}  # fmt: skip
MAX_NAME_BYTES = 10
MAX_TEXT_BYTES = 254
MAX_COLUMNS = 255
# A number has 18 digits before the point at most, and 15 after it.
MIN_NUMBER, MAX_NUMBER = 1e-9, 1e17
MAX_METADATA_BYTES = 1_000_000
CUT_MARK = "\N{HORIZONTAL ELLIPSIS}"
GENERATOR = "Eaves"


def holds(header: bytes, wanted: Wanted) -> bool:
    shape_type = int.from_bytes(header[32:36], "little")
    return any(shape_type in SHAPE_TYPES[each] for each in wanted.dimensions)


def sidecars(path: Path) -> dict[str, Path]:
    """The parts beside a .shp, by their endings, whatever their case."""
    neighbours = {file.name.lower(): file for file in sorted(path.parent.iterdir())}
    names = {ending: f"{path.stem}.{ending}".lower() for ending in SIDECARS}
    return {ending: neighbours[name] for ending, name in names.items() if name in neighbours}


def read(path: Path, options: ReadOptions) -> RawLayer:
    parts = sidecars(path)
    if missing := [f".{ending}" for ending in ("shx", "dbf") if ending not in parts]:
        raise EavesError(
            f"The Shapefile lacks its {' and '.join(missing)}. "
            "Keep its .shp, .shx, .dbf and .prj together, in one folder or one zip file."
        )
    with gdal.opened(".shp", path, shx=parts["shx"], dbf=parts["dbf"]) as source:
        if "prj" in parts:
            source.with_suffix(".prj").write_text(_projection(parts["prj"]), UTF8)
        _check_complete(path, parts["shx"], parts["dbf"])
        # Latin-1 keeps every byte, so that the text can be decoded here in any encoding.
        layer = gdal.read_layer(source, encoding="ISO-8859-1", count=_live_rows(parts["dbf"]))
    encoding = named_encoding(options.encoding) if options.encoding else _encoding(parts)

    def decode(text: str) -> str:
        return text.encode("latin-1").decode(encoding, "replace")

    def decode_column(column: Column) -> Column:
        plain = column.type != pa.string() or pc.all(pc.string_is_ascii(column)).as_py()
        return column if plain else map_values(column, decode)

    attribution, originals = _read_metadata(parts.get("shp.xml"))
    columns = [originals.get(name, name) for name in map(decode, layer.attributes.column_names)]
    attributes = renamed(map_columns(layer.attributes, decode_column), columns)
    return replace(layer, attributes=attributes, encoding=encoding, attribution=attribution)


def _header(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(HEADER_BYTES).ljust(HEADER_BYTES, b"\0")


def _projection(prj: Path) -> str:
    """A system's name may have accents in any encoding, but GDAL takes them for UTF-8."""
    with prj.open(encoding=evident_encoding(prj), errors="replace") as file:
        return file.read(MAX_METADATA_BYTES).lstrip("\ufeff")


def _dimensions(dbf: Path) -> tuple[int, int, int]:
    """The number of rows, and the bytes in the header and in each row."""
    return struct.unpack_from("<IHH", _header(dbf), 4)


def _live_rows(dbf: Path) -> int:
    """Count the rows that an editor has not marked as deleted."""
    rows, header_bytes, row_bytes = _dimensions(dbf)
    marks = np.memmap(dbf, mode="r")[header_bytes::row_bytes][:rows]
    return int(np.count_nonzero(marks != ord("*")))


def _check_complete(shp: Path, shx: Path, dbf: Path) -> None:
    """GDAL would read the part that is there, and say nothing of the rest."""
    rows, header_bytes, row_bytes = _dimensions(dbf)
    sizes = {part: 2 * int.from_bytes(_header(part)[24:28]) for part in (shp, shx)}
    for part, size in (sizes | {dbf: header_bytes + rows * row_bytes}).items():
        if part.stat().st_size < size:
            raise DamagedError(f"its {part.suffix} part is cut short")
    if sizes[shx] != HEADER_BYTES + 8 * rows:
        raise DamagedError("its .dbf part does not have one row for each shape")


def _encoding(parts: dict[str, Path]) -> str:
    """What the .cpg says, but UTF-8 only if the text bears it out. Else the .dbf's code page."""
    stated = CODE_PAGES.get(_header(parts["dbf"])[29], WESTERN)
    if "cpg" in parts:
        name = _header(parts["cpg"]).decode("ascii", "ignore").strip("\0\r\n ")
        try:
            named = named_encoding(re.sub(r"^8859-?", "iso8859-", name.split(" ")[-1]))
        except ChoiceError:
            named = UTF8
        if named != UTF8:
            return named
    _, header_bytes, _ = _dimensions(parts["dbf"])
    return evident_encoding(parts["dbf"], header_bytes, stated)


def _read_metadata(path: Path | None) -> tuple[str, dict[str, str]]:
    """The credit in ArcGIS's metadata file and, if we wrote it, the columns' full names."""
    if path is None or path.stat().st_size > MAX_METADATA_BYTES:
        return "", {}
    try:
        root = parse(path).getroot()
    except ParseError, ValueError, LookupError:
        return "", {}
    columns = root.findall("eainfo/detailed/attr") if root.get("generator") == GENERATOR else []
    names = {each.findtext("attrlabl", ""): each.findtext("attalias", "") for each in columns}
    return root.findtext("dataIdInfo/idCredit", "").strip(), names


def write(path: Path, output: Output) -> None:
    names = output.table.column_names
    if len(names) > MAX_COLUMNS:
        raise EavesError(f"A Shapefile holds {MAX_COLUMNS} columns at most. Use a GeoPackage.")
    short = gdal.stored_names([re.sub(r"\W", "_", name) for name in names], MAX_NAME_BYTES)
    columns = [_storable(output.table[name], name) for name in names]
    fields = [_field(name, column) for name, column in zip(short, columns, strict=True)]
    gdal.write_features(
        path,
        pa.table(columns, schema=pa.schema(fields)) if names else output.table,
        output,
        driver="ESRI Shapefile",
        layer=path.stem,
        geometry_type="MultiPolygon Z" if output.has_heights else "MultiPolygon",
        encoding="UTF-8",
        layer_options={"2GB_LIMIT": "YES"},
    )
    _write_metadata(path.with_suffix(".shp.xml"), output.attribution, short, names)


def _storable(column: Column, name: str) -> Column:
    column = gdal.storable(column)
    kind = column.type
    if types.is_integer(kind) or types.is_floating(kind):
        largest = pc.max(pc.abs(column.cast(pa.float64(), safe=False))).as_py() or 0
        return column if largest == 0 or MIN_NUMBER < largest < MAX_NUMBER else as_text(column)
    if types.is_boolean(kind) or types.is_date(kind):
        return column
    text = as_text(column)
    if too_long := pc.sum(pc.greater(pc.binary_length(text), MAX_TEXT_BYTES)).as_py():
        message = "%d values of %r are too long for a Shapefile, and now end in %s"
        logger.warning(message, too_long, name, CUT_MARK)
        return map_values(text, _shortened)
    return text


def _shortened(text: str) -> str:
    if len(raw := text.encode()) <= MAX_TEXT_BYTES:
        return text
    return raw[: MAX_TEXT_BYTES - len(CUT_MARK.encode())].decode(errors="ignore") + CUT_MARK


def _field(name: str, column: Column) -> pa.Field:
    """Size text columns beforehand: GDAL would rewrite the file each time it widens one."""
    if column.type != pa.string():
        return pa.field(name, column.type)
    width = pc.max(pc.binary_length(column)).as_py() or 1
    return pa.field(name, column.type, metadata={"GDAL:OGR:width": str(width)})


def _write_metadata(path: Path, attribution: str, short: list[str], names: list[str]) -> None:
    root = Element("metadata", generator=GENERATOR)
    SubElement(SubElement(root, "dataIdInfo"), "idCredit").text = attribution
    columns = SubElement(SubElement(root, "eainfo"), "detailed")
    for label, alias in zip(short, names, strict=True):
        column = SubElement(columns, "attr")
        SubElement(column, "attrlabl").text = label
        SubElement(column, "attalias").text = alias
    ElementTree(root).write(path, UTF8, xml_declaration=True)
