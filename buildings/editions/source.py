"""An edition's file, put in the terms of the layer that it is to update."""

from dataclasses import dataclass, replace

import numpy as np
import pyarrow as pa

from buildings.editions import cells, ids
from buildings.editions.holdings import Holdings
from buildings.footprints import Footprints
from buildings.formats import osm
from buildings.formats.columns import renamed
from buildings.labels import either
from buildings.records import Columns, texts
from core.arrays import Mask, Texts

OWN_ID_COLUMN = "eaves_id"


@dataclass(frozen=True)
class Source:
    edition: Footprints
    """With its columns under the layer's names."""
    columns: Columns
    rereads_use: bool
    """Whether the recorded use is to be read in another way than before."""
    ids: Texts
    """Each building's true id, or blank."""
    keys: Texts
    held_keys: Texts
    """These two are what is matched: one spelling of each id, or blank."""
    unreadable_keys: list[str]
    """Of the buildings that are in the file, but were skipped for their geometry."""
    made_here: Mask
    own_ids: Texts
    """Our ids, where the register's keeper has carried them over from a hand-over."""

    @property
    def has_id_column(self) -> bool:
        return self.columns.id in self.edition.attributes.column_names

    @property
    def is_export(self) -> bool:
        return self.edition.exported is not None


def adapt(
    file: Footprints, held: Holdings, before: Columns, columns: Columns, by_id: bool
) -> Source:
    """The layer's columns meant `before` so far, and are to mean `columns`."""
    ours = held.attributes.column_names
    table = file.attributes
    if file.format == osm.FORMAT:
        table = osm.with_columns(table, ours)
    names = cells.in_our_names(table.column_names, ours)
    # A flag may spell a column as the file does, or in any case.
    known = {name.lower(): name for name in ours} | {
        theirs.lower(): name for theirs, name in zip(table.column_names, names, strict=True)
    }
    if columns.id != before.id:
        texts(table, columns.id, "id-column")  # Refuses a column that the file lacks.
    id_column, use = (known.get(name.lower(), name) for name in (columns.id, columns.use))

    def true_ids(rows: pa.Table, own: Texts) -> Texts:
        column = texts(renamed(rows, names), id_column if id_column in names else "")
        return either(column, ids.true_ids(own, numbers_count=file.exported is not None))

    given = true_ids(table, file.ids)
    skipped = np.array([flaw.id for flaw in file.flaws if flaw.skipped], dtype=object)
    unreadable = skipped if file.skipped is None else true_ids(file.skipped, skipped)
    held_ids = ids.true_ids(held.records.source_id, bool(before.id or file.exported))
    return Source(
        edition=replace(file, attributes=renamed(table, names)),
        columns=replace(columns, id=id_column, use=use),
        rereads_use=_use_of(columns) != _use_of(before),
        ids=given,
        keys=ids.keys(given) if by_id else np.full(len(given), "", dtype=object),
        held_keys=ids.keys(held_ids),
        unreadable_keys=[key for key in ids.keys(unreadable) if key],
        made_here=held.are_own(given),
        own_ids=texts(table, OWN_ID_COLUMN if OWN_ID_COLUMN in map(str.lower, names) else ""),
    )


def _use_of(columns: Columns) -> tuple[str, set[str], set[str]]:
    return columns.use.lower(), set(columns.residential), set(columns.unknown)
