"""Overall form."""

import cv2
import numpy as np

from core.arrays import Floats, Mask

MODEL_SIZE = 128
VIEW_SIZE = 64


def view_form(mask: Mask, upright: bool) -> Floats:
    return cv2.resize(mask.astype(np.float32), (8, 8), interpolation=cv2.INTER_AREA).ravel() / 8
