"""Cuts the small pictures that the network trains on, from real and rendered towns."""

from collections import defaultdict, deque
from collections.abc import Sequence
from dataclasses import replace

import cv2
import numpy as np
from numpy.random import Generator

from core.arrays import Floats
from imagery.detection.examples import BLANK, GROUND, UNKNOWN, Example, Labels
from imagery.detection.fast.looks import repaint_roofs, rephotograph
from imagery.detection.rendering import canvas
from imagery.detection.rendering.town import any_district, render
from imagery.rasters.grid import Pixels

TOWN_PIXELS = 640
TOWNS_KEPT = 600
CHIPS_PER_TOWN = 20
REAL_GROUND_SHARE = 0.4
SCALE_SPREAD = 0.18
UPRIGHT_SPREAD_RADIANS = 0.25
# Examples are kept a little finer than the network's pixels, so that turning them blurs nothing.
KEPT_FINENESS = 0.8


class Chips:
    def __init__(
        self,
        rng: Generator,
        examples: Sequence[Example],
        metres_per_pixel: float,
        rendered_share: float,
    ) -> None:
        self.rng = rng
        self.metres_per_pixel = metres_per_pixel
        self.rendered_share = rendered_share
        self.examples = [self._kept(example) for example in examples]
        self.odds = _odds(self.examples)
        areas = np.array([example.square_metres for example in self.examples])
        open_ground = areas * [(example.labels == GROUND).mean() ** 8 for example in self.examples]
        self.ground_odds = open_ground / open_ground.sum()
        self.towns: deque[Example] = deque(maxlen=TOWNS_KEPT)

    def batch(self, count: int, side: int) -> tuple[Pixels, Floats]:
        """Chips, and their `targets`."""
        pixels, labels = zip(*(self._chip(side) for _ in range(count)), strict=True)
        return np.stack(pixels), np.stack([targets(chip) for chip in labels])

    def _chip(self, side: int) -> tuple[Pixels, Labels]:
        rng = self.rng
        rendered = rng.random() < self.rendered_share
        example = self._town() if rendered else self._real(self.odds)
        scale = float(np.exp(rng.normal(0, SCALE_SPREAD)))
        chip = cut(rng, example, side, self.metres_per_pixel * scale)
        pixels = chip.pixels
        if not rendered and rng.random() < 0.4:
            pixels = repaint_roofs(rng, pixels, chip.labels)
        pixels = rephotograph(rng, pixels)
        if rng.random() < 0.06:  # the edge of a sheet
            rows, columns = np.indices((side, side)) - side / 2
            angle = rng.uniform(0, 2 * np.pi)
            beyond = rows * np.sin(angle) + columns * np.cos(angle) > rng.uniform(0, side / 2)
            pixels[beyond], chip.labels[beyond] = BLANK, GROUND
        return pixels, chip.labels

    def _real(self, odds: Floats) -> Example:
        return self.examples[self.rng.choice(len(odds), p=odds)]

    def _town(self) -> Example:
        if self.rng.random() * min(len(self.towns), CHIPS_PER_TOWN) < 1:
            ground = None
            if self.rng.random() < REAL_GROUND_SHARE:
                real = self._real(self.ground_odds)
                ground = cut(self.rng, real, TOWN_PIXELS, canvas.METRES_PER_PIXEL)
            town = render(self.rng, TOWN_PIXELS, any_district(self.rng), ground)
            self.towns.append(self._kept(town))
        return self.towns[self.rng.integers(len(self.towns))]

    def _kept(self, example: Example) -> Example:
        return example.resampled(self.metres_per_pixel * KEPT_FINENESS)


def _odds(examples: Sequence[Example]) -> Floats:
    """Favour tiles with buildings, and small places: a place counts by the root of its size."""
    worth = [
        example.square_metres * (0.04 + min((example.labels > GROUND).mean(), 0.13))
        for example in examples
    ]
    places: dict[str, float] = defaultdict(float)
    for example, amount in zip(examples, worth, strict=True):
        places[example.place] += amount
    odds = np.divide(worth, [places[example.place] ** 0.35 for example in examples])
    return odds / odds.sum()


def cut(
    rng: Generator,
    example: Example,
    side: int,
    metres_per_pixel: float,
    near: Floats | None = None,
    *,
    upright: bool = False,
) -> Example:
    """A square of an example, anywhere or `near` a column and a row.

    Unless it is to stay about `upright`, it lies at any angle, and is mirrored half of the time.
    """
    scale = metres_per_pixel / example.metres_per_pixel
    if upright:
        angle, mirror = rng.normal(0, UPRIGHT_SPREAD_RADIANS), 1
    else:
        angle = rng.uniform(0, 2 * np.pi) if rng.random() < 0.8 else rng.integers(4) * np.pi / 2
        mirror = int(rng.choice((-1, 1)))
    turn = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]])
    linear = turn * scale * np.array([mirror, rng.normal(1, 0.04)])
    size = np.array(example.labels.shape[::-1])
    margin = np.minimum(0.4 * side * scale, size / 2)
    centre = (
        rng.uniform(margin, size - margin) if near is None else near.clip(margin, size - margin)
    )
    move = np.column_stack([linear, centre - linear @ (side / 2, side / 2)])

    def warp(image: np.ndarray, interpolation: int) -> np.ndarray:
        flags = interpolation | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(image, move, (side, side), flags=flags, borderMode=cv2.BORDER_REFLECT)

    return replace(
        example,
        pixels=np.atleast_3d(warp(example.pixels, cv2.INTER_LINEAR)),
        labels=warp(example.labels, cv2.INTER_NEAREST),
        metres_per_pixel=metres_per_pixel,
    )


def targets(labels: Labels) -> Floats:
    """Three planes: the roofs, their cores, and how much each pixel counts in the loss.

    A core is a roof without its rim, so the cores of touching houses lie apart. What parts two
    neighbours counts most, since one slip there loses both.
    """
    values = labels.astype(np.float32)
    roofs = labels > GROUND
    rim, near = (cv2.getStructuringElement(cv2.MORPH_ELLIPSE, (side, side)) for side in (5, 7))
    rim[1::2, ::4] = 0
    cores = roofs & (cv2.morphologyEx(values, cv2.MORPH_GRADIENT, rim) == 0)
    highest, lowest = cv2.dilate(values, near), cv2.erode(np.where(roofs, values, np.inf), near)
    weights = (labels != UNKNOWN) * (1 + (highest > GROUND) * ~cores * 0.5 + (highest > lowest))
    return np.stack([roofs, cores, weights]).astype(np.float32)
