"""What reviewers have settled on one flight, which counts before the register and the detector."""

from dataclasses import dataclass, field

import numpy as np
import shapely

from core.arrays import Geometries, Mask
from core.polygons import shared_areas

# An outline belongs to the places that cover this much of it.
WITHIN_FROM_SHARE = 0.5


def _nothing() -> Geometries:
    return np.empty(0, object)


@dataclass(frozen=True)
class Decisions:
    """In the mosaic's metric CRS, and where the imagery shows them: no offset is to be added."""

    places: Geometries = field(default_factory=_nothing)
    """One for each decision: the ground that it settles."""
    roofs: Geometries = field(default_factory=_nothing)
    """The buildings in those places. The rest of each place is certain ground."""
    unsure: Geometries = field(default_factory=_nothing)
    """The places that are in doubt, and teach nothing."""


def within(outlines: Geometries, places: Geometries) -> Mask:
    one, _, shared = shared_areas(outlines, places)
    return np.bincount(one, shared, len(outlines)) >= WITHIN_FROM_SHARE * shapely.area(outlines)
