"""The paper's method: a DeepFM on its own features, run by ONNX Runtime."""

from typing import ClassVar, Self

import numpy as np
import onnxruntime

from buildings.use.features import PAPER_FEATURES, Features
from core.arrays import Floats
from core.ranges import batches

ROWS_AT_ONCE = 8192
ALL_PARTS = "wide fm deep"


class DeepFM:
    """The graph bins the raw features itself, so it is all that a model needs."""

    FILE_NAME: ClassVar[str] = "deepfm.onnx"
    inputs = list(PAPER_FEATURES)

    def __init__(self, graph: bytes) -> None:
        self._graph = graph
        self._session = onnxruntime.InferenceSession(graph, providers=["CPUExecutionProvider"])

    @classmethod
    def from_bytes(cls, weights: bytes) -> Self:
        return cls(weights)

    def to_bytes(self) -> bytes:
        return self._graph

    def log_odds(self, features: Features) -> Floats:
        values = features.select(self.inputs)
        inputs = ({"features": values[rows]} for rows in batches(len(values), ROWS_AT_ONCE))
        return np.concatenate([self._session.run(None, batch)[0] for batch in inputs])
