"""Small pictures of single buildings in their chips, for people to judge."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import cv2
import numpy as np
import shapely

from core.crs import WGS84, transformer
from imagery.coaching.training_set import Suspicion, TrainingSet
from imagery.detection.examples import Example
from imagery.detection.tracing import trace
from imagery.rasters.bands import RGB, compose
from imagery.rasters.grid import Grid

SIDE_PIXELS = 224
MIN_SIDE_M = 40.0
FRAME_OVER_BUILDING = 1.6
# Blue and orange, which colour-blind readers tell apart. OpenCV takes blue first.
REGISTER, DETECTED = (255, 200, 0), (0, 140, 255)


@dataclass(frozen=True)
class Suspect:
    label: int
    suspicion: Suspicion
    area_m2: float
    place: tuple[float, float] | None
    """Longitude and latitude."""
    picture: bytes

    @classmethod
    def all_in(cls, chosen: TrainingSet) -> Iterator[Self]:
        """The largest first, each in the chip that shows most of it."""
        parts = [
            (outline.area * chip.example.metres_per_pixel**2, label, outline, chip)
            for chip in chosen.chips
            if not chosen.suspects.keys().isdisjoint(chip.buildings)
            for label, outline in trace(chip.example.labels).items()
            if label in chosen.suspects
        ]
        left = dict(chosen.suspects)
        for area_m2, label, outline, chip in sorted(parts, key=lambda part: -part[0]):
            if suspicion := left.pop(label, None):
                place = _on_earth(chip.grid, outline.centroid) if chip.grid else None
                sides = ([outline], []) if suspicion == "bare" else ([], [outline])
                picture = close_up(chip.example, chosen.bands, outline, *sides)
                yield cls(label, suspicion, area_m2, place, picture)


def _on_earth(grid: Grid, pixel: shapely.Point) -> tuple[float, float]:
    return transformer(grid.crs, WGS84).transform(*grid.transform @ (pixel.x, pixel.y))


def close_up(
    example: Example,
    bands: Sequence[str],
    subject: shapely.Geometry,
    register: Sequence[shapely.Geometry],
    detected: Sequence[shapely.Geometry],
) -> bytes:
    """A WebP picture around `subject`, with both kinds of outline. All are in pixels."""
    low, high = np.reshape(subject.bounds, (2, 2))
    side = max(FRAME_OVER_BUILDING * (high - low).max(), MIN_SIDE_M / example.metres_per_pixel)
    scale, corner = SIDE_PIXELS / side, (low + high - side) / 2
    colours = compose("The chip", cv2.split(example.pixels), bands, RGB[::-1])
    zoom = np.column_stack([scale * np.eye(2), scale * (0.5 - corner) - 0.5])
    picture = cv2.warpAffine(colours, zoom, (SIDE_PIXELS, SIDE_PIXELS), borderValue=(235,) * 3)
    for outlines, colour in ((register, REGISTER), (detected, DETECTED)):
        smooth = shapely.get_parts(shapely.simplify(np.array(outlines, object), 1))
        rings = [(shapely.get_coordinates(r) - corner) * scale for r in shapely.get_rings(smooth)]
        cv2.polylines(picture, [r.astype(np.int32) for r in rings], True, colour, 2, cv2.LINE_AA)
    return cv2.imencode(".webp", picture, [cv2.IMWRITE_WEBP_QUALITY, 80])[1].tobytes()
