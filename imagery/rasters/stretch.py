"""Taking deep or very dark imagery to the 8 bits of an ordinary orthophoto."""

import math
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from imagery.rasters.grid import Pixels
from imagery.rasters.sheet import Curve

BLACK_PERCENTILE, WHITE_PERCENTILE = 0.2, 99.8
# A few bright roofs leave the rest of a linear stretch far darker than an orthophoto is.
MIN_MEDIAN_BRIGHTNESS = 0.35
MIN_GAMMA = 0.5
# 8-bit imagery is left alone, unless it has detail and yet its white is below this.
DARK_WHITE = 64
MIN_DARK_RANGE = 16
UNIT = Curve(0.0, 1.0, 1.0)


def fit_stretch(sample: NDArray, roles: tuple[str, ...]) -> dict[str, Curve]:
    """A curve for each role, from valid pixels, one a row. None for ordinary 8-bit imagery.

    Each band gets its own black and white, which takes out haze and the sensor's gains. They
    share the gamma that lifts the median, so that grey stays grey.
    """
    eight_bits = sample.dtype == np.uint8
    if not len(sample):
        return {} if eight_bits else dict.fromkeys(roles, UNIT)
    if eight_bits and np.mean(sample >= DARK_WHITE) > 1 - WHITE_PERCENTILE / 100:
        return {}
    low, median, high = np.percentile(sample, (BLACK_PERCENTILE, 50, WHITE_PERCENTILE), axis=0)
    if eight_bits and (high - low).min() < MIN_DARK_RANGE:
        return {}
    flat = high <= low
    low, high = low - flat, high + flat
    visible = [role != "nir" for role in roles]
    brightness = np.clip(((median - low) / (high - low))[visible].mean(), 0.01, 0.99)
    gamma = min(max(math.log(MIN_MEDIAN_BRIGHTNESS) / math.log(brightness), MIN_GAMMA), 1.0)
    return {role: Curve(float(low[n]), float(high[n]), gamma) for n, role in enumerate(roles)}


def stretched(values: NDArray, curves: tuple[Curve, ...]) -> list[Pixels]:
    """Each band in 8 bits. Bands come last in `values`."""
    planes = list(values.transpose(2, 0, 1))
    if not curves:
        return planes
    tabled = values.dtype in (np.uint8, np.uint16)
    return [
        _table(curve).take(plane) if tabled else _apply(curve, plane)
        for plane, curve in zip(planes, curves, strict=True)
    ]


@lru_cache(maxsize=64)
def _table(curve: Curve) -> Pixels:
    return _apply(curve, np.arange(2**16))


def _apply(curve: Curve, values: NDArray) -> Pixels:
    # fmax also turns NaN into black.
    inside = np.fmin(np.fmax(values, curve.low, dtype=np.float32), curve.high)
    share = (inside - curve.low) / (curve.high - curve.low)
    return (255 * share**curve.gamma + 0.5).astype(np.uint8)
