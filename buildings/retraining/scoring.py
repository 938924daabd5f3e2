"""Scores two use models on the same buildings, each with the known uses of its block hidden."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from buildings.retraining.lessons import Lesson, known_uses, layer_names, of_known
from buildings.use.evaluation import adapted_without_fold
from buildings.use.model import UseModel
from core.arrays import Floats, Integers, Mask
from core.progress import Progress, silent
from core.scores import calibration_error, confusion, macro_f1
from core.versions.comparison import SCORE_DECIMALS, Comparison, Figure, Outcome, Trial

CLASSES = {"Residential": True, "Other": False}
JACKKNIFE_GROUPS = 20
MARGIN_STANDARD_ERRORS = 2
# On a fair sample of a city, a model is seldom wrong this often.
MAX_FAIR_MENDED_SHARE = 1 / 3


def compare(
    candidate: UseModel, current: UseModel, lessons: Sequence[Lesson], progress: Progress = silent
) -> Comparison:
    cities, home = [lesson.features for lesson in lessons], known_uses(lessons)
    blocks = of_known(lessons, [city.blocks for city in cities])
    corrected = of_known(lessons, [city.corrected for city in cities])
    alone, adapted = [], []
    for done, model in enumerate((candidate, current)):
        progress(done / 2, "Testing on blocks that were kept aside")
        judge = model.classifier
        alone.append(of_known(lessons, [judge.log_odds(city) for city in cities]))
        answers = [adapted_without_fold(city, judge, city.ground_folds) for city in cities]
        adapted.append(of_known(lessons, answers))

    mended = float(np.mean(corrected & ((alone[1] >= 0) != home)))

    def trial(title: str, explanation: str, new: Floats, old: Floats) -> Trial:
        return Trial(
            title,
            explanation,
            candidate=_outcome(home, expit(new)),
            current=_outcome(home, expit(old)),
            trivial=_outcome(home, np.full(len(home), home.mean())),
            margin=_margin(home, new >= 0, old >= 0, blocks),
        )

    return Comparison(
        basis=f"Tested on {len(home):,} buildings of known use in {layer_names(lessons)}. "
        "For each, the known uses of its whole 500 m block were hidden.",
        measure="The score (macro-F1) counts both uses equally, however rare one of them is. "
        "100% means no mistakes.",
        baseline=f"Always “{'residential' if home.mean() >= 0.5 else 'non-residential'}”",
        classes=[*CLASSES],
        trials=[
            trial(
                "In layers with known uses",
                "What classifying these layers again will give. Any model learns from a layer's "
                "own known uses as it classifies, so a retrained one differs here only if it knows "
                "other layers, or many thousands of uses.",
                *adapted,
            ),
            trial(
                "In layers with no known uses",
                "What the same buildings would get in a layer that records nothing, such as "
                "detected buildings or a fresh delivery of outlines.",
                *alone,
            ),
        ],
        cautions=_cautions([candidate, current], lessons, mended),
    )


def _outcome(home: Mask, probability: Floats) -> Outcome:
    said = probability >= 0.5
    figures = {
        "Right answers": np.mean(said == home),
        "Homes found": np.mean(said[home]),
        "Other buildings found": np.mean(~said[~home]),
        "Confidence is off by": calibration_error(probability, home),
    }
    return Outcome(
        round(macro_f1(home, said), SCORE_DECIMALS),
        [Figure(label, round(float(value), SCORE_DECIMALS)) for label, value in figures.items()],
        confusion(home, said, [*CLASSES.values()]),
    )


def _margin(home: Mask, new: Mask, old: Mask, blocks: Integers) -> float:
    """Of the difference in macro-F1, by leaving out one group of blocks at a time."""
    groups = blocks % JACKKNIFE_GROUPS
    rests = [groups != group for group in np.unique(groups)]
    if len(rests) < 2:
        return 1.0
    gains = [macro_f1(home[rest], new[rest]) - macro_f1(home[rest], old[rest]) for rest in rests]
    standard_error = np.std(gains) * np.sqrt(len(gains) - 1)
    return round(float(MARGIN_STANDARD_ERRORS * standard_error), SCORE_DECIMALS)


def _cautions(models: Sequence[UseModel], lessons: Sequence[Lesson], mended: float) -> list[str]:
    cautions = []
    seen = [each for each in lessons if any(each.was_learnt_by_heart(m.card) for m in models)]
    if seen:
        cautions.append(
            f"{layer_names(seen)} was among the files that one or both of these models were first "
            "trained on, so its buildings are no fair test. Expect lower scores on other data."
        )
    if mended > MAX_FAIR_MENDED_SHARE:
        cautions.append(
            f"{mended:.0%} of these uses correct mistakes of the model in use, so they are no fair "
            "sample, and favour any other model. Confirm the uses of some ordinary buildings too."
        )
    return cautions
