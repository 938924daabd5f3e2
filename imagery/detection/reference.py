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
        lines = (folder / INDEX_NAME).read_text(encoding="utf-8-sig").strip().splitlines() or [""]
        reader = csv.reader(lines, delimiter=max(",;\t", key=lines[0].count), skipinitialspace=True)
        header = [name.strip().lower() for name in next(reader)]
        rows = [dict(zip(header, map(str.strip, row), strict=False)) for row in reader]
        return [
            _tile(folder, row)
            for row in rows
            if any(row.values()) and row["bands"].replace(",", "").upper().startswith("RGB")
        ]
    except KeyError as error:
        raise EavesError(
            f"{folder / INDEX_NAME} lacks the column {error}. Its first line must name the columns."
        ) from error
    except (OSError, ValueError, csv.Error) as error:
        raise EavesError(
            f"{folder} has no readable {INDEX_NAME} ({error}). Give a folder of labelled tiles."
        ) from error


def _tile(folder: Path, row: dict[str, str]) -> Tile:
    split, metres_per_pixel = row["split"].lower(), float(row["metres_per_pixel"])
    if split not in ("train", "test") or not metres_per_pixel > 0:
        raise ValueError(f"{row['image']} needs the split train or test, and a resolution above 0")
    is_open = row["licence_class"].lower() == "open"
    image, mask = folder / row["image"], folder / row["mask"]
    return Tile(row["source"], split, is_open, image, mask, metres_per_pixel)
