"""The vector by which a footprint is found. It is of unit length, and like outlines lie near."""

import numpy as np

from buildings.lookalikes.harmonics import harmonics, standardised
from buildings.shape.model import ShapeModel
from core.arrays import Floats, Geometries, Integers
from core.crs import WGS84, metric_zones, reproject
from core.ranges import batches

RECIPE = 1  # Raise it whenever `vectors` changes, and the stored ones are made again.
RADII_SIZES = np.array([0.3, 0.5, 0.7, 1, 1.5, 3])
ORDERS, STEPS = 7, 64
OUTLINES_AT_ONCE = 500  # Few enough for their steps to stay in the processor's cache.


def version(model: ShapeModel) -> str:
    """Only vectors of one version can be compared."""
    return f"{RECIPE} {model.card.version}"


def projected(outlines: Geometries) -> Geometries:
    """WGS 84 outlines in metres. Each keeps its shape and size, but not its place among others."""
    planar = np.empty_like(outlines)
    for rows, crs in metric_zones(outlines):
        planar[rows] = reproject(outlines[rows], WGS84, crs)
    return planar


def vectors(model: ShapeModel, outlines: Geometries, courtyards: Integers) -> Floats:
    """A row for each planar outline, whatever its place, size, turn, mirroring and vertices.

    The network's embedding gives the letter, the harmonics' magnitudes give the proportions, and
    the last number says whether there is a courtyard.
    """
    proportions = [
        abs(harmonics(standardised(outlines[rows]), RADII_SIZES, ORDERS, STEPS))
        for rows in batches(len(outlines), OUTLINES_AT_ONCE)
    ]
    flat = np.concatenate(proportions).reshape(len(outlines), -1)
    joined = np.column_stack([model.embeddings(outlines), flat, courtyards > 0]).astype(np.float32)
    return joined / np.linalg.norm(joined, axis=1, keepdims=True)
