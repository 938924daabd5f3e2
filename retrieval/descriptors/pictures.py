"""A silhouette picture or a line sketch as a query."""

from pathlib import Path

import cv2
import numpy as np

from core.errors import EavesError
from retrieval.descriptors.description import View, describe_view

SUFFIXES = (".png", ".jpg", ".jpeg", ".webp", ".bmp")


def describe_picture(path: Path, *, upright: bool = False) -> View:
    grey = cv2.imread(str(path), cv2.IMREAD_GRAYSCALE)
    if grey is None or not np.ptp(grey):
        raise EavesError(f"{path.name} shows no shape.")
    return describe_view(cv2.resize(grey, (255, 255)) < 128, upright=upright)
