"""Whether the imagery shows a roof on a part in doubt.

The detector has already failed there, if the part is no change. So small trees also learn what a
roof looks like in this flight, from the unchanged buildings and their outlines on open ground.
"""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import NamedTuple

import lightgbm
import numpy as np
import shapely
from pyproj import CRS
from scipy.special import logit

from core.arrays import Floats, Geometries, Mask
from core.progress import Progress, between
from imagery.changes.ground import Side
from imagery.changes.looks import appearance, roof_probability
from imagery.coaching.suspects import DECOY_SPREAD_M, TREES
from imagery.detection.offsets import moved
from imagery.detection.windows import WINDOWS_AT_ONCE

MIN_EXAMPLES, MAX_EXAMPLES = 20, 600
DECOYS_TRIED_PER_EXAMPLE = 4
DETECTED_EXAMPLES = 40
MOST_ODDS = 5.0


class Sight(NamedTuple):
    """For each part. The odds are logs, for a roof, and NaN where there is no way to tell."""

    is_shown: Mask
    detected: Floats
    """The detector's odds."""
    usually_detected: float
    """Its odds on a usual roof."""
    alike: Floats
    """The odds from how it looks."""
    walls: Floats
    """Above 0 as far as the edges along its outline run with it."""


def look_at(
    parts: Geometries,
    side: Side,
    standing: Geometries,
    occupied: Geometries,
    crs: CRS,
    progress: Progress,
) -> Sight:
    """`standing` are known to show roofs, and what is not `occupied` is open ground."""
    assert side.mosaic
    random = np.random.default_rng(0)
    examples = random.permutation(standing)[:MAX_EXAMPLES]
    decoys = _on_open_ground(examples, occupied, random)
    looks = _each(
        partial(appearance, side.mosaic, crs),
        np.concatenate([parts, examples, decoys]),
        between(progress, 0, 0.4),
    )
    kinds = np.repeat([np.nan, 1, 0], [len(parts), len(examples), len(decoys)])
    is_shown = np.array([each is not None for each in looks])
    table, kinds = np.array([each for each in looks if each is not None]), kinds[is_shown]
    is_shown, is_asked = is_shown[: len(parts)], np.isnan(kinds)

    detected, alike, walls = np.full((3, len(parts)), np.nan)
    if is_shown.any():
        walls[is_shown] = table[is_asked, 0]
        if min((kinds == 1).sum(), (kinds == 0).sum()) >= MIN_EXAMPLES:
            trees = lightgbm.train(TREES, lightgbm.Dataset(table[~is_asked], kinds[~is_asked]))
            alike[is_shown] = trees.predict(table[is_asked], raw_score=True, num_threads=1)
    usual = np.nan
    if side.detector:
        asked = np.concatenate([parts, examples[:DETECTED_EXAMPLES]])
        measure = partial(roof_probability, side.mosaic, side.detector, crs)
        odds = logit(np.clip(_each(measure, asked, between(progress, 0.4, 1)), 0, 1))
        detected, known = np.split(odds.clip(-MOST_ODDS, MOST_ODDS), [len(parts)])
        usual = np.nanmedian(known) if np.isfinite(known).any() else usual
    return Sight(is_shown, detected, float(usual), alike.clip(-MOST_ODDS, MOST_ODDS), walls)


def _on_open_ground(
    outlines: Geometries, occupied: Geometries, random: np.random.Generator
) -> Geometries:
    copies = np.tile(outlines, DECOYS_TRIED_PER_EXAMPLE)
    copies = moved(copies, random.normal(0, DECOY_SPREAD_M, (len(copies), 2)))
    clashing = shapely.STRtree(occupied).query(copies, "intersects")[0]
    return np.delete(copies, clashing)[:MAX_EXAMPLES]


def _each[T](
    look: Callable[[shapely.Geometry], T], outlines: Geometries, progress: Progress
) -> list[T]:
    seen = []
    with ThreadPoolExecutor(WINDOWS_AT_ONCE) as pool:
        for each in pool.map(look, outlines, buffersize=4 * WINDOWS_AT_ONCE):
            seen.append(each)
            progress(len(seen) / len(outlines), "Looking at the imagery")
    return seen
