"""What a plan would do, for the person who must confirm it."""

from collections import Counter
from typing import Any

import numpy as np
import shapely

from buildings.editions import cells, ids
from buildings.editions.holdings import Holdings
from buildings.editions.merging import CORRECTIONS, Plan
from buildings.editions.pairing import NONE
from buildings.editions.source import Source
from buildings.editions.terms import Covers, Fate, Ours
from core.arrays import Integers

MAX_NAMES_SHOWN = 8
MAX_VALUE_LENGTH = 200
MAX_NEW_USES_SHARE = 0.25  # More suggests that the column has new codes.


def summarise(plan: Plan, source: Source) -> dict[str, Any]:
    counts = Counter(plan.fate) + Counter(plan.ours)
    updated = np.isin(plan.fate, [Fate.UPDATED, Fate.RESHAPED])
    columns = {name: int((rows & updated).sum()) for name, rows in plan.cells.changed.items()}
    return {
        "counts": {each.value: counts[each] for each in (*Fate, *Ours)},
        "changed_columns": {name: count for name, count in columns.items() if count},
        "bounds": shapely.total_bounds(source.edition.outlines).tolist(),
        "covers": plan.covers,
        "retyped": plan.cells.retyped,
        "id_column": source.columns.id if source.has_id_column else "",
        "column_names": source.edition.attributes.column_names,
        "notes": [
            *_on_ids(plan, source),
            *_on_ground(plan, source),
            *_on_columns(plan),
            *_on_uses(plan),
        ],
    }


def _on_ids(plan: Plan, source: Source) -> list[str]:
    blank, repeated = int((source.keys == "").sum()), ids.repeats(source.keys)
    if not source.ids.any():
        why = f"the layer's id column, {source.columns.id}" if source.columns.id else "an id column"
        return [f"The file lacks {why}, and row numbers are no ids. It is matched by outline."]
    if blank == len(source.keys):
        return []  # As was asked for.
    if not source.held_keys.any():
        return ["The layer had no ids. Its buildings are matched by outline, and take the file's."]
    notes = {
        "The ids have been renumbered. Buildings are matched by outline, and take their new "
        "ids.": plan.renumbered,
        f"Buildings with no id, matched by outline: {blank:,}.": blank,
        f"Buildings that share an id, told apart by outline: {repeated:,}.": repeated,
    }
    return [note for note, holds in notes.items() if holds]


def _on_ground(plan: Plan, source: Source) -> list[str]:
    left = Fate.UNCOVERED in plan.fate
    skipped = sum(flaw.skipped for flaw in source.edition.flaws)
    notes = {
        "The file covers only part of the layer's ground. The buildings elsewhere "
        "stay as they are.": left and plan.covers == Covers.AREA,
        "The file is taken as a selection. The buildings that it lacks stay as they are.": left
        and plan.covers == Covers.SELECTION,
        "The file's outlines are all shifted alike, as another datum transformation would leave "
        "them. That counts as no change, but new outlines keep the shift: use the layer's own "
        "coordinate system if you can.": plan.drifted,
        f"Features skipped for their geometry: {skipped:,}. Those with an id that the layer "
        "knows stay as they are.": skipped,
    }
    return [note for note, holds in notes.items() if holds]


def _on_columns(plan: Plan) -> list[str]:
    groups = {
        "New columns": plan.cells.new,
        "Columns that the file lacks, which keep their values": plan.cells.missing,
        "Columns that get a wider type, to hold the new values": plan.cells.retyped,
    }
    return [
        f"{heading}: {', '.join(names[:MAX_NAMES_SHOWN])}"
        + (f" and {more} more." if (more := len(names) - MAX_NAMES_SHOWN) > 0 else ".")
        for heading, names in groups.items()
        if names
    ]


def _on_uses(plan: Plan) -> list[str]:
    changed = plan.changed_records["recorded_use"] & (plan.fate != Fate.LINKED)
    if changed.sum() <= MAX_NEW_USES_SHARE * (plan.partner != NONE).sum():
        return []
    return [
        f"The recorded use changes for {changed.sum():,} of the buildings. Check that the file "
        "spells its uses as the layer does."
    ]


def changed_values(plan: Plan, held: Holdings, rows: Integers) -> list[dict[str, list[str]]]:
    """For each of these rows, the values before and after. A new building has none."""
    values: dict[int, dict[str, list[str]]] = {row: {} for row in rows.tolist()}
    known = rows[rows < len(held)]

    def note(name: str, which: Integers, *sides: Any) -> None:
        for row, *both in zip(which.tolist(), *sides, strict=True):
            values[row][name] = [value[:MAX_VALUE_LENGTH] for value in both]

    described = known[plan.fate[known] != Fate.LINKED]  # All of a linked one's values are new.
    for name, changed in plan.cells.changed.items():
        which = described[changed[described]]
        is_new = name in plan.cells.new
        before = [""] * len(which) if is_new else cells.spelt(held.attributes[name].take(which))
        note(name, which, before, cells.spelt(plan.cells.table[name].take(which)))
    for name in ("source_id", "recorded_use", *CORRECTIONS):
        which = known[plan.changed_records[name][known]]
        if name == "recorded_use":  # Only where none of the source's values shows why.
            which = which[[not values[row] for row in which.tolist()]]
        note(name, which, *(getattr(each, name)[which] for each in (held.records, plan.records)))
    return list(values.values())
