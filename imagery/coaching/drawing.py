"""Outlines as labels in a chip."""

from dataclasses import replace

import numpy as np
import rasterio.features
import shapely

from core.arrays import Geometries
from imagery.coaching.training_set import Chip
from imagery.detection.examples import GROUND, UNKNOWN


class Drawing:
    """Outlines in the chips' CRS. Each one's label is its place among them, counted from 1."""

    def __init__(self, outlines: Geometries) -> None:
        self.outlines, self._tree = outlines, shapely.STRtree(outlines)

    def on(self, chip: Chip) -> Chip:
        """Where outlines overlap, the smaller shows. What was unknown stays so."""
        assert chip.grid
        labels = chip.example.labels.copy()
        near = self._tree.query(shapely.box(*chip.grid.bounds))
        if len(near := near[np.argsort(-shapely.area(self.outlines[near]), kind="stable")]):
            shapes = zip(self.outlines[near], near + 1, strict=True)
            rasterio.features.rasterize(shapes, out=labels, transform=chip.grid.transform)
        labels[chip.example.labels == UNKNOWN] = UNKNOWN
        return replace(chip, example=replace(chip.example, labels=labels))

    def hiding(self, chip: Chip) -> Chip:
        """Make what lies within the outlines unknown."""
        blank = replace(chip.example, labels=np.full_like(chip.example.labels, GROUND))
        hidden = self.on(replace(chip, example=blank)).example.labels > GROUND
        labels = np.where(hidden, UNKNOWN, chip.example.labels)
        return replace(chip, example=replace(chip.example, labels=labels))
