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
    PREDICTED,
    RECORDED,
    USE_TYPES,
    Labels,
    are_types_of,
    predicted_use,
)
from buildings.palette import SHAPES, USES
from buildings.records import numbers, texts
from core.arrays import Floats, Integers, Texts

SHAPEFILE_NAME_LENGTH = 10
UNMARKED = "its {0} was edited but its {0}_source is not `corrected`"
EITHER_USE = " or ".join(USES)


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
    if not _is_export(table, ours):
        return table, ids, None

    source_id = texts(table, ours.get("source_id", ""))
    rest = table.drop_columns(list(ours.values()))
    return (
        renamed(rest, take_back(rest.column_names, {*COLUMNS, *ours})),
        np.where(source_id == "", ids, source_id),
        _labels(table, ours),
    )


def _is_export(table: pa.Table, ours: dict[str, str]) -> bool:
    """Our columns tell, whatever was typed into them. If some were deleted, our words do."""
    if not {"use", "use_source"} <= ours.keys():
        return False
    if {"source_id", "p_residential"} <= ours.keys():
        return True
    uses, sources = (set(_words(table, ours[name])) for name in ("use", "use_source"))
    all_known = sources <= {"", RECORDED, CORRECTED} and uses <= {"", *USES}
    return PREDICTED in sources or ("source_id" in ours and all_known)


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
    use, use_source, use_type, type_source = (
        _words(table, ours.get(name))
        for name in ("use", "use_source", "use_type", "use_type_source")
    )
    p_residential = numbers(texts(table, ours.get("p_residential", "")))
    as_predicted = np.isnan(p_residential) | (use == predicted_use(p_residential))
    unmarked = np.where(use_source == PREDICTED, ~as_predicted, (use_source == "") & (use != ""))
    untouched = (use_source == PREDICTED) & as_predicted
    faults = {
        UNMARKED.format("use"): unmarked & (labels.corrected_use == ""),
        UNMARKED.format("use_type"): (
            untouched & (type_source == PREDICTED) & ~are_types_of(use, use_type)
        ),
        f"its recorded use is not {EITHER_USE}": (use_source == RECORDED) & (labels.use == ""),
    }
    for name, corrected, expected in (
        ("use", labels.corrected_use, EITHER_USE),
        ("use_type", labels.corrected_type, "a type of its use"),
        ("shape", labels.corrected_shape, "one of the shapes"),
    ):
        source = _words(table, ours.get(f"{name}_source"))
        faults[f"its corrected {name} is not {expected}"] = (source == CORRECTED) & (
            corrected == ""
        )
        faults[f"its {name}_source should be `corrected` if its {name} was edited"] = ~np.isin(
            source, ["", PREDICTED, RECORDED, CORRECTED]
        )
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
