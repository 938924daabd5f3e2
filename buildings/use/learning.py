"""All that a model learns from a city's known uses, where that improves it on held-out blocks."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from buildings.use.adaptation import Adaptation, adapt
from buildings.use.examples import SEED
from buildings.use.features import Features
from buildings.use.reasons import reasons
from buildings.use.weighing import Weighing, weigh
from core.arrays import Floats, Texts

USUAL_ERROR_SHARE = 0.25
# The review queue asks where the model is unsure, so half of its answers may well contradict it.
# From there up to the second share, corrections are ever more surely picked for being mistakes.
ONLY_MISTAKES_SHARES = (0.55, 0.85)


@dataclass(frozen=True)
class Learning:
    features: Features
    log_odds: Floats
    adaptation: Adaptation | None
    weighing: Weighing | None

    @classmethod
    def of(cls, features: Features, log_odds: Floats) -> Self:
        taught = anchored(features, log_odds)
        if (adaptation := adapt(taught, log_odds)) and adaptation.helps:
            log_odds = adaptation.log_odds
        if weighing := weigh(taught, log_odds):
            log_odds = weighing.log_odds
        return cls(features, log_odds, adaptation, weighing)

    @property
    def helps(self) -> bool:
        return bool(self.weighing or (self.adaptation and self.adaptation.helps))

    def reasons(self, credits: Floats) -> Texts:
        """`credits` are those of the model's own answers."""
        if self.adaptation and self.adaptation.helps:
            credits = credits + self.adaptation.correction.credits()
        if not self.weighing:
            return reasons(self.features, self.log_odds, credits)
        credits = credits * self.weighing.kept_share
        return reasons(self.features, self.log_odds, credits, self.weighing.weightiest())

    def clause(self) -> str:
        """For the sentence on what the answers rest on."""
        known = np.count_nonzero(~np.isnan(self.features.residential))
        if not known:
            return ""
        if self.adaptation is None:
            return f"; the known uses ({known:,}) are too few or too close together to learn from"
        source = f"{known:,} known uses" + " and the file's other columns" * bool(self.weighing)
        # No score here: it would flatter a city that the model was trained on.
        if self.helps:
            return f"; learning from {source} improved it on blocks kept aside as a test"
        return f"; learning from {source} did not improve on that"


def anchored(features: Features, log_odds: Floats) -> Features:
    """Take the model's word for some other buildings, until its mistakes have their usual share.

    Staff correct what is wrong and leave what is right, which alone would teach that all is wrong.
    """
    use, said = features.residential.copy(), log_odds >= 0
    known = ~np.isnan(use)
    is_mistake = (use != said)[known & features.corrected]
    if not is_mistake.any():
        return features
    lacking = max(is_mistake.sum() / USUAL_ERROR_SHARE - known.sum(), 0)
    count = round(lacking * float(np.interp(is_mistake.mean(), ONLY_MISTAKES_SHARES, (0, 1))))
    anchors = np.random.default_rng(SEED).permutation(np.flatnonzero(~known))[:count]
    use[anchors] = said[anchors]
    return replace(features, residential=use)
