"""The known uses that a model is retrained and scored on, and whether they are fit for that."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from buildings.use.examples import MIN_KNOWN_PER_USE
from buildings.use.features import Features
from buildings.use.model import TRAINING_FILES
from core.arrays import Floats, Integers, Mask
from core.cards import Card
from core.errors import EavesError

# The demo's extract, which the shipped card lists in a sorted form.
LISTED_AS = {
    "b73e9c2c82054d654209b0127f1c3287d5900d6780a6083bf3a45ead8ba3e5ee": "fi-helsinki.osm.pbf"
}


@dataclass(frozen=True)
class Lesson:
    """A layer that has known uses or, if it spans several metric zones, a part of one."""

    layer: str
    features: Features
    sha256: str = ""
    """Of the layer's file."""
    credit: str = ""

    @property
    def known(self) -> Mask:
        return ~np.isnan(self.features.residential)

    def was_learnt_by_heart(self, card: Card) -> bool:
        """Whether a model was fitted to this very file, with no blocks held out."""
        files = card.settings.get(TRAINING_FILES, {})
        return self.sha256 in files.values() or LISTED_AS.get(self.sha256) in files


def of_known[Array: (Floats, Integers, Mask)](
    lessons: Sequence[Lesson], each: Sequence[Array]
) -> Array:
    """Join an array for each lesson, keeping the buildings whose use is known."""
    return np.concatenate([one[lesson.known] for lesson, one in zip(lessons, each, strict=True)])


def known_uses(lessons: Sequence[Lesson]) -> Mask:
    """True for residential."""
    return of_known(lessons, [lesson.features.residential for lesson in lessons]) == 1


def layer_names(lessons: Sequence[Lesson]) -> str:
    return ", ".join(dict.fromkeys(lesson.layer for lesson in lessons))


def require_enough(homes: int, others: int) -> None:
    if min(homes, others) < MIN_KNOWN_PER_USE:
        raise EavesError(
            f"This needs at least {MIN_KNOWN_PER_USE} residential and {MIN_KNOWN_PER_USE} other "
            f"buildings whose use is recorded or corrected, and has {homes:,} and {others:,}. "
            "Give some more buildings their use under Review."
        )


def require_spread(lessons: Sequence[Lesson]) -> None:
    """Whichever fold is held out, both uses must be left to learn from."""
    home = known_uses(lessons) if lessons else np.empty(0, bool)
    require_enough(int(home.sum()), int((~home).sum()))  # Copies of an outline now count once.
    folds = of_known(lessons, [lesson.features.ground_folds for lesson in lessons])
    for use, words in ((home, "residential"), (~home, "non-residential")):
        if len(np.unique(folds[use])) < 2:
            raise EavesError(
                f"The known {words} buildings lie too close together to test a model on other "
                "ground. Under Review, add some in other districts, 500 m or more away."
            )
