"""Finding each building of an edition among those of the layer: by id, checked by outline."""

from dataclasses import dataclass

import numpy as np

from buildings.editions import ids
from buildings.editions.holdings import Holdings
from buildings.editions.outlines import are_same, overlaps
from buildings.editions.source import Source
from core.arrays import Floats, Integers, Mask
from core.errors import ChoiceError

NONE = -1
# The least intersection over union at which two outlines are one building.
WITH_SAME_ID, WITHOUT_ID, WITH_OTHER_ID = 0.02, 0.5, 0.9
# Ids are row numbers, or were given anew, if more than this share and count of them changed.
RENUMBERED_SHARE, RENUMBERED_COUNT = 0.1, 1
# A building may be moved to its right place, but not most of them at once.
MAX_STRAYS = 2
# An accepted roof overhangs its walls and lies off them, so this much of it is enough.
LINKED_FROM_SHARE = 0.3
# Of a shed's roof even less is, if that covers the same share of the shed.
SHED_LINKED_FROM_SHARE = 0.1


@dataclass(frozen=True)
class Pairing:
    partner: Integers
    """For each building of the edition, its row among the holdings, or `NONE`."""
    renumbered: bool
    """Whether the ids proved not to last from one edition to the next."""


def pair(held: Holdings, source: Source) -> Pairing:
    pairs = _Pairs(held, source)
    pairs.take(*ids.namesakes(np.where(held.standing, held.records.source_id, ""), source.own_ids))
    mine, theirs = ids.namesakes(np.where(held.gone, "", source.held_keys), source.keys)
    same = are_same(held.official[mine], source.edition.outlines[theirs])
    pairs.take(mine[same], theirs[same])
    renumbered = pairs.take_overlapping()
    if not renumbered:
        pairs.take_strays(mine, theirs)
    pairs.take_accepted()
    pairs.take_returning()
    return Pairing(pairs.partner, renumbered)


class _Pairs:
    def __init__(self, held: Holdings, source: Source) -> None:
        self.held, self.outlines = held, source.edition.outlines
        self.held_keys, self.keys = source.held_keys, source.keys
        self.partner = np.full(len(self.outlines), NONE)
        self.free = np.ones(len(held), dtype=bool)

    def take(self, mine: Integers, theirs: Integers, merit: Floats | None = None) -> None:
        """Pair those that are still free, the best first."""
        order = np.lexsort((theirs, mine) if merit is None else (theirs, mine, -merit))
        for one, other in zip(mine[order].tolist(), theirs[order].tolist(), strict=True):
            if self.free[one] and self.partner[other] == NONE:
                self.free[one], self.partner[other] = False, one

    def take_overlapping(self) -> bool:
        """Pair those on the same ground. Returns whether that shows the ids to be renumbered."""
        held = self.held
        mine, theirs, likeness = self._meeting(~held.gone)
        own, given = self.held_keys[mine], self.keys[theirs]
        same_id = (own == given) & (given != "")
        no_id = (own == "") | (given == "") | held.made_here[mine]
        needed = np.select([same_id, no_id], [WITH_SAME_ID, WITHOUT_ID], WITH_OTHER_ID)
        # What was accepted in place of a retired building may well get that building's id.
        merit = likeness + (same_id & held.standing[mine])
        fits = (likeness >= needed) & (same_id | held.standing[mine] | ~held.made_here[mine])
        self.take(mine[fits], theirs[fits], merit[fits])

        under_other_id = ~same_id & ~no_id & (likeness >= WITHOUT_ID)
        unclaimed = (self.partner[theirs] == mine) | (
            self.free[mine] & (self.partner[theirs] == NONE)
        )
        changed = len(np.unique(theirs[under_other_id & unclaimed]))
        if changed <= max(RENUMBERED_COUNT, RENUMBERED_SHARE * (~self.free).sum()):
            return False
        self.take(mine[under_other_id], theirs[under_other_id], likeness[under_other_id])
        return True

    def take_strays(self, mine: Integers, theirs: Integers) -> None:
        """Pair those that share an id and no ground."""
        strays = self.free[mine] & (self.partner[theirs] == NONE)
        if strays.sum() > max(MAX_STRAYS, (~self.free).sum()):
            raise ChoiceError(
                f"{strays.sum():,} buildings lie elsewhere than those with the same ids in the "
                "layer. Check that it is the right file, in the right coordinate system. If its "
                "ids are only row numbers, match by outline.",
                "match",
                ["outline"],
            )
        self.take(mine[strays], theirs[strays])

    def take_accepted(self) -> None:
        """Link a building made here to the likest of the new ones that cover enough of it."""
        rows = np.flatnonzero(self.free & self.held.made_here & self.held.standing)
        new = np.flatnonzero(self.partner == NONE)
        met = overlaps(self.held.outlines[rows], self.outlines[new])
        covered = np.bincount(met.one, met.of_one)[met.one] >= LINKED_FROM_SHARE
        covered |= (met.of_one >= SHED_LINKED_FROM_SHARE) & (met.of_other >= LINKED_FROM_SHARE)
        self.take(rows[met.one[covered]], new[met.other[covered]], met.likeness[covered])

    def take_returning(self) -> None:
        """A building that an edition left out by mistake comes back as itself."""
        mine, theirs, likeness = self._meeting(self.held.gone)
        same_id = self.held_keys[mine] == self.keys[theirs]
        with_id = self.keys[theirs] != ""
        fits = likeness >= np.where(same_id & with_id, WITH_SAME_ID, WITH_OTHER_ID)
        self.take(mine[fits], theirs[fits], (likeness + same_id)[fits])

    def _meeting(self, among: Mask) -> tuple[Integers, Integers, Floats]:
        """The free pairs that overlap, by the official outline or by ours, and their likeness."""
        held, new = self.held, np.flatnonzero(self.partner == NONE)
        rows = np.flatnonzero(among & self.free)
        twice = rows[held.reshaped_here[rows]]
        both = np.concatenate([held.official[rows], held.outlines[twice]])
        met = overlaps(both, self.outlines[new])
        return np.concatenate([rows, twice])[met.one], new[met.other], met.likeness
