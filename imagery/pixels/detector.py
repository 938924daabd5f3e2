"""Runs a trained stack in ONNX Runtime.

The network is the quickest learner, so it looks at every pixel first. The whole stack then judges
only those that it is unsure of.
"""

from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime

from core.arrays import Floats
from core.cards import Card
from core.errors import EavesError
from core.ranges import batches
from imagery.detection.calibration import stretched
from imagery.detection.roofs import Roofs
from imagery.pixels.cleaning import clean
from imagery.pixels.features import Enhancement, features
from imagery.rasters.grid import Pixels

METHOD = "pixels"
GRAPH_NAME = "stack.onnx"
INPUT = "features"
LEARNERS = SVM, FOREST, NETWORK = "SVM", "random forest", "neural network"
STACK = "stack"
SURE_WITHIN = 0.05
# Few enough for the SVM's kernel to stay in the processor's cache.
PIXELS_AT_ONCE = 1024


class Stack:
    def __init__(self, graph: bytes) -> None:
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # Windows run side by side instead.
        options.log_severity_level = 4  # Its errors are raised.
        self._session = onnxruntime.InferenceSession(graph, options)
        self._only_what_is_asked = onnxruntime.RunOptions()
        self._only_what_is_asked.only_execute_path_to_fetches = True

    def answers(self, names: Sequence[str], values: Floats) -> Floats:
        """A row for each of these learners, with its probability of roof for each pixel."""
        answers = np.empty((len(names), len(values)), np.float32)
        for rows in batches(len(values), PIXELS_AT_ONCE):
            run = self._session.run(names, {INPUT: values[rows]}, self._only_what_is_asked)
            answers[:, rows] = np.hstack(run).T
        return answers

    def probabilities(self, values: Floats) -> Floats:
        (answers,) = self.answers([NETWORK], values)
        unsure = np.abs(answers - 0.5) < 0.5 - SURE_WITHIN
        (answers[unsure],) = self.answers([STACK], values[unsure])
        return answers


class PixelDetector:
    window_pixels = 768

    def __init__(self, card: Card, graph: bytes) -> None:
        self.card, self.stack, self.bands = card, Stack(graph), tuple(card.inputs)
        self.metres_per_pixel = float(card.settings["metres_per_pixel"])
        if not 0.05 <= self.metres_per_pixel <= 2:
            raise ValueError("metres_per_pixel must be between 0.05 and 2")
        self.enhancement = Enhancement(card.settings["levels"], card.settings["component"])

    def find(self, pixels: Pixels) -> Roofs:
        values = features(pixels, self.bands, self.enhancement, self.metres_per_pixel)
        roof = self.stack.probabilities(values.reshape(-1, values.shape[2]))
        roofs = clean(roof.reshape(values.shape[:2]), self.metres_per_pixel)
        return Roofs(roofs.labels, stretched(roofs.confidences, self.card.settings["cut"]))


def load(folder: Path, card: Card) -> PixelDetector:
    try:
        detector = PixelDetector(card, (folder / GRAPH_NAME).read_bytes())
        detector.find(np.zeros((32, 32, len(card.inputs)), np.uint8))
    except Exception as error:  # ONNX Runtime's errors have no narrower base
        raise EavesError(
            f"The detector in {folder} cannot run as its card describes it: {error}. "
            "Copy or train it again."
        ) from error
    return detector
