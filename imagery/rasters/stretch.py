"""Taking deep or very dark imagery to the 8 bits of an ordinary orthophoto."""

import math
from functools import lru_cache

import cv2
import numpy as np
from numpy.typing import NDArray

from imagery.rasters.bands import LIGHT
from imagery.rasters.grid import Pixels
from imagery.rasters.sheet import Curve

BLACK_PERCENTILE, WHITE_PERCENTILE = 0.2, 99.8
# A few bright roofs leave the rest of a linear stretch far darker than an orthophoto is.
MIN_MEDIAN_BRIGHTNESS = 0.35
MIN_GAMMA = 0.5
# 8-bit imagery is left alone, unless it has detail and yet its white is below this.
DARK_WHITE = 64
MIN_DARK_RANGE = 16


def fit_stretch(sample: NDArray, roles: tuple[str, ...]) -> tuple[Curve, ...]:
    """A curve for each band, from valid pixels, one a row.

    Each band gets its own black and white, which takes out haze and the sensor's gains. They
    share the gamma that lifts the median, so that grey stays grey.
    """
    eight_bits = sample.dtype == np.uint8
    if not len(sample):
        return () if eight_bits else (Curve(0.0, 1.0, 1.0),) * len(roles)
    light = [role in LIGHT for role in roles]
    if eight_bits and np.mean(sample[:, light] >= DARK_WHITE) > 1 - WHITE_PERCENTILE / 100:
        return ()
    low, median, high = np.percentile(sample, (BLACK_PERCENTILE, 50, WHITE_PERCENTILE), axis=0)
    if eight_bits and (high - low)[light].min() < MIN_DARK_RANGE:
        return ()
    flat = high <= low
    low, high = low - flat, high + flat
    visible = [role in LIGHT and role != "nir" for role in roles]
    brightness = np.clip(((median - low) / (high - low))[visible].mean(), 0.01, 0.99)
    gamma = min(max(math.log(MIN_MEDIAN_BRIGHTNESS) / math.log(brightness), MIN_GAMMA), 1.0)
    return tuple(Curve(*ends, gamma) for ends in zip(low.tolist(), high.tolist(), strict=True))


def stretched(values: NDArray, curves: tuple[Curve, ...]) -> Pixels:
    if not curves:
        return values
    planes = [
        _table(curve).take(values[..., band])
        if values.dtype in (np.uint8, np.uint16)
        else _apply(curve, values[..., band])
        for band, curve in enumerate(curves)
    ]
    return np.atleast_3d(cv2.merge(planes))


@lru_cache(maxsize=64)
def _table(curve: Curve) -> Pixels:
    return _apply(curve, np.arange(2**16))


def _apply(curve: Curve, values: NDArray) -> Pixels:
    # fmax also turns NaN into black.
    inside = np.fmin(np.fmax(values, curve.low, dtype=np.float32), curve.high)
    share = (inside - curve.low) / (curve.high - curve.low)
    return (255 * share**curve.gamma + 0.5).astype(np.uint8)
