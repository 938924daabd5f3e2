"""Pictures whose buildings are known: what a detector learns from, and is scored on."""

from dataclasses import dataclass, replace
from typing import Self

import cv2
import numpy as np
from numpy.typing import NDArray

from imagery.rasters.grid import Pixels

type Labels = NDArray[np.int32]
"""For each pixel, the number of its building from 1 up, `GROUND` or `UNKNOWN`."""

GROUND = 0
UNKNOWN = -1
BLANK = 115
"""The grey that a detector is shown where there is no imagery."""


@dataclass(frozen=True)
class Example:
    pixels: Pixels
    labels: Labels
    metres_per_pixel: float
    place: str

    @property
    def square_metres(self) -> float:
        return self.labels.size * self.metres_per_pixel**2

    def resampled(self, metres_per_pixel: float) -> Self:
        scale = self.metres_per_pixel / metres_per_pixel
        height, width = (round(side * scale) for side in self.labels.shape)
        smoothly = cv2.INTER_AREA if scale < 1 else cv2.INTER_CUBIC
        return replace(
            self,
            pixels=cv2.resize(self.pixels, (width, height), interpolation=smoothly),
            labels=cv2.resize(self.labels, (width, height), interpolation=cv2.INTER_NEAREST_EXACT),
            metres_per_pixel=metres_per_pixel,
        )
