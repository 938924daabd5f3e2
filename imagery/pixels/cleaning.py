"""From a probability for each pixel to separate buildings."""

import cv2
import numpy as np

from core.arrays import Floats
from imagery.detection.roofs import Roofs

ROOF_PROBABILITY = 0.5
SMOOTHING_M = 0.5
# Opening removes what is narrower than this, and parts roofs that such a strip joins.
NARROWEST_M = 3.0
MIN_PIXELS = 5
CROSS = cv2.getStructuringElement(cv2.MORPH_CROSS, (3, 3))


def clean(probabilities: Floats, metres_per_pixel: float) -> Roofs:
    """Opening, dilation and an area filter. A building's confidence is its mean probability."""
    smooth = cv2.GaussianBlur(probabilities, (0, 0), SMOOTHING_M / metres_per_pixel)
    width = round(NARROWEST_M / metres_per_pixel) | 1
    disc = cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (width, width))
    opened = cv2.morphologyEx((smooth > ROOF_PROBABILITY).view(np.uint8), cv2.MORPH_OPEN, disc)
    count, labels = cv2.connectedComponents(opened, connectivity=4)
    grown = cv2.dilate(labels.astype(np.float32), CROSS).astype(np.int32)
    sizes = np.bincount(grown.ravel(), minlength=count)
    means = np.bincount(grown.ravel(), smooth.ravel(), count) / sizes.clip(1)
    return Roofs(np.where(sizes[grown] >= MIN_PIXELS, grown, 0), means)
