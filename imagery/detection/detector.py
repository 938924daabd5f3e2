"""The one thing that every detector does, and the loading of one from its folder."""

from importlib import import_module
from pathlib import Path
from typing import Protocol

import onnxruntime

from core.cards import Card
from core.errors import EavesError
from imagery.detection.roofs import Roofs
from imagery.rasters.grid import Pixels

SHIPPED = Path(__file__).parent / "weights"
TASK = "detector"
DEFAULT_MIN_CONFIDENCE = 0.6
# For each method that a card may name, the module whose `load(folder, card)` runs it.
METHODS = {
    "fast": "imagery.detection.segmenter",
    "onnx": "imagery.detection.segmenter",
    "maskrcnn": "imagery.detection.maskrcnn.detector",
    "pixels": "imagery.pixels.detector",
}


class Detector(Protocol):
    """Finds the roofs in one picture. Windows, stitching and outlines are the survey's work."""

    card: Card
    metres_per_pixel: float
    bands: tuple[str, ...]
    window_pixels: int
    """The longest side of a picture that it takes."""

    def find(self, pixels: Pixels) -> Roofs:
        """May be called from several threads at once."""


def load_detector(folder: Path = SHIPPED) -> Detector:
    card = Card.read(folder)
    if card.task != TASK:
        raise EavesError(f"{folder} holds a {card.task} model. Give a detector.")
    if card.method not in METHODS:
        raise EavesError(
            f"The card in {folder} names the method {card.method!r}. "
            f"Eaves runs these: {', '.join(METHODS)}."
        )
    return import_module(METHODS[card.method]).load(folder, card)


def has_cuda() -> bool:
    return "CUDAExecutionProvider" in onnxruntime.get_available_providers()
