"""Everything that the use classifier may look at."""

from dataclasses import dataclass

from buildings.clues import Clues
from buildings.context import Context
from core.arrays import Floats, Geometries, Integers, Mask


@dataclass(frozen=True)
class Scene:
    """A city's buildings and their surroundings, in one local projection, in metres."""

    outlines: Geometries
    context: Context
    residential: Floats
    """The known use: 1, 0, or NaN where nobody has recorded it."""
    corrected: Mask
    """Whether it was staff who gave it."""
    use_type: Integers
    """The known type's place in `USE_TYPES`, or -1."""
    floors: Floats
    """NaN where not recorded."""
    has_name: Mask
    has_address: Mask
    clues: Clues
    radiance: Floats
    """Night light at each building, NaN where there is none."""
    ground_folds: Integers
    """Each building's fold, which follows from its place on the globe alone."""
