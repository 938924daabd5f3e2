"""The three-way merge of what the source last said, what was done here, and a newer edition."""

from dataclasses import dataclass, fields, replace

import numpy as np

from buildings.editions import cells, ids
from buildings.editions.coverage import dropped
from buildings.editions.holdings import Holdings
from buildings.editions.outlines import are_same, only_drifted, overlaps
from buildings.editions.pairing import NONE, pair
from buildings.editions.source import Source
from buildings.editions.terms import Covers, Fate, Ours
from buildings.footprints import Footprints
from buildings.labels import Labels, either
from buildings.records import Records, read_records
from core.arrays import Integers, Mask, Texts

# A building made here is in the edition, as part of another, once this much of it is built over.
ABSORBED_FROM_SHARE = 0.5
MIN_DRIFTING = 5  # Fewer buildings may well have been moved alike.
# What is compared, and written, beside the source's own columns.
RECORDS = ("source_id", "name", "address", "floors", "recorded_use", "recorded_type")
CORRECTIONS = ("corrected_use", "corrected_type", "corrected_shape")


@dataclass(frozen=True)
class Plan:
    """One entry for each of the holdings, and then for each building that is new to the layer."""

    fate: Texts
    ours: Texts
    partner: Integers
    """Its row in the edition, or `NONE`."""
    takes_outline: Mask
    rewritten: Mask
    """Whether its attributes are to be stored anew, if only for a column's new type."""
    changed_records: dict[str, Mask]
    cells: cells.Merged
    records: Records
    covers: Covers
    renumbered: bool
    drifted: bool


def merge(held: Holdings, source: Source, covers: Covers | None = None) -> Plan:
    """Outlines and attributes merge apart, so a new address does not undo a demolition."""
    edition, count = source.edition, len(held)
    pairing = pair(held, source)
    rows = pairing.partner.copy()
    rows[rows == NONE] = count + np.arange((rows == NONE).sum())
    partner = np.full(max(count, rows.max() + 1), NONE)
    partner[rows] = np.arange(len(rows))

    def padded(mask: Mask, for_new: bool = False) -> Mask:
        return np.pad(mask, (0, len(partner) - count), constant_values=for_new)

    found = partner[:count] != NONE
    as_official, drifted = _as_official(held, edition, partner[:count])
    as_ours, own = as_official.copy(), found & held.reshaped_here
    as_ours[own] = are_same(held.outlines[own], edition.outlines[partner[:count][own]])
    # One of our exports has our own outlines and ids, which does not make them official.
    linked = found & held.made_here & held.standing & ~source.made_here[partner[:count]]
    reshaped = found & ~as_official & ~(as_ours & source.is_export)
    takes_outline = padded(linked | reshaped | (found & held.gone), for_new=True)

    lacking = ~found & held.standing & ~held.made_here
    judged = lacking & ~np.isin(source.held_keys, source.unreadable_keys)
    removed = np.zeros(count, dtype=bool)
    covers, removed[judged] = dropped(held.outlines[judged], edition.outlines, covers)
    waiting = ~found & held.standing & held.made_here
    built = overlaps(held.outlines[waiting], edition.outlines[partner[takes_outline]])
    removed[waiting] = np.bincount(built.one, built.of_one, waiting.sum()) >= ABSORBED_FROM_SHARE

    merged = cells.merge(held.attributes, count, edition.attributes, rows, source.columns.id)
    records = _records(held, source, merged, partner, linked)
    changed = {name: padded(_differ(held.records, records, name)) for name in RECORDS + CORRECTIONS}
    updated = (partner != NONE) & np.any([*merged.changed.values(), *changed.values()], axis=0)
    fates = {
        Fate.ADDED: padded(found & held.gone, for_new=True),
        Fate.REMOVED: padded(removed),
        Fate.LINKED: padded(linked),
        Fate.RESHAPED: takes_outline,
        Fate.UPDATED: updated,
        Fate.UNCOVERED: padded(lacking),
        Fate.UNTOUCHED: padded(held.standing),
    }
    altered = ~held.gone & ~linked & (held.made_here | held.reshaped_here | held.retired_here)
    outcomes = {
        Ours.OVERRULED: padded(altered & (removed | (reshaped & (held.retired_here | ~as_ours)))),
        Ours.KEPT: padded(altered & ~reshaped & (found | held.standing)),
    }
    fate, ours = (
        np.select(list(each.values()), list(each), "").astype(object) for each in (fates, outcomes)
    )
    retyped = [merged.table[name].is_valid().to_numpy() for name in merged.retyped]
    return Plan(
        fate=fate,
        ours=ours,
        partner=partner,
        takes_outline=takes_outline,
        rewritten=np.any([updated, *retyped], axis=0),
        changed_records=changed,
        cells=merged,
        records=records,
        covers=covers,
        renumbered=pairing.renumbered,
        drifted=drifted,
    )


def _as_official(held: Holdings, edition: Footprints, partner: Integers) -> tuple[Mask, bool]:
    """Which outlines are as the source last gave them, and whether they have drifted as one."""
    found = partner != NONE
    before, after = held.official[found], edition.outlines[partner[found]]
    same, drifted = are_same(before, after), False
    # Within one CRS, a shift is the register's own correction.
    if same.sum() < len(same) / 2 and not edition.crs.equals(held.crs, ignore_axis_order=True):
        shifted = only_drifted(before, after)
        if drifted := bool(len(same) >= MIN_DRIFTING and shifted.mean() > 1 / 2):
            same |= shifted
    as_official = np.zeros_like(found)
    as_official[found] = same
    return as_official, drifted


def _records(
    held: Holdings, source: Source, merged: cells.Merged, partner: Integers, linked: Mask
) -> Records:
    """Read the merged table as an import would, with the ids and corrections that stay."""
    count, total, edition = len(held), len(partner), source.edition

    def ours(name: str) -> Texts:
        return np.pad(getattr(held.records, name), (0, total - count), constant_values="")

    def theirs(values: Texts) -> Texts:
        return np.where(partner == NONE, "", values[partner])

    labels = {field.name: ours(field.name) for field in fields(Labels)}
    # A layer that came from an export may have recorded uses that none of its columns holds.
    reread = merged.changed.get(source.columns.use, False) | source.rereads_use
    for name in ("recorded_use", "recorded_type"):
        labels[name] = np.where(reread, "", labels[name])
    if edition.exported:
        given = {name: theirs(getattr(edition.exported, name)) for name in labels}
        other_use = (
            either(labels["corrected_use"], given["corrected_use"]) != given["corrected_use"]
        )
        given["corrected_type"][other_use] = ""
        labels = {name: either(labels[name], given[name]) for name in labels}

    source_id, official = ours("source_id"), theirs(source.ids)
    source_id[:count][linked] = ""
    # An id stays as we spell it, and an export from before a link does not take the link back.
    renamed = (official != "") & (ids.keys(official) != ids.keys(source_id))
    renamed &= (source_id == "") | ~source.made_here[partner]
    source_id[renamed] = official[renamed]
    blank = source_id == ""
    source_id[blank] = ids.stand_ins(blank.sum(), source_id) if blank.any() else []

    whole = replace(
        edition,
        geometry=np.empty(total, dtype=object),
        attributes=merged.table,
        ids=source_id,
        format="",
        exported=Labels(**labels),
    )
    return read_records(whole, replace(source.columns, id=""))


def _differ(held: Records, merged: Records, name: str) -> Mask:
    before = getattr(held, name)
    after = getattr(merged, name)[: len(before)]
    return (before != after) & ((before == before) | (after == after))  # NaN equals nothing.
