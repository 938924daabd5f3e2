"""Features that a reader of XML gathers one by one, and the table that they make."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np
import pyarrow as pa

from buildings.formats import limits
from buildings.formats.columns import table_of, typed
from buildings.formats.layer import RawLayer


@dataclass(frozen=True, slots=True)
class Feature:
    id: str
    outline: bytes | None
    """None if it has no geometry of the kind that is wanted."""
    values: dict[str, str]


def layer_of(features: Sequence[Feature], crs: str | None) -> RawLayer:
    names = list(dict.fromkeys(chain.from_iterable(each.values for each in features)))
    limits.check_table(len(features), len(names))
    columns = [
        typed(pa.chunked_array([[each.values.get(name) or None for each in features]], pa.string()))
        for name in names
    ]
    return RawLayer(
        outlines=np.array([each.outline for each in features], dtype=object),
        attributes=table_of(names, columns, len(features)),
        ids=np.array([each.id or str(row) for row, each in enumerate(features, 1)], dtype=object),
        crs=crs,
    )
