"""What `core.versions` is told of detectors."""

from pathlib import Path

import numpy as np
from django.utils.translation import gettext_noop

from core.cards import Card
from core.errors import EavesError
from core.progress import Progress
from core.versions.comparison import Comparison
from core.versions.kinds import Kind
from imagery.coaching.exam import HELD_OUT
from imagery.detection.detector import SHIPPED, load_detector
from imagery.detectors import runs_on
from imagery.training.models import StoredSet
from imagery.training.scoring import contest

SAMPLE_PIXELS = 64


def _try_out(folder: Path) -> None:
    detector = load_detector(folder)
    detector.find(np.zeros((SAMPLE_PIXELS, SAMPLE_PIXELS, len(detector.bands)), np.uint8))


def _compare(candidate: Path, current: Path, progress: Progress) -> Comparison:
    """On the newest training set that both can run on."""
    cards = Card.read(candidate), Card.read(current)
    for stored in StoredSet.objects.filter(held_out__gt=0):
        if all(runs_on(card, stored.bands) for card in cards):
            chosen = stored.load(stored.decisions())
            return contest(candidate, current, chosen, stored.name, progress).comparison
    raise EavesError(
        "There is no training set that both detectors can be tested on. "
        "Make one from imagery with their bands, and a layer of footprints."
    )


DETECTOR = Kind(
    title=gettext_noop("Detector"),
    purpose=gettext_noop("Finds the buildings in orthophotos, and draws their outlines."),
    shipped=SHIPPED,
    headlines={
        gettext_noop("Score on ground that it never saw"): (HELD_OUT, "object F1"),
        gettext_noop("Score in a suburb that it never saw"): ("inria_chips test", "object F1"),
    },
    try_out=_try_out,
    compare=_compare,
)
