"""The paper's learners, in scikit-learn."""

import warnings
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import expit
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.exceptions import ConvergenceWarning
from sklearn.neural_network import MLPClassifier
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from core.arrays import Floats, Mask

# An SVM's time to train grows with the square of its examples, and to predict with their number.
MAX_SVM_PIXELS = 4000


@dataclass(frozen=True)
class Learners:
    scaler: StandardScaler
    svm: SVC
    forest: RandomForestClassifier
    network: MLPClassifier

    @classmethod
    def fitted(cls, values: Floats, is_roof: Mask) -> Self:
        """The pixels must be in random order."""
        scaler = StandardScaler().fit(values)
        scaled = scaler.transform(values)
        svm = SVC(C=4, gamma=1 / values.shape[1])
        forest = RandomForestClassifier(20, min_samples_leaf=8, max_samples=0.4, random_state=0)
        network = MLPClassifier(
            (48, 24), alpha=0.05, learning_rate_init=0.004, max_iter=15, random_state=0
        )
        with warnings.catch_warnings(action="ignore", category=ConvergenceWarning):
            return cls(
                scaler,
                svm.fit(scaled[:MAX_SVM_PIXELS], is_roof[:MAX_SVM_PIXELS]),
                forest.fit(scaled, is_roof),
                network.fit(scaled, is_roof),
            )

    def votes(self, values: Floats) -> Floats:
        """A column for each learner, from 0 to 1."""
        scaled = self.scaler.transform(values)
        others = (each.predict_proba(scaled)[:, 1] for each in (self.forest, self.network))
        return np.column_stack([expit(self.svm.decision_function(scaled)), *others])


def fit_combiner(votes: Floats, is_roof: Mask) -> GradientBoostingClassifier:
    """Stochastic gradient boosting, on votes for pixels that the learners never saw."""
    combiner = GradientBoostingClassifier(
        n_estimators=30,
        learning_rate=0.25,
        subsample=0.5,
        min_samples_leaf=30,
        init="zero",
        random_state=0,
    )
    return combiner.fit(votes, is_roof)
