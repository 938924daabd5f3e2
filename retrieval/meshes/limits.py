"""How much a 3D file may hold. Each limit is above what a scanned landmark or a city brings."""

from core.errors import LimitError
from core.limits import MAX_FILE_BYTES as MAX_FILE_BYTES

# CityGML, CityJSONSeq and zips stream. Any other file is read whole.
MAX_WHOLE_BYTES = 1_000_000_000
MAX_UNPACKED_BYTES = 16_000_000_000
MAX_TRIANGLES = 20_000_000
MAX_VERTICES = 3 * MAX_TRIANGLES
# Each copy of a part takes a matrix, however few triangles it has.
MAX_COPIES = 2_000_000
# Held at once. Each takes about a hundred bytes in memory, but as few as three in a file.
MAX_JSON_LISTS = 20_000_000
MAX_XML_ELEMENTS = 10_000_000
# The time to cut a polygon into triangles can grow with the square of this.
MAX_POLYGON_CORNERS = 50_000


def check_limit(count: int, limit: int, unit: str) -> None:
    if count > limit:
        raise LimitError(
            f"It has more than {limit:,} {unit}, which is the limit. Split it, or simplify it."
        )


def check_triangles(count: int) -> None:
    check_limit(count, MAX_TRIANGLES, "triangles")


def check_copies(count: int) -> None:
    check_limit(count, MAX_COPIES, "copies of parts")
