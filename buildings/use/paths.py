"""Shares out the answer of boosted trees among the features that their paths split on.

Each split moves the expected answer from that of its node to that of the branch taken, and its
feature is credited with the move (Saabas's method). It costs no more than predicting does.
"""

from collections.abc import Iterator
from typing import Any

import lightgbm
import numpy as np
from scipy.sparse import csr_array

from buildings.use.reasons import THEMES, theme_of
from core.arrays import Floats


class Paths:
    """For each leaf, what its path credits to each theme of features."""

    def __init__(self, booster: lightgbm.Booster) -> None:
        self._booster, self._themes = booster, [*map(theme_of, booster.feature_name())]
        trees = booster.dump_model()["tree_info"]
        sizes = [tree["num_leaves"] for tree in trees]
        self._first_leaf = np.cumsum(sizes) - sizes
        self._credits = np.zeros((sum(sizes), len(THEMES)), dtype=np.float32)
        for first, tree in zip(self._first_leaf, trees, strict=True):
            for leaf, credits in self._leaves(tree["tree_structure"], np.zeros(len(THEMES))):
                self._credits[first + leaf] = credits

    def credits(self, values: Floats) -> Floats:
        """A column for each theme. A row sums to the trees' answer, less the same constant."""
        leaves = self._booster.predict(values, pred_leaf=True, num_threads=1) + self._first_leaf
        starts = np.arange(len(values) + 1) * len(self._first_leaf)
        reached = np.ones(leaves.size, dtype=np.float32), leaves.ravel(), starts
        return csr_array(reached, shape=(len(values), len(self._credits))) @ self._credits

    def _leaves(self, node: dict[str, Any], so_far: Floats) -> Iterator[tuple[int, Floats]]:
        if "split_feature" not in node:
            yield node.get("leaf_index", 0), so_far
            return
        for child in (node["left_child"], node["right_child"]):
            credits = so_far.copy()
            value = child.get("internal_value", child.get("leaf_value"))
            credits[self._themes[node["split_feature"]]] += value - node["internal_value"]
            yield from self._leaves(child, credits)
