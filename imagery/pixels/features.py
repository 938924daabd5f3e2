"""What the classifiers see of each pixel: its enhanced bands, indices and texture."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np

from core.arrays import Floats
from imagery.rasters.bands import pan_sharpened
from imagery.rasters.grid import Pixels

EDGE_KERNEL = np.array([[0, -0.25, 0], [-0.25, 2, -0.25], [0, -0.25, 0]], np.float32)
SURROUNDINGS_M = (1.0, 2.5, 6.0)
TEXTURE_M = (0.7, 2.0)
# A roof has its shadow on one side, and is narrower than a field and wider than a road.
SHADOW_REACH_M = 7.0
WIDTHS_M = (3.5, 8.0, 22.0)


@dataclass(frozen=True)
class Enhancement:
    """Fixed in training, so that a pixel looks the same in any window."""

    levels: Floats
    """For each band, the share of pixels below each of its 256 values: histogram equalisation."""
    component: Floats
    """The bands' weights in their first principal component."""

    @classmethod
    def fitted(cls, pictures: Sequence[Pixels], bands: Sequence[str]) -> Self:
        sample = np.vstack(
            [_colours(p, bands)[::3, ::3].reshape(-1, _count(bands)) for p in pictures]
        )
        counts = np.array([np.bincount(band, minlength=256) for band in sample.T])
        levels = (counts.cumsum(axis=1) - counts / 2) / len(sample)
        equalised = np.take_along_axis(levels, sample.T.astype(int), axis=1)
        component = np.linalg.eigh(np.atleast_2d(np.cov(equalised))).eigenvectors[:, -1]
        return cls(levels.round(4), (component * np.sign(component.sum())).round(4))


def features(
    pixels: Pixels, bands: Sequence[str], enhancement: Enhancement, metres_per_pixel: float
) -> Floats:
    """Rows, columns and features."""
    colours = _colours(pixels, bands)
    levels = np.asarray(enhancement.levels, np.float32)
    equalised = [levels[at][colours[..., at]] for at in range(len(levels))]
    enhanced = [cv2.filter2D(band, -1, EDGE_KERNEL) for band in equalised]
    first = np.tensordot(np.float32(enhancement.component), equalised, 1)
    roles = [band for band in bands if band != "pan"]
    by_role = {role: colours[..., at].astype(np.float32) for at, role in enumerate(roles)}
    spectral = [first, *_indices(by_role)]

    def blurred(plane: Floats, metres: float) -> Floats:
        return cv2.GaussianBlur(plane, (0, 0), metres / metres_per_pixel)

    planes = [*enhanced, *spectral]
    planes += [blurred(plane, metres) for plane in spectral for metres in SURROUNDINGS_M]
    across, down = cv2.Scharr(first, -1, 1, 0) / 16, cv2.Scharr(first, -1, 0, 1) / 16
    for metres in TEXTURE_M:
        xx, xy, yy = (blurred(p, metres) for p in (across**2, across * down, down**2))
        spread = blurred(first**2, metres) - blurred(first, metres) ** 2
        # How strong the edges are, and how far they run one way, as ridges and eaves do.
        planes += [np.log(xx + yy + 1e-4), np.hypot(xx - yy, 2 * xy) / (xx + yy + 1e-4)]
        planes.append(np.log(np.abs(spread) + 1e-4))
    planes += _shadows(blurred(first, TEXTURE_M[0]), round(SHADOW_REACH_M / metres_per_pixel))
    for metres in WIDTHS_M:
        square = np.ones((round(metres / metres_per_pixel) | 1,) * 2, np.uint8)
        for plane in spectral[:2]:
            planes += [
                cv2.morphologyEx(plane, how, square)
                for how in (cv2.MORPH_TOPHAT, cv2.MORPH_BLACKHAT)
            ]
    return cv2.merge(planes)


def _count(bands: Sequence[str]) -> int:
    return max(len(set(bands) - {"pan"}), 1)


def _colours(pixels: Pixels, bands: Sequence[str]) -> Pixels:
    if "pan" not in bands or len(bands) == 1:
        return pixels
    at = list(bands).index("pan")
    return pan_sharpened(np.delete(pixels, at, axis=2), pixels[..., at])


def _indices(bands: dict[str, Floats]) -> Iterator[Floats]:
    """Normalised differences. The first is NDVI, where there is a near-infrared band."""
    for one, other in (("nir", "red"), ("green", "red"), ("green", "blue")):
        if one in bands and other in bands:
            yield (bands[one] - bands[other]) / (bands[one] + bands[other] + 1)


def _shadows(brightness: Floats, reach: int) -> list[Floats]:
    """The darkest within reach in each of four directions."""
    line = np.ones(reach + 1, np.uint8)
    return [
        cv2.erode(brightness, kernel, anchor=anchor)
        for kernel, far in ((line[None], (reach, 0)), (line[:, None], (0, reach)))
        for anchor in ((0, 0), far)
    ]
