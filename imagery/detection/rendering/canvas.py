"""The ground that a town is drawn on: a colour, a height and a label for each pixel."""

from dataclasses import dataclass
from math import cos, hypot, sin
from typing import Self

import cv2
import numpy as np

from core.arrays import Floats, Mask
from imagery.detection.examples import GROUND, Labels

METRES_PER_PIXEL = 0.25

type Colour = tuple[int, int, int]


@dataclass(frozen=True)
class Box:
    """A rectangle in metres. Its `u` axis runs along its length, at `angle` radians."""

    x: float
    y: float
    length: float
    depth: float
    angle: float

    def part(self, u: float, v: float, length: float, depth: float, turn: float = 0) -> Self:
        """Another box, placed in this one's own axes."""
        c, s = cos(self.angle), sin(self.angle)
        x, y = self.x + u * c - v * s, self.y + u * s + v * c
        return type(self)(x, y, length, depth, self.angle + turn)

    def grown(self, metres: float) -> Self:
        return self.part(0, 0, self.length + 2 * metres, self.depth + 2 * metres)


@dataclass(frozen=True)
class Patch:
    """The pixels around a box, with their place in its axes."""

    pixels: tuple[slice, slice]
    u: Floats
    v: Floats
    inside: Mask


class Canvas:
    def __init__(self, rng: np.random.Generator, side: int) -> None:
        self.rng = rng
        self.side = side
        self.metres = side * METRES_PER_PIXEL
        self.colours = np.zeros((side, side, 3), np.float32)
        self.heights = np.zeros((side, side), np.float32)
        self.labels: Labels = np.full((side, side), GROUND, np.int32)
        self.taken = np.zeros((side, side), bool)
        """Where no building or tree may stand any more."""
        self.buildings = 0
        self.grain, self.clumps, self.stains = (self.noise(metres) for metres in (0.4, 1.3, 6))

    def noise(self, metres: float) -> Floats:
        """Blotches of about this size, with finer ones on them. Its spread is about 1."""
        field = np.zeros((self.side, self.side), np.float32)
        for size, weight in ((metres, 0.9), (metres / 2.3, 0.55), (metres / 5, 0.35)):
            if size >= METRES_PER_PIXEL:
                cells = int(self.metres / size) + 2
                seeds = self.rng.standard_normal((cells, cells), np.float32)
                field += weight * cv2.resize(seeds, field.shape, interpolation=cv2.INTER_CUBIC)
        return field

    def chance(self, probability: float) -> bool:
        return self.rng.random() < probability

    def between(self, low: float, high: float) -> float:
        return low + (high - low) * self.rng.random()

    def either_side(self) -> int:
        return 1 if self.chance(0.5) else -1

    def shade_of(self, palette: tuple[Colour, ...]) -> Floats:
        """One of these colours, a little off, from 0 to 1."""
        colour = np.array(palette[self.rng.integers(len(palette))]) / 255
        return (colour * self.between(0.82, 1.15) * self.rng.normal(1, 0.025, 3)).astype("f4")

    def anywhere(self, length: float, depth: float) -> Box:
        x, y = self.rng.uniform(0, self.metres, 2).tolist()
        return Box(x, y, length, depth, self.between(0, 2 * np.pi))

    def patch(self, box: Box) -> Patch:
        reach = hypot(box.length, box.depth) / 2
        rows, columns = (
            slice(*(min(max(int(at / METRES_PER_PIXEL), 0), self.side) for at in ends))
            for ends in ((box.y - reach, box.y + reach + 1), (box.x - reach, box.x + reach + 1))
        )
        x = np.arange(columns.start, columns.stop, dtype="f4") * METRES_PER_PIXEL - box.x
        y = np.arange(rows.start, rows.stop, dtype="f4")[:, None] * METRES_PER_PIXEL - box.y
        c, s = cos(box.angle), sin(box.angle)
        u, v = x * c + y * s, y * c - x * s
        return Patch((rows, columns), u, v, (abs(u) <= box.length / 2) & (abs(v) <= box.depth / 2))

    def is_free(self, box: Box) -> bool:
        patch = self.patch(box)
        return patch.inside.size > 0 and not self.taken[patch.pixels][patch.inside].any()

    def paint(
        self, patch: Patch, where: Mask, colour: Floats, wear: float, pattern: Floats | float = 1
    ) -> None:
        """Colour part of a patch. `wear` is the spread of its blotches, as a share."""
        at = patch.pixels
        blotches = 0.6 * self.grain[at] + 0.4 * self.clumps[at] + 0.7 * self.stains[at]
        self.colours[at][where] = (pattern * (1 + wear * blotches))[where][:, None] * colour

    def lay(self, box: Box, colour: Floats, wear: float = 0.03, height: float = 0) -> None:
        """Put something flat-topped on the ground, wherever no building stands."""
        patch = self.patch(box)
        where = patch.inside & (self.labels[patch.pixels] == GROUND)
        self.paint(patch, where, colour, wear)
        self.heights[patch.pixels][where] = height
        self.taken[patch.pixels] |= where
