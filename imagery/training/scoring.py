"""Sets one detector beside another, on the held-out areas of a stored training set."""

from dataclasses import dataclass
from pathlib import Path

from core.progress import Progress, between
from core.versions.comparison import SCORE_DECIMALS, Comparison, Figure, Outcome, Trial
from imagery.coaching.exam import Exam, examine
from imagery.coaching.grounds import seen_share
from imagery.coaching.training_set import TrainingSet
from imagery.detection.detector import load_detector
from imagery.detection.scores import MIN_AREA_M2

STANDARD_ERRORS_IN_MARGIN = 2
RELIABLE_FROM_BUILDINGS = 50


@dataclass(frozen=True)
class Contest:
    candidate: Exam
    current: Exam
    comparison: Comparison


def contest(
    candidate: Path, current: Path, chosen: TrainingSet, name: str, progress: Progress
) -> Contest:
    new = examine(load_detector(candidate), chosen, between(progress, 0, 0.5))
    old = examine(load_detector(current), chosen, between(progress, 0.5, 1))
    buildings = new.total.true
    cautions = [
        f"{who} was trained on {share:.0%} of this ground, so its scores here may be too high."
        for who, folder in (("This version", candidate), ("The detector in use", current))
        if (share := seen_share(folder, chosen))
    ]
    if buildings < RELIABLE_FROM_BUILDINGS:
        cautions.append("With so few buildings to test on, the scores are rough.")
    trial = Trial(
        title="On the held-out areas",
        explanation="Whole areas of the imagery that were kept out of the training.",
        candidate=_outcome(new),
        current=_outcome(old),
        trivial=None,
        margin=round(STANDARD_ERRORS_IN_MARGIN * new.margin(old), SCORE_DECIMALS),
    )
    comparison = Comparison(
        basis=f"The {buildings:,} held-out buildings of “{name}” with {MIN_AREA_M2} m² or more.",
        measure="The score is object F1. It falls with each missed building and each false alarm, "
        "and an outline counts if it shares half of its ground with the register's.",
        baseline="",
        classes=["building", "no building"],
        trials=[trial],
        cautions=cautions,
    )
    return Contest(new, old, comparison)


def _outcome(exam: Exam) -> Outcome:
    figures, total = exam.figures(), exam.total
    return Outcome(
        score=figures["object F1"],
        figures=[
            Figure("Precision", figures["precision"]),
            Figure("Recall", figures["recall"]),
            Figure("Pixel IoU", figures["pixel IoU"]),
            Figure("Speed", round(exam.seconds_per_km2, 1), "s/km²"),
        ],
        confusion=[[total.matched, total.true - total.matched], [total.found - total.matched, 0]],
    )
