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
from imagery.changes.heights import Standing
from imagery.changes.matching import Matching

ODDS_PER_LOG_MARGIN = 2.0
# A roof shows a change by itself if it is as sure as this share of those that match a footprint.
SURER_THAN_SHARE = 0.5
ODDS_PER_SHARE = 8.0
HEIGHTS_FOR, HEIGHTS_AGAINST = 3.0, -6.0
# Against odds like these, a height model that disagrees leaves the case to a person.
SURE_ODDS = 3.0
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
    sureness = np.ones(len(matching.placed) + len(matching.roofs))
    for confidences, twins, groups in (
        (earlier, matching.twins.footprints, matching.footprint_groups),
        (later, matching.twins.roofs, matching.roof_groups),
    ):
        if confidences is not None and len(twins):
            ranks = np.searchsorted(np.sort(confidences[twins]), confidences, side="right")
            np.minimum.at(sureness, groups, ranks / len(twins))
    groups = np.concatenate([matching.footprint_groups, matching.roof_groups])
    sureness = sureness[groups[found.rows + (found.change == NEW) * len(matching.placed)]]
    by_size = ODDS_PER_LOG_MARGIN * np.log(found.margin)
    odds = np.minimum(by_size, ODDS_PER_SHARE * (sureness - SURER_THAN_SHARE))
    words = [
        FINDINGS[change, gained > lost].format(gained=gained, lost=lost)
        for change, gained, lost in zip(
            found.change, shapely.area(found.gained), shapely.area(found.lost), strict=True
        )
    ]
    return Testimony(odds, np.zeros(len(found), bool), np.array(words, object))


def of_imagery(found: Differences, roof_odds: Floats, is_earlier: bool = False) -> Testimony:
    """`roof_odds` are that each part shows a roof. They are NaN where it is not shown."""
    odds = np.nan_to_num(np.where(found.is_gain != is_earlier, roof_odds, -roof_odds))
    source = "The earlier imagery" if is_earlier else "The imagery"
    words = np.select(
        [np.isnan(roof_odds), roof_odds > 0, roof_odds < 0],
        [f"{source} {says}." for says in ("has a gap there", "shows a roof there", "shows none")],
        "",
    )
    return Testimony(odds, np.isnan(roof_odds), words.astype(object))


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
