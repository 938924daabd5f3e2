"""A source's columns as one JSON object a building, and back again with their types."""

import io
import re
from collections.abc import Iterator, Sequence
from datetime import time

import orjson
import pyarrow as pa
import pyarrow.json

from buildings.formats.columns import widened

BATCH_ROWS = 20_000
LONG_NUMBER = re.compile(rb": -?\d{19}")


def to_json(table: pa.Table) -> Iterator[str]:
    """Yield each row, less its empty values."""
    for batch in table.to_batches(BATCH_ROWS):
        columns = [_encode(column) for column in batch.columns]
        rows = zip(*columns, strict=True) if columns else [()] * len(batch)
        names = batch.schema.names
        for row in rows:
            present = {
                name: value for name, value in zip(names, row, strict=True) if value is not None
            }
            yield orjson.dumps(present).decode()


def from_json(rows: Sequence[str], schema: pa.Schema) -> pa.Table:
    if not rows or not schema:
        return schema.empty_table()
    stored = pa.schema(
        (field.name, field.type if _is_plain(field.type) else pa.string()) for field in schema
    )
    lines = _with_points("\n".join(rows).encode(), schema)
    table = pyarrow.json.read_json(
        io.BytesIO(lines),
        pyarrow.json.ReadOptions(block_size=len(lines) + 1),
        pyarrow.json.ParseOptions(explicit_schema=stored),
    )
    return pa.table([_decode(table[field.name], field.type) for field in schema], schema=schema)


def _with_points(lines: bytes, schema: pa.Schema) -> bytes:
    """PostgreSQL spells 1e20 as a whole number, and pyarrow refuses one that is over 64 bits."""
    reals = [re.escape(orjson.dumps(f.name)) for f in schema if pa.types.is_floating(f.type)]
    huge = rb"[{ ](?:%s): -?\d{19,}(?=[,}])" % b"|".join(reals)
    return re.sub(huge, rb"\g<0>.0", lines) if reals and LONG_NUMBER.search(lines) else lines


def read_schema(stored: bytes | memoryview) -> pa.Schema:
    return pa.ipc.read_schema(pa.py_buffer(stored))


def _is_plain(kind: pa.DataType) -> bool:
    """Whether JSON has this type. Values of any other are stored as text."""
    return (
        pa.types.is_boolean(kind)
        or pa.types.is_integer(kind)
        or kind in (pa.float32(), pa.float64())
    )


def _encode(column: pa.Array) -> list[object]:
    if pa.types.is_binary(column.type):
        return [value if value is None else value.hex() for value in column.to_pylist()]
    if column.type == pa.float32():
        column = widened(column)
    if _is_plain(column.type):
        return column.to_pylist()
    return column.cast(pa.string()).to_numpy(zero_copy_only=False).tolist()


def _decode(column: pa.ChunkedArray, kind: pa.DataType) -> pa.Array | pa.ChunkedArray:
    if pa.types.is_binary(kind) or pa.types.is_time(kind):
        parse = bytes.fromhex if pa.types.is_binary(kind) else time.fromisoformat
        return pa.array(
            [text if text is None else parse(text) for text in column.to_pylist()], kind
        )
    return column.cast(kind)
