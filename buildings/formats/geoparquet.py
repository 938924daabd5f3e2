"""GeoParquet, through pyarrow."""

from pathlib import Path

import orjson
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import shapely

from buildings.footprints import ReadOptions
from buildings.formats import limits
from buildings.formats.layer import DamagedError, Output, RawLayer, row_numbers
from buildings.formats.names import free_name
from core.errors import EavesError

DEFAULT_CRS = "OGC:CRS84"
VERTEX_BYTES = 24  # In WKB, with a height.


def read(path: Path, options: ReadOptions) -> RawLayer:
    try:
        with pa.OSFile(bytes(path)) as source:
            metadata = pq.read_metadata(source)
            _check_size(metadata)
            # As dictionaries at first, since a few bytes can repeat a long value in every row.
            names = [each.path for each in metadata.schema if each.path == each.name]
            file = pq.ParquetFile(source, metadata=metadata, read_dictionary=names)
            table = file.read(use_threads=False)
    except (pa.ArrowException, OSError, UnicodeError) as error:
        raise DamagedError(str(error)[:200]) from error

    notes = file.metadata.metadata or {}
    try:
        geo = orjson.loads(notes[b"geo"])
        name = geo["primary_column"]
        column, description = table[name], geo["columns"][name]
        crs = description.get("crs", DEFAULT_CRS)
        # The bounding boxes are an index of this file, not attributes of the buildings.
        index = description.get("covering", {}).get("bbox", {}).get("xmin", [""])[0]
    except (LookupError, TypeError, AttributeError, ValueError) as error:
        raise DamagedError("it is Parquet, but does not describe its geometry") from error
    kind = column.type.value_type if pa.types.is_dictionary(column.type) else column.type
    if kind not in (pa.binary(), pa.large_binary(), pa.binary_view()):
        raise EavesError("Eaves reads GeoParquet whose geometry is WKB. Save it again that way.")
    limits.check_limit(_bytes_in(column) // VERTEX_BYTES, limits.MAX_VERTICES, "vertices")
    size = sum(map(_bytes_in, table.columns))
    limits.check_limit(size, limits.MAX_UNPACKED_BYTES, "bytes when unpacked")
    return RawLayer(
        outlines=column.cast(pa.large_binary()).to_numpy(),
        attributes=table.drop_columns({name, index}.intersection(table.column_names)),
        ids=row_numbers(len(table)),
        crs=crs if crs is None or isinstance(crs, str) else orjson.dumps(crs).decode(),
        attribution=notes.get(b"attribution", b"").decode(errors="replace"),
    )


def _check_size(metadata: pq.FileMetaData) -> None:
    groups = map(metadata.row_group, range(metadata.num_row_groups))
    size = sum(group.total_byte_size for group in groups)
    limits.check_table(metadata.num_rows, len(metadata.schema.to_arrow_schema()) - 1)
    limits.check_limit(size, limits.MAX_UNPACKED_BYTES, "bytes when unpacked")


def _bytes_in(column: pa.ChunkedArray) -> int:
    if not pa.types.is_dictionary(column.type):
        return column.nbytes
    lengths = (pc.binary_length(part.dictionary).take(part.indices) for part in column.chunks)
    return sum(pc.sum(each, min_count=0).as_py() for each in lengths)


def write(path: Path, output: Output) -> None:
    name = free_name("geometry", output.table.column_names)
    description = {
        "encoding": "WKB",
        "geometry_types": output.geometry_types,
        "crs": output.crs.to_json_dict(),
    }
    if len(output.geometry):
        description["bbox"] = shapely.total_bounds(output.geometry).tolist()
    geo = {"version": "1.1.0", "primary_column": name, "columns": {name: description}}
    wkb = pa.array(shapely.to_wkb(output.geometry, flavor="iso"), pa.binary())
    table = output.table.append_column(name, wkb).replace_schema_metadata(
        {"geo": orjson.dumps(geo), "attribution": output.attribution}
    )
    with path.open("wb") as file:
        pq.write_table(table, file, compression="zstd")
