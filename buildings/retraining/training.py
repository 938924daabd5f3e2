"""Makes a use model from the shipped one and an installation's known uses."""

from collections.abc import Sequence
from dataclasses import replace
from typing import cast

from buildings.retraining.fitting import fit
from buildings.retraining.lessons import Lesson, known_uses, layer_names, of_known
from buildings.use.model import UseModel, digest
from buildings.use.trees import Trees
from core.progress import Progress, silent
from core.scores import macro_f1
from core.versions.comparison import SCORE_DECIMALS

METHOD = "retrained"


def retrain(shipped: UseModel, lessons: Sequence[Lesson], progress: Progress = silent) -> UseModel:
    """Always from the shipped trees, so that a use that has since been corrected is forgotten."""
    cities, home = [lesson.features for lesson in lessons], known_uses(lessons)
    classifier = fit(cast(Trees, shipped.classifier), cities, progress)
    score = macro_f1(home, of_known(lessons, [*map(classifier.log_odds, cities)]) >= 0)
    sha256 = digest(classifier.to_bytes())
    card = replace(
        shipped.card,
        method=METHOD,
        version=f"use-{METHOD}-{sha256[:8]}",
        data=f"{len(home):,} known uses in {layer_names(lessons)}, on top of the shipped model",
        credits=sorted({*shipped.card.credits, *(lesson.credit for lesson in lessons)} - {""}),
        inputs=classifier.inputs,
        scores={"same city": {"mean": {"macro-F1": round(score, SCORE_DECIMALS)}}},
        command="",
        settings=shipped.card.settings | {"sha256": sha256},
    )
    return UseModel(card, classifier, shipped.types)
