"""A CSV file of details, as spreadsheets save it."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from io import StringIO
from itertools import islice
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import Any, TextIO

from buildings.formats.encodings import evident_encoding
from buildings.formats.limits import check_limit
from buildings.formats.wkt_csv import DELIMITERS, ROWS_SEARCHED
from core.archives import ZIP_ERRORS
from core.errors import EavesError
from retrieval.meshes.files import File

MAX_BYTES = 100_000_000
HEADINGS = {
    "file": ("file", "file name", "filename", "path"),
    "part": ("part", "building id"),
    "name": ("name", "title"),
    "tags": ("tags", "tag", "keywords"),
    "period": ("period",),
    "licence": ("licence", "license"),
    "longitude": ("longitude", "lon", "lng", "long"),
    "latitude": ("latitude", "lat"),
    "heading": ("heading",),
    "height_m": ("height m", "height"),
}
COLUMNS = {heading: column for column, headings in HEADINGS.items() for heading in headings}
KEYS = ("file", "part", "name")
NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)(e[+-]?\d+)?", re.IGNORECASE)

type Row = dict[str, str]
"""The cells that are filled, by column."""


def read(file: File) -> list[tuple[int, Row | None]]:
    """Each line's number and row. One with more cells than the header is None."""
    check_limit(file.size, MAX_BYTES, "bytes")
    try:
        with NamedTemporaryFile() as copy:
            (path := Path(copy.name)).write_bytes(file.read())
            text = path.read_text(evident_encoding(path)).removeprefix("\N{BYTE ORDER MARK}")
        return list(_rows(StringIO(text.replace("\0", ""))))
    except (csv.Error, *ZIP_ERRORS) as error:
        raise EavesError(f"It cannot be read as CSV: {error}. Save it as CSV UTF-8.") from error


def number(row: Row, column: str, low: float, high: float) -> float | None:
    if column not in row:
        return None
    text = row[column].replace(",", ".").replace("\N{MINUS SIGN}", "-").rstrip(" m°")
    if not (NUMBER.fullmatch(text) and low <= float(text) <= high):
        raise EavesError(f"Its {column}, {row[column]!r}, is not a number from {low} to {high}.")
    return float(text)


def _rows(file: TextIO) -> Iterator[tuple[int, Row | None]]:
    delimiter, header_row = _find_header(file)
    reader = _reader(file, delimiter)
    header = next(islice(reader, header_row, None))
    columns = _columns(header)
    for cells in reader:
        texts = [" ".join(cell.split()) for cell in cells]
        row = {name: texts[n] for name, n in columns.items() if any(texts[n : n + 1])}
        if row and cells != header:
            yield reader.line_num, None if any(texts[len(header) :]) else row


def _find_header(file: TextIO) -> tuple[str, int]:
    """The delimiter and the row that name the most columns. A title may come first."""
    headers = {}
    for delimiter in DELIMITERS:
        with suppress(csv.Error):
            for index, cells in enumerate(islice(_reader(file, delimiter), ROWS_SEARCHED)):
                if len(columns := _columns(cells)) > 1 and columns.keys() & KEYS:
                    headers[delimiter, index] = len(columns)
    if not headers:
        raise EavesError(
            "It needs a row of headings: `file` or `name`, and some of `tags`, `period`, "
            "`licence`, `lon` and `lat`."
        )
    return max(headers, key=headers.__getitem__)


def _columns(header: list[str]) -> dict[str, int]:
    """Where each column is. If two headings mean the same, the first counts."""
    headings = [re.sub(r"[\W_]+", " ", cell.lower()).strip() for cell in header]
    return {COLUMNS[h]: headings.index(h) for h in reversed(headings) if h in COLUMNS}


def _reader(file: TextIO, delimiter: str) -> Any:
    file.seek(0)
    return csv.reader(file, delimiter=delimiter, skipinitialspace=True, strict=True)
