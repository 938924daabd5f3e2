"""Runs a trained Mask R-CNN as a `Detector`."""

from pathlib import Path

import numpy as np
import torch

from core.cards import Card
from core.errors import EavesError
from imagery.detection.calibration import stretched
from imagery.detection.examples import BLANK
from imagery.detection.maskrcnn import weights
from imagery.detection.maskrcnn.network import MaskRCNN
from imagery.detection.maskrcnn.painting import paint, with_halls
from imagery.detection.roofs import Roofs, split_roofs
from imagery.detection.schedule import DEVICE
from imagery.detection.windows import STRIDE_PIXELS
from imagery.rasters.grid import Pixels


class MaskDetector:
    def __init__(self, card: Card, network: MaskRCNN) -> None:
        self.card, self.bands = card, tuple(card.inputs)
        self.metres_per_pixel = float(card.settings["metres_per_pixel"])
        self.cut = float(card.settings["cut"])
        if not (0.05 <= self.metres_per_pixel <= 2 and 0 < self.cut < 1):
            raise ValueError("metres_per_pixel must be from 0.05 to 2, and cut from 0 to 1")
        self.window_pixels = network.preset.window_pixels
        self.network = network.to(DEVICE, memory_format=torch.channels_last).eval()

    def find(self, pixels: Pixels) -> Roofs:
        height, width, _ = pixels.shape
        margins = (0, -height % STRIDE_PIXELS), (0, -width % STRIDE_PIXELS), (0, 0)
        found, maps = self.network.detect(np.pad(pixels, margins, constant_values=BLANK))
        boxes, masks, scores = found.pred_boxes.tensor, found.pred_masks, found.scores
        roofs = paint(boxes.numpy(), masks.numpy(), scores.numpy(), (height, width))
        roofs = Roofs(roofs.labels, stretched(roofs.confidences, self.cut))
        return with_halls(roofs, split_roofs(*maps.numpy()[:, :height, :width]))


def load(folder: Path, card: Card) -> MaskDetector:
    try:
        return MaskDetector(card, weights.load(folder, card))
    except (KeyError, TypeError, ValueError) as error:
        raise EavesError(
            f"The card in {folder} has missing or wrong settings ({error}). Mend it, or train anew."
        ) from error
