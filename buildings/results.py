"""The columns that Eaves adds to a source's own, and how to take them off a re-imported export."""

import re
from collections.abc import Collection
from dataclasses import dataclass, fields, replace

import numpy as np
import pyarrow as pa

from buildings.footprints import Flaw
from buildings.formats.columns import renamed
from buildings.formats.names import set_aside, take_back
from buildings.labels import (
    CORRECTED,
    NON_RESIDENTIAL,
    PREDICTED,
    RECORDED,
    RESIDENTIAL,
    RESIDENTIAL_FROM,
    USE_TYPES,
    Labels,
    are_types_of,
)
from buildings.palette import SHAPES, USES
from buildings.records import numbers, texts
from core.arrays import Floats, Integers, Texts

SHAPEFILE_NAME_LENGTH = 10


@dataclass(frozen=True)
class Results:
    """One entry for each building. An empty text or a NaN means not classified yet."""

    source_id: Texts
    shape: Texts
    shape_confidence: Floats
    use: Texts
    use_source: Texts
    p_residential: Floats
    area_m2: Floats
    courtyards: Integers
    use_type: Texts
    use_type_source: Texts
    shape_source: Texts


COLUMNS = tuple(field.name for field in fields(Results))
NUMBER_TYPES = {
    **dict.fromkeys(("shape_confidence", "p_residential", "area_m2"), pa.float64()),
    "courtyards": pa.int32(),
}
ESTIMATES = pa.schema(
    {"in_district": pa.string(), "residents": pa.float64(), "residents_basis": pa.string()}
)
"""What only the download of a stored layer has."""


def result_table(
    attributes: pa.Table, results: Results, estimates: pa.Table | None = None
) -> pa.Table:
    """Our columns, then the source's. One that clashes with ours gets the suffix `_src`."""
    # The model's confidence is in its own shape, which the file does not hold once it is corrected.
    confidence = np.where(results.shape_source == CORRECTED, np.nan, results.shape_confidence)
    results = replace(results, shape_confidence=confidence)
    ours = {name: _column(name, getattr(results, name)) for name in COLUMNS}
    if estimates is not None:
        ours |= {name: estimates[name] for name in ESTIMATES.names}
    names = set_aside(attributes.column_names, ours)
    return pa.table([*ours.values(), *attributes.columns], [*ours, *names])


def _column(name: str, values: Texts | Floats | Integers) -> pa.Array:
    if name in NUMBER_TYPES:
        floats = np.asarray(values, dtype=float)
        return pa.array(floats, mask=np.isnan(floats)).cast(NUMBER_TYPES[name])
    words = np.asarray(values, dtype=object)
    return pa.array(words, pa.string(), mask=words == "")


def without_results(table: pa.Table, ids: Texts) -> tuple[pa.Table, Texts, Labels | None]:
    """Undo `result_table`, keeping the ids and every value but the predicted ones.

    Any other table comes back as it is, with the ids given.
    """
    ours = _find_columns(table)
    if not {"use", "use_source"} <= ours.keys():
        return table, ids, None
    use, use_source = _words(table, ours["use"]), _words(table, ours["use_source"])
    sources = set(use_source)
    is_export = PREDICTED in sources or (
        "source_id" in ours
        and sources <= {"", RECORDED, CORRECTED}
        and set(use) <= {"", RESIDENTIAL, NON_RESIDENTIAL}
    )
    if not is_export:
        return table, ids, None

    source_id = texts(table, ours.get("source_id", ""))
    rest = table.drop_columns(list(ours.values()))
    return (
        renamed(rest, take_back(rest.column_names, {*COLUMNS, *ours})),
        np.where(source_id == "", ids, source_id),
        _labels(table, ours),
    )


def _labels(table: pa.Table, ours: dict[str, str]) -> Labels:
    def marked(name: str, source: str, allowed: Collection[str]) -> Texts:
        values, sources = (_words(table, ours.get(each)) for each in (name, f"{name}_source"))
        return np.where((sources == source) & np.isin(values, [*allowed]), values, "")

    # Whoever corrects a type vouches for the use as well.
    use, use_type = _words(table, ours["use"]), marked("use_type", CORRECTED, USE_TYPES)
    typed = are_types_of(use, use_type)
    return Labels(
        recorded_use=marked("use", RECORDED, USES),
        corrected_use=np.where(typed, use, marked("use", CORRECTED, USES)),
        recorded_type=marked("use_type", RECORDED, USE_TYPES),
        corrected_type=np.where(typed, use_type, ""),
        corrected_shape=marked("shape", CORRECTED, SHAPES),
    )


def unmarked_edits(table: pa.Table, ids: Texts) -> list[Flaw]:
    """The rows of an export that someone edited in a way that does not count as a correction."""
    ours = _find_columns(table)
    labels = _labels(table, ours)
    use, source = (_words(table, ours[name]) for name in ("use", "use_source"))
    p_residential = numbers(texts(table, ours.get("p_residential", "")))
    edited = np.where(
        use == RESIDENTIAL, p_residential < RESIDENTIAL_FROM, p_residential >= RESIDENTIAL_FROM
    )
    unmarked = edited & (source == PREDICTED) & (labels.corrected_use == "")
    faults = {"its use was edited but its use_source is not `corrected`": unmarked}
    for name, corrected, expected in (
        ("use", labels.corrected_use, " or ".join(USES)),
        ("use_type", labels.corrected_type, "a type of its use"),
        ("shape", labels.corrected_shape, "one of the shapes"),
    ):
        marked = _words(table, ours.get(f"{name}_source")) == CORRECTED
        faults[f"its corrected {name} is not {expected}"] = marked & (corrected == "")
    return [
        Flaw(id, f"{fault}, so it is predicted afresh", skipped=False)
        for fault, rows in faults.items()
        for id in ids[rows]
    ]


def _words(table: pa.Table, column: str | None) -> Texts:
    """A column of our words, spelt our way, since someone may have typed `Non-residential`."""
    values = texts(table, column or "")
    spelt = {
        value: value.upper() if value.upper() in SHAPES else re.sub("[ -]", "_", value.lower())
        for value in set(values)
    }
    return np.array([spelt[value] for value in values], dtype=object)


def _find_columns(table: pa.Table) -> dict[str, str]:
    """What the table calls each of our columns, which a Shapefile may have cut short."""
    present = {
        field.name.lower(): field.name
        for field in reversed(table.schema)
        if field.type != pa.binary()
    }
    found = {
        name: present.get(name) or present.get(name[:SHAPEFILE_NAME_LENGTH])
        for name in (*COLUMNS, *ESTIMATES.names)
    }
    if not all(found[name] for name in ESTIMATES.names):  # Then `residents` is the source's own.
        found = {name: found[name] for name in COLUMNS}
    if not found["use_type_source"]:  # In an export of an earlier Eaves, it is the source's own.
        del found["use_type"]
    shape_sources = set(_words(table, found["shape_source"]))
    if PREDICTED not in shape_sources and shape_sources - {"", CORRECTED}:  # Likewise.
        del found["shape_source"]
    return {name: actual for name, actual in found.items() if actual}
