"""Gives outlines their letters, with a trained network in ONNX Runtime."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Self

import numpy as np
import onnxruntime

from buildings.shape.blocks import PLAIN_FROM_SHARE, measure_blocks
from buildings.shape.cleaning import clean
from buildings.shape.features import side_features
from buildings.shape.rings import Points, Rings
from core.arrays import Floats, Geometries, Integers, Texts
from core.cards import Card
from core.errors import EavesError

SHAPES: tuple[str, ...] = ("E", "F", "H", "I", "L", "O", "T", "U", "Y", "Z", "other")
LONG, SQUARE = SHAPES.index("I"), SHAPES.index("O")

SHIPPED = Path(__file__).parent / "weights"
NETWORK_NAME = "network.onnx"
BATCH_OUTLINES = 8192
# Few enough for a layer's values to stay in the processor's cache.
RUN_SIDES = 1024


@dataclass(frozen=True)
class ShapeModel:
    card: Card
    session: onnxruntime.InferenceSession

    @classmethod
    def load(cls, folder: Path | None = None) -> Self:
        """Load a folder that `train shape` wrote, or else the shipped weights."""
        folder = folder or SHIPPED
        card = Card.read(folder)
        if card.task != "shape":
            raise EavesError(f"{folder} holds a {card.task} model. Give a shape model.")
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1  # each run is too small to share out
        try:
            session = onnxruntime.InferenceSession((folder / NETWORK_NAME).read_bytes(), options)
        except Exception as error:  # ONNX Runtime's errors have no narrower base
            raise EavesError(
                f"The model in {folder} has no readable {NETWORK_NAME}. Copy or train it again."
            ) from error
        return cls(card, session)

    def probabilities(self, outlines: Geometries) -> Floats:
        """The chance of each of `SHAPES`, for polygons in a planar CRS: (outlines, shapes)."""
        result = np.empty((len(outlines), len(SHAPES)))
        for rows, corners in corner_groups(outlines, self._cleans):
            result[rows] = (
                self._with_blocks_measured(corners)
                if self._cleans
                else self._run("probabilities", corners)
            )
        return result

    def embeddings(self, outlines: Geometries) -> Floats:
        """The network's pooled vector for each outline, of unit length. Like shapes lie near."""
        result = np.empty((len(outlines), self.session.get_outputs()[1].shape[1]), np.float32)
        for rows, corners in corner_groups(outlines, self._cleans):
            result[rows] = self._run("embedding", corners)
        return result

    @property
    def _cleans(self) -> bool:
        return self.card.settings["cleans"]

    def _with_blocks_measured(self, corners: Points) -> Floats:
        """Plain rectangles skip the network, and length over width shares out I and O."""
        fill, long = measure_blocks(corners)
        plain = fill >= PLAIN_FROM_SHARE
        chances = np.zeros((len(corners), len(SHAPES)))
        if not plain.all():
            chances[~plain] = self._run("probabilities", corners[~plain])
        block = np.minimum(plain + chances[:, LONG] + chances[:, SQUARE], 1)
        chances[:, LONG], chances[:, SQUARE] = block * long, block * (1 - long)
        return chances

    def _run(self, output: str, corners: Points) -> Floats:
        sides = side_features(corners)
        step = max(RUN_SIDES // corners.shape[1], 1)
        runs = (sides[start : start + step] for start in range(0, len(sides), step))
        return np.concatenate([self.session.run([output], {"sides": run})[0] for run in runs])


def likeliest(probabilities: Floats) -> Texts:
    """The shape that each row of `ShapeModel.probabilities` favours."""
    return np.array(SHAPES, dtype=object)[probabilities.argmax(axis=1)]


def corner_groups(outlines: Geometries, cleaned: bool) -> Iterator[tuple[Integers, Points]]:
    """Yield rows with equally many corners, and those corners, a bounded batch at a time."""
    for start in range(0, len(outlines), BATCH_OUTLINES):
        rings = Rings.outer(outlines[start : start + BATCH_OUTLINES])
        for rows, corners in (clean(rings) if cleaned else rings).groups():
            yield start + rows, corners
