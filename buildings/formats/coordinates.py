"""Points that a table gives as two columns of coordinates."""

import re
from collections.abc import Sequence

import pyarrow as pa
import pyarrow.compute as pc

from buildings.formats.columns import Column

# The names of an x and a y column, in lower case and with their letters only.
DEGREES = (
    r"(geo|gps|wgs)?(lon|lng|long|longitude?|longitudine|l(ä|ae)nge(ngrad)?)(dd|deg|wgs)?",
    r"(geo|gps|wgs)?(lat|latitude?|latitudine|breite(ngrad)?)(dd|deg|wgs)?",
)
GRID = (
    r"(point|coord\w*|geo|utm)?(x|east|easting)(coord\w*|m)?|rechtswert|ostwert",
    r"(point|coord\w*|geo|utm)?(y|north|northing)(coord\w*|m)?|hochwert|nordwert",
)
NOT_LETTERS = re.compile(r"[\W\d_]")


def coordinate_columns(header: Sequence[str], projected: bool) -> tuple[int, ...]:
    """The positions of x and y, or nothing. Of two pairs, the one that suits the CRS is taken."""
    names = [NOT_LETTERS.sub("", name.casefold()) for name in header]
    for pair in (GRID, DEGREES) if projected else (DEGREES, GRID):
        x, y = ([at for at, name in enumerate(names) if re.fullmatch(axis, name)] for axis in pair)
        if x and y:
            return x[0], y[0]
    return ()


def points_as_wkt(x: Column, y: Column) -> Column:
    """Null where a cell is blank, and at 0, 0: that is what a geocoder gives when it fails."""
    x, y = (
        pc.replace_substring(pc.replace_substring_regex(c, r"[\s°]", ""), ",", ".") for c in (x, y)
    )
    wkt = pc.binary_join_element_wise("POINT (", x, " ", y, ")", "")
    zero = pc.and_(*(pc.match_substring_regex(each, r"^[0.]*$") for each in (x, y)))
    return pc.if_else(zero, pa.scalar(None, pa.string()), wkt)
