"""Where a detector has learnt, so that a test there is known to flatter it.

It is a file beside the weights, and so travels with them to another installation.
"""

from pathlib import Path

import numpy as np
import shapely

from core.crs import WGS84, reproject
from imagery.coaching.training_set import TrainingSet

FILE_NAME = "ground.txt"
DEGREE_DECIMALS = 6
# Less than this is the fringe that neighbouring chips share.
SEEN_FROM_SHARE = 0.02


def write_ground(folder: Path, chosen: TrainingSet, start: Path | None) -> None:
    """With that of the detector that it started from."""
    ground = shapely.union(_of_chips(chosen, held_out=False), _read(start))
    (folder / FILE_NAME).write_text(shapely.to_wkt(ground, DEGREE_DECIMALS))


def seen_share(folder: Path, chosen: TrainingSet) -> float:
    """How much of the set's held-out ground a detector has learnt from, as far as is known."""
    tested = _of_chips(chosen, held_out=True)
    share = tested.intersection(_read(folder)).area / (tested.area or 1)
    return share if share >= SEEN_FROM_SHARE else 0


def _of_chips(chosen: TrainingSet, held_out: bool) -> shapely.Geometry:
    grids = [chip.grid for chip in chosen.chips if chip.grid and chip.held_out == held_out]
    boxes = [
        reproject(np.array([shapely.box(*grid.bounds)]), grid.crs, WGS84)[0]
        for grid in grids
        if grid.crs.is_projected or grid.crs.is_geographic  # A stranger's set may have any CRS.
    ]
    on_earth = np.array([box for box in boxes if box.is_valid], object)
    return shapely.union_all(on_earth, grid_size=10**-DEGREE_DECIMALS)


def _read(folder: Path | None) -> shapely.Geometry:
    """A missing or damaged file says nothing."""
    if not (folder and (folder / FILE_NAME).is_file()):
        return shapely.Polygon()
    ground = shapely.from_wkt((folder / FILE_NAME).read_text(errors="ignore"), on_invalid="ignore")
    return shapely.make_valid(ground or shapely.Polygon())
