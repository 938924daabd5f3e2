"""The columns of a file of changes, by which it is also told from a register."""

from collections.abc import Iterable

import pyarrow as pa

from buildings.palette import Swatch

TEXT, MOMENT = pa.string(), pa.timestamp("s", "UTC")
# No name has over ten letters, so a Shapefile has the same.
SCHEMA = pa.schema(
    {
        "step": pa.int64(),
        **dict.fromkeys(("action", "status", "source_id", "eaves_id", "address", "outline"), TEXT),
        **dict.fromkeys(("m2_before", "m2_after"), pa.float64()),
        **dict.fromkeys(("field", "old_value", "new_value", "changed_by"), TEXT),
        **dict.fromkeys(("changed_at", "reverts"), MOMENT),
        "imagery": pa.date32(),
        **dict.fromkeys(("model", "note"), TEXT),
        "case_id": pa.int64(),
        "finding": TEXT,
        "confidence": pa.float64(),
    }
)
MARKS = {"step", "action", "status", "eaves_id"}
ACTIONS = {
    "created": Swatch("Created", "#0072b2"),
    "reshaped": Swatch("Reshaped", "#f0e442"),
    "demolished": Swatch("Demolished", "#d55e00"),
    "wrong_entry": Swatch("Wrong entry", "#1a1a1a"),
    "flagged": Swatch("Flagged for survey", "#cc79a7"),
    "cleared": Swatch("Flag cleared", "#f2f2f2"),
    "corrected": Swatch("Use or shape corrected", "#009e73"),
    "restored": Swatch("Restored", "#56b4e9"),
    "withdrawn": Swatch("Creation withdrawn", "#e69f00"),
    "undecided": Swatch("Not decided", "#8d8d8d"),
}


def is_handover(names: Iterable[str]) -> bool:
    return {name.lower() for name in names} >= MARKS
