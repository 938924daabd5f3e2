"""A fitted stack as one ONNX graph, which needs neither scikit-learn nor a pickle to run."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from onnx import TensorProto, helper, numpy_helper
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.svm import SVC

from imagery.pixels.detector import FOREST, INPUT, LEARNERS, NETWORK, STACK, SVM
from imagery.pixels.learners import Learners

ML = "ai.onnx.ml"


def as_onnx(learners: Learners, combiner: GradientBoostingClassifier) -> bytes:
    graph, scaler = _Graph(), learners.scaler
    scaled = graph.add("Div", graph.add("Sub", INPUT, scaler.mean_), scaler.scale_)
    graph.add("Sigmoid", graph.svm(scaled, learners.svm), name=SVM)
    graph.add("Sigmoid", graph.network(scaled, learners.network), name=NETWORK)
    forest = [each.tree_ for each in learners.forest.estimators_]
    graph.add("Identity", graph.trees(scaled, forest, 1 / len(forest)), name=FOREST)
    boosted = [each.tree_ for (each,) in combiner.estimators_]
    votes = graph.add("Concat", *LEARNERS, axis=1)
    graph.add("Sigmoid", graph.trees(votes, boosted, combiner.learning_rate), name=STACK)

    def table(name: str, columns: int) -> Any:
        return helper.make_tensor_value_info(name, TensorProto.FLOAT, ["pixels", columns])

    outputs = [table(name, 1) for name in (*LEARNERS, STACK)]
    inputs = [table(INPUT, len(scaler.mean_))]
    whole = helper.make_graph(graph.nodes, STACK, inputs, outputs, graph.constants)
    versions = [helper.make_opsetid("", 17), helper.make_opsetid(ML, 3)]
    return helper.make_model(whole, opset_imports=versions, ir_version=9).SerializeToString()


class _Graph:
    def __init__(self) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []

    def add(self, operator: str, *inputs: str | np.ndarray, name: str = "", **options: Any) -> str:
        """An input is a constant, or the name that an earlier call returned."""
        names = [each if isinstance(each, str) else self._constant(each) for each in inputs]
        name = name or f"node {len(self.nodes)}"
        self.nodes.append(helper.make_node(operator, names, [name], **options))
        return name

    def svm(self, values: str, svm: SVC) -> str:
        """The kernel exp(-g |x - v|²), with the square expanded into a product of matrices."""
        vectors, gamma = svm.support_vectors_, svm.gamma
        cross = self.add("Gemm", values, 2 * gamma * vectors.T, -gamma * (vectors**2).sum(axis=1))
        own = self.add("Mul", self.add("ReduceSumSquare", values, axes=[1]), np.array(gamma))
        kernel = self.add("Exp", self.add("Sub", cross, own))
        return self.add("Gemm", kernel, svm.dual_coef_.T, svm.intercept_)

    def network(self, values: str, network: MLPClassifier) -> str:
        for depth, layer in enumerate(zip(network.coefs_, network.intercepts_, strict=True)):
            values = self.add("Gemm", self.add("Relu", values) if depth else values, *layer)
        return values

    def trees(self, values: str, trees: Sequence[Any], weight: float) -> str:
        """The weighted sum of the leaves: a regression's value, or a classifier's share of roof."""

        def joined(parts: Any) -> np.ndarray:
            return np.concatenate(list(parts))

        tree = joined(np.full(each.node_count, at) for at, each in enumerate(trees))
        node = joined(np.arange(each.node_count) for each in trees)
        left, right = (
            joined(t.children_left for t in trees),
            joined(t.children_right for t in trees),
        )
        is_leaf = left < 0
        return self.add(
            "TreeEnsembleRegressor",
            values,
            domain=ML,
            n_targets=1,
            nodes_treeids=tree.tolist(),
            nodes_nodeids=node.tolist(),
            nodes_modes=np.where(is_leaf, "LEAF", "BRANCH_LEQ").tolist(),
            nodes_featureids=joined(each.feature for each in trees).clip(0).tolist(),
            nodes_values=joined(each.threshold for each in trees).tolist(),
            nodes_truenodeids=left.clip(0).tolist(),
            nodes_falsenodeids=right.clip(0).tolist(),
            target_treeids=tree[is_leaf].tolist(),
            target_nodeids=node[is_leaf].tolist(),
            target_ids=[0] * int(is_leaf.sum()),
            target_weights=(weight * joined(t.value[:, 0, -1] for t in trees)[is_leaf]).tolist(),
        )

    def _constant(self, array: np.ndarray) -> str:
        name = f"constant {len(self.constants)}"
        self.constants.append(numpy_helper.from_array(np.asarray(array, np.float32), name))
        return name
