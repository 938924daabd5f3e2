"""Reads a folder of labelled tiles, which a `tiles.csv` lists. docs/detection.md has the layout."""

import csv
import warnings
from dataclasses import dataclass
from pathlib import Path

import numpy as np
import rasterio
from rasterio.errors import NotGeoreferencedWarning

from core.errors import EavesError
from imagery.detection.examples import UNKNOWN, Example

INDEX_NAME = "tiles.csv"
IGNORED_IN_MASK = 65535


@dataclass(frozen=True)
class Tile:
    source: str
    split: str
    is_open: bool
    """Whether its licence is known to let weights that learned from it be passed on."""
    image: Path
    mask: Path
    metres_per_pixel: float

    def read(self) -> Example:
        try:
            with (
                warnings.catch_warnings(action="ignore", category=NotGeoreferencedWarning),
                rasterio.open(self.image) as image,
                rasterio.open(self.mask) as mask,
            ):
                pixels, labels = np.dstack(image.read((1, 2, 3))), mask.read(1).astype(np.int32)
        except (OSError, IndexError) as error:
            raise EavesError(f"Cannot read the tile {self.image}: {error}") from error
        labels[labels == IGNORED_IN_MASK] = UNKNOWN
        return Example(pixels, labels, self.metres_per_pixel, self.source)


def list_tiles(folder: Path) -> list[Tile]:
    """The tiles whose first three bands are red, green and blue."""
    try:
        with (folder / INDEX_NAME).open(encoding="utf-8-sig", newline="") as index:
            return [
                Tile(
                    row["source"],
                    row["split"],
                    row["licence_class"] == "open",
                    folder / row["image"],
                    folder / row["mask"],
                    float(row["metres_per_pixel"]),
                )
                for row in csv.DictReader(index)
                if row["bands"].replace(",", "").startswith("RGB")
            ]
    except (OSError, KeyError, ValueError) as error:
        raise EavesError(
            f"{folder} has no readable {INDEX_NAME} ({error}). Give a folder of labelled tiles."
        ) from error
