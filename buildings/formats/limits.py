"""How much one file may hold. Each limit is above what a city of five million buildings brings."""

from core.errors import LimitError
from core.limits import MAX_FILE_BYTES as MAX_FILE_BYTES

MAX_UNPACKED_BYTES = 16_000_000_000
MAX_FEATURES = 10_000_000
MAX_VERTICES = 250_000_000
MAX_COLUMNS = 1_000
# In GeoJSON, GML and KML a few bytes add a column, and with it a cell to every row.
MAX_CELLS = 500_000_000
MAX_FEATURE_ELEMENTS = 2_000_000


def check_limit(count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise LimitError(
            f"The file has more than {limit:,} {unit}, which is the limit. "
            "Split it, or keep only what you need."
        )


def check_table(rows: int, columns: int) -> None:
    check_limit(rows, MAX_FEATURES, "features")
    check_limit(columns, MAX_COLUMNS, "columns")
    check_limit(rows * columns, MAX_CELLS, "cells")
