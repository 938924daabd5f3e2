"""Weighs what the outlines, the imagery and the heights say of each difference.

Each gives the log of the odds that the change is real, and these add up.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import shapely
from scipy.special import expit

from core.arrays import Floats, Mask, Texts
from imagery.changes.cases import (
    AMBIGUOUS,
    DEMOLISHED,
    MODIFIED,
    NEW,
    NOT_OBSERVED,
    UNCHANGED,
)
from imagery.changes.differences import Differences
from imagery.changes.evidence import Sight
from imagery.changes.heights import Standing
from imagery.changes.matching import Matching

MOST_OUTLINE_ODDS = 3.0
# A roof shows a change by itself if it is as sure as this share of those that match a footprint.
SURER_THAN_SHARE = 0.5
ODDS_PER_SHARE = 4.0
# Set from logistic regressions on changes planted in Austin, Chicago and Hérault. A claim
# needs a roof to be there, or none. Each starts from its own odds, and adds what a `Sight` says.
ROOF_ODDS, ROOF_PER_DETECTED, ROOF_PER_ALIKE = -2.0, 0.8, 0.3
NONE_ODDS, NONE_PER_DETECTED, NONE_PER_ALIKE, NONE_PER_WALLS = -4.0, 0.45, 0.45, 2.0
USUAL_ROOF_ODDS, MOST_WALLS = 2.5, 1.0
# Those odds hold where this share of the buildings seem to have gained, or to have lost.
USUAL_SHARE, RARITY_RANGE = 0.2, (-0.5, 2.0)
HEIGHTS_FOR, HEIGHTS_AGAINST = 3.0, -6.0
# Against odds like these, a height model that disagrees leaves the case to a person.
SURE_ODDS = 2.0
# A model is older than the imagery if most of the sure new roofs lie on its flat ground.
MIN_SURE_GAINS = 3
FINDINGS = {
    (NEW, True): "A roof of {gained:,.0f} m² has no footprint.",
    (DEMOLISHED, False): "No roof was detected on this footprint of {lost:,.0f} m².",
    (MODIFIED, True): "The roof reaches {gained:,.0f} m² beyond the footprint.",
    (MODIFIED, False): "No roof was detected on {lost:,.0f} m² of the footprint.",
    (AMBIGUOUS, True): "A roof of the same size overlaps the footprint only a little.",
    (AMBIGUOUS, False): "A roof of the same size overlaps the footprint only a little.",
}


class Testimony(NamedTuple):
    odds: Floats
    is_hidden: Mask
    """Where the ground could not be seen."""
    words: Texts


class Verdicts(NamedTuple):
    change: Texts
    confidence: Floats
    reason: Texts


def of_outlines(
    found: Differences, matching: Matching, earlier: Floats | None, later: Floats | None
) -> Testimony:
    """`earlier` and `later` are the confidences of the footprints and the roofs, if any."""
    # For each group, the share of the twins that are no surer than its least sure outline.
    sureness = np.full(len(matching.placed) + len(matching.roofs), np.inf)
    for confidences, twins, groups in (
        (earlier, matching.twins.footprints, matching.footprint_groups),
        (later, matching.twins.roofs, matching.roof_groups),
    ):
        if confidences is not None and len(twins):
            ranks = np.searchsorted(np.sort(confidences[twins]), confidences, side="right")
            np.minimum.at(sureness, groups, ranks / len(twins))
    groups = np.concatenate([matching.footprint_groups, matching.roof_groups])
    sureness = sureness[groups[found.rows + (found.change == NEW) * len(matching.placed)]]
    by_size = np.log(found.margin).clip(max=MOST_OUTLINE_ODDS)
    odds = np.minimum(by_size, ODDS_PER_SHARE * (sureness - SURER_THAN_SHARE))
    words = [
        FINDINGS[change, gained > lost].format(gained=gained, lost=lost)
        for change, gained, lost in zip(
            found.change, shapely.area(found.gained), shapely.area(found.lost), strict=True
        )
    ]
    return Testimony(odds, np.zeros(len(found), bool), np.array(words, object))


def of_imagery(
    found: Differences, sight: Sight, unchanged: int, is_earlier: bool = False
) -> Testimony:
    """`unchanged` counts the twins: the more differences beside them, the less each one means."""
    # If only one of the two can tell, it speaks for both.
    detected = np.where(np.isnan(sight.detected), sight.alike, sight.detected)
    alike = np.where(np.isnan(sight.alike), detected, sight.alike)
    usual = USUAL_ROOF_ODDS if np.isnan(sight.usually_detected) else sight.usually_detected
    for_roof = ROOF_ODDS + ROOF_PER_DETECTED * (detected - usual) + ROOF_PER_ALIKE * alike
    for_none = NONE_ODDS - NONE_PER_DETECTED * detected - NONE_PER_ALIKE * alike
    for_none -= NONE_PER_WALLS * sight.walls.clip(-MOST_WALLS, MOST_WALLS)

    wants_roof = found.is_gain != is_earlier
    share = np.where(wants_roof, wants_roof.sum(), (~wants_roof).sum()) / (unchanged + len(found))
    rarity = np.log(USUAL_SHARE / share).clip(*RARITY_RANGE)
    odds = np.nan_to_num(np.where(wants_roof, for_roof, for_none) + rarity)

    source = "The earlier imagery" if is_earlier else "The imagery"
    is_roof, is_none = (detected > 0) & (alike > 0), (detected < 0) & (alike < 0)
    sayings = (
        "has a gap there",
        "shows a roof there",
        "shows no sign of a roof",
        "is unclear there",
    )
    words = np.select(
        [~sight.is_shown, is_roof, is_none, ~np.isnan(alike)],
        [f"{source} {saying}." for saying in sayings],
        "",
    )
    return Testimony(odds, ~sight.is_shown, words.astype(object))


def of_heights(
    found: Differences, there: Standing, seen: Sequence[Testimony], is_older: bool
) -> Testimony:
    """A model that is older than the imagery never speaks against a change."""
    odds = np.sum([each.odds for each in seen], axis=0)
    is_gain = found.is_gain
    flat = there.is_clear[(found.change == NEW) & (odds > 0)]
    is_older |= len(flat) >= MIN_SURE_GAINS and bool(flat.mean() > 0.5)
    agrees = np.where(is_gain, there.is_built, there.is_clear)
    disagrees = np.where(is_gain, there.is_clear, there.is_built) & (not is_older)
    source = "The older height model" if is_older else "The height model"
    words = np.full(len(found), "", object)
    words[there.is_clear] = f"{source} shows flat ground."
    words[there.is_wooded] = f"{source} shows trees."
    words[there.is_built] = [
        f"{source} shows a building {metres:.0f} m high."
        for metres in there.height_m[there.is_built]
    ]
    is_hidden = there.is_wooded & ~is_gain & (not is_older)
    return Testimony(HEIGHTS_FOR * agrees + HEIGHTS_AGAINST * disagrees, is_hidden, words)


def weigh(found: Differences, seen: Sequence[Testimony], heights: Testimony | None) -> Verdicts:
    """`seen` is what the outlines and the imagery say."""
    everything = [*seen, heights] if heights else seen
    odds = np.sum([each.odds for each in everything], axis=0)
    change = np.where(odds >= 0, found.change, UNCHANGED)
    if heights:
        change[(heights.odds < 0) & (odds - heights.odds >= SURE_ODDS)] = AMBIGUOUS
    is_hidden = np.any([each.is_hidden for each in everything], axis=0)
    change[is_hidden] = np.where(found.change[is_hidden] == DEMOLISHED, NOT_OBSERVED, UNCHANGED)
    words = zip(*(each.words for each in everything), strict=True)
    reason = np.array([" ".join(filter(None, sentences)) for sentences in words], object)
    return Verdicts(change, expit(odds) * ~np.isin(change, (UNCHANGED, NOT_OBSERVED)), reason)
