"""Runs a network that gives each pixel a probability of being roof, in ONNX Runtime.

That is the shipped `fast` detector, and any such network that was trained elsewhere.
"""

from dataclasses import dataclass
from pathlib import Path
from typing import Literal

import cv2
import numpy as np
import onnxruntime

from core.arrays import Floats
from core.cards import Card
from core.errors import EavesError
from core.threads import CORES
from imagery.detection.calibration import stretched
from imagery.detection.detector import DEFAULT_MIN_CONFIDENCE, has_cuda
from imagery.detection.roofs import Roofs, split_roofs
from imagery.detection.windows import STRIDE_PIXELS, WINDOWS_AT_ONCE
from imagery.rasters.bands import LIGHT
from imagery.rasters.grid import Pixels

NETWORK_NAME = "network.onnx"
WINDOW_PIXELS = 1024


@dataclass(frozen=True)
class Settings:
    """What a card says about its network. docs/detection.md explains each."""

    metres_per_pixel: float
    maps: tuple[str, ...] = ("roof",)
    activation: Literal["none", "sigmoid", "softmax"] = "none"
    mean: tuple[float, ...] | float = 0
    std: tuple[float, ...] | float = 1
    cut: float = DEFAULT_MIN_CONFIDENCE

    def __post_init__(self) -> None:
        if not 0.05 <= self.metres_per_pixel <= 2:
            raise ValueError("metres_per_pixel must be between 0.05 and 2")
        if "roof" not in self.maps:
            raise ValueError("one of the maps must be 'roof'")
        if self.activation not in ("none", "sigmoid", "softmax"):
            raise ValueError("the activation must be none, sigmoid or softmax")
        if not 0 < self.cut < 1:
            raise ValueError("the cut must lie between 0 and 1")


class Segmenter:
    def __init__(self, card: Card, session: onnxruntime.InferenceSession) -> None:
        self.card = card
        self.settings = Settings(**card.settings)
        self.metres_per_pixel = self.settings.metres_per_pixel
        self.bands = tuple(card.inputs)
        if not self.bands or not set(self.bands) <= set(LIGHT):
            raise ValueError(f"its inputs are {card.inputs}, and must be among {', '.join(LIGHT)}")
        self.session = session
        (self.input,) = session.get_inputs()
        shape = self.input.shape
        if len(shape) != 4 or (isinstance(shape[1], int) and shape[1] != len(self.bands)):
            raise ValueError(f"its input is {shape}, not (1, {len(self.bands)}, height, width)")
        self.fixed_sides = [side for side in self.input.shape[2:] if isinstance(side, int)]
        self.window_pixels = min(self.fixed_sides, default=WINDOW_PIXELS)

    def find(self, pixels: Pixels) -> Roofs:
        maps = dict(zip(self.settings.maps, self.probabilities(pixels), strict=True))
        roof = maps["roof"]
        core = roof * (1 - maps["edge"]) if "edge" in maps else maps.get("core", roof)
        roofs = split_roofs(roof, core)
        return Roofs(roofs.labels, stretched(roofs.confidences, self.settings.cut))

    def probabilities(self, pixels: Pixels) -> Floats:
        settings, (height, width, _) = self.settings, pixels.shape
        rows, columns = self.fixed_sides or (
            side + -side % STRIDE_PIXELS for side in (height, width)
        )
        padded = cv2.copyMakeBorder(
            pixels, 0, rows - height, 0, columns - width, cv2.BORDER_REFLECT
        )
        image = np.atleast_3d(padded).transpose(2, 0, 1).astype(np.float32, order="C")
        image -= 255 * np.reshape(settings.mean, (-1, 1, 1)).astype(np.float32)
        image /= 255 * np.reshape(settings.std, (-1, 1, 1)).astype(np.float32)
        maps = self.session.run(None, {self.input.name: image[None]})[0]
        if maps.shape[-2:] != (rows, columns):
            raise ValueError("its output must be (1, maps, height, width), as large as its input")
        if (count := maps.size // (rows * columns)) != len(settings.maps):
            raise ValueError(f"it gives {count} maps, so name each of them")
        maps = maps.reshape(len(settings.maps), rows, columns)[:, :height, :width]
        if settings.activation == "sigmoid":
            return (1 + np.tanh(maps / 2)) / 2
        if settings.activation == "softmax":
            odds = np.exp(maps - maps.max(axis=0))
            return odds / odds.sum(axis=0)
        return maps


def load(folder: Path, card: Card) -> Segmenter:
    """Load a network and try it once, so that one which belies its card is refused at the start."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = CORES - WINDOWS_AT_ONCE + 1  # Each caller works as well.
    options.enable_mem_pattern = False  # It would keep a block for each size of window.
    options.log_severity_level = 4  # Its errors are raised, and reported below.
    providers = ["CUDAExecutionProvider"] * has_cuda() + ["CPUExecutionProvider"]
    try:
        network = (folder / NETWORK_NAME).read_bytes()
        segmenter = Segmenter(card, onnxruntime.InferenceSession(network, options, providers))
        trial = np.random.default_rng(0).integers(0, 256, (64, 64, len(card.inputs)), np.uint8)
        maps = segmenter.probabilities(trial)
        if not -0.001 <= maps.min() <= maps.max() <= 1.001:
            raise ValueError("its output is no probability, so name its activation")
    except Exception as error:  # ONNX Runtime's errors have no narrower base
        raise EavesError(
            f"The detector in {folder} cannot run as its card describes it: {error}. "
            f"Check {NETWORK_NAME} and the card's inputs and settings."
        ) from error
    return segmenter
