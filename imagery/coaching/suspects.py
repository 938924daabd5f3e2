"""Finds the footprints that look wrong, and the roofs that have none.

The shipped detector alone would set aside just what it has most to learn: the roofs that it misses
and the car parks that fool it. So small trees learn from this register what a footprint looks like
here, against the same outlines laid on open ground, and a suspect needs both to agree.
"""

from collections.abc import Sequence

import cv2
import lightgbm
import numpy as np
import shapely

from core.arrays import Floats, Geometries, Integers, Mask
from core.polygons import shared_areas
from imagery.coaching.drawing import Drawing
from imagery.coaching.training_set import Chip
from imagery.detection.examples import GROUND
from imagery.detection.offsets import moved
from imagery.detection.survey import Detections

MIN_SUSPECT_M2 = 25.0
# Outlines are unrelated if they share less than this of their area.
UNRELATED_BELOW_SHARE = 0.1
MIN_ROOF_CONFIDENCE = 0.8
BARE_BELOW, ROOF_FROM = 0.3, 0.7
DECOYS_PER_FOOTPRINT = 2
DECOY_SPREAD_M = 30.0
MAX_EXAMPLES = 3000
FOLDS = 3
TREES = {
    "objective": "binary",
    "is_unbalance": True,
    "num_iterations": 60,
    "num_leaves": 8,
    "min_data_in_leaf": 8,
    "deterministic": True,
    "force_col_wise": True,
    "num_threads": 1,
    "verbosity": -1,
}
SQUARE = np.ones((3, 3), np.uint8)


def find_suspects(
    chips: Sequence[Chip], footprints: Geometries, roofs: Detections, settled: Geometries
) -> tuple[Integers, Geometries]:
    """Which footprints look bare, and the roofs that look unlisted. All are in the chips' CRS.

    Nothing is suspect in the places that a reviewer has `settled`.
    """
    sure = roofs[roofs.confidences >= MIN_ROOF_CONFIDENCE].outlines
    strays = sure[_stand_alone(sure, np.concatenate([footprints, settled]))]
    random = np.random.default_rng(0)
    copies = np.tile(random.permutation(footprints)[:MAX_EXAMPLES], DECOYS_PER_FOOTPRINT)
    decoys = moved(copies, random.normal(0, DECOY_SPREAD_M, (len(copies), 2)))
    decoys = decoys[_stand_alone(decoys, np.concatenate([footprints, sure]))]

    looks = np.vstack([_looks(chips, each) for each in (footprints, decoys, strays)])
    kinds = np.repeat([1, 0, np.nan], [len(footprints), len(decoys), len(strays)])
    likeness = _likeness_to_footprints(looks, kinds)
    is_unseen = _stand_alone(footprints, np.concatenate([roofs.outlines, settled]))
    bare = is_unseen & (likeness[kinds == 1] < BARE_BELOW)
    unlisted = strays[likeness[np.isnan(kinds)] >= ROOF_FROM]
    return np.flatnonzero(bare), shapely.difference(unlisted, shapely.union_all(settled))


def _stand_alone(outlines: Geometries, others: Geometries) -> Mask:
    """Which are large enough to judge, and unrelated to the others."""
    one, _, shared = shared_areas(outlines, others)
    area = shapely.area(outlines)
    covered = np.bincount(one, shared, len(outlines))
    return (area >= MIN_SUSPECT_M2) & (covered < UNRELATED_BELOW_SHARE * area)


def _looks(chips: Sequence[Chip], outlines: Geometries) -> Floats:
    """Colour and texture within each outline, and along its edge. NaN if no chip shows it."""
    drawing, bands = Drawing(outlines), chips[0].example.pixels.shape[2]
    sums = np.zeros((2, len(outlines) + 1, 2 * bands + 2))
    for chip in chips:
        labels, pixels = drawing.on(chip).example.labels, chip.example.pixels
        grey = pixels.mean(axis=2, dtype=np.float32)
        slope = cv2.magnitude(cv2.Sobel(grey, -1, 1, 0), cv2.Sobel(grey, -1, 0, 1))
        built = labels > GROUND
        on_edge = cv2.erode(built.view(np.uint8), SQUARE)[built] == 0
        colour = pixels[built].astype(float)
        values = np.column_stack([np.ones(len(colour)), slope[built], colour, colour**2])
        np.add.at(sums, (on_edge.astype(int), labels[built]), values)
    with np.errstate(invalid="ignore", divide="ignore"):
        inside, edge = sums[:, 1:, 1:] / sums[:, 1:, :1]
        slope, colour, square = np.hsplit(inside, [1, 1 + bands])
        tint = colour / colour.mean(axis=1, keepdims=True)
        spread = np.sqrt(np.abs(square - colour**2))
        return np.hstack([slope, colour, tint, spread, edge[:, :1], edge[:, :1] / slope])


def _likeness_to_footprints(looks: Floats, kinds: Floats) -> Floats:
    """From trees that never saw that outline. NaN if it is unseen, or there is too little."""
    seen, fold = ~np.isnan(looks[:, 0]), np.arange(len(kinds)) % FOLDS
    likeness = np.full(len(kinds), np.nan)
    for left_out in range(FOLDS):
        rest, asked = seen & ~np.isnan(kinds) & (fold != left_out), seen & (fold == left_out)
        if len(set(kinds[rest])) == 2 and asked.any():
            trees = lightgbm.train(TREES, lightgbm.Dataset(looks[rest], kinds[rest]))
            likeness[asked] = trees.predict(looks[asked], num_threads=1)
    return likeness
