"""From buildings on the globe to scenes that can be measured in metres."""

from collections.abc import Iterator

import numpy as np

from buildings.context import Context
from buildings.labels import RESIDENTIAL, USE_TYPES
from buildings.records import Records
from buildings.use.blocks import ground_folds
from buildings.use.scene import Scene
from core.arrays import Floats, Geometries, Integers
from core.crs import WGS84, metric_zones, reproject


def scenes(
    outlines: Geometries, records: Records, context: Context, radiance: Floats | None = None
) -> Iterator[tuple[Integers, Scene]]:
    """Yield the rows and the scene of each metric zone that these WGS 84 outlines lie in."""
    for rows, crs in metric_zones(outlines):
        known = records[rows]
        scene = Scene(
            outlines=reproject(outlines[rows], WGS84, crs),
            context=context.around(outlines[rows], crs),
            residential=np.where(known.use == "", np.nan, known.use == RESIDENTIAL),
            corrected=known.corrected_use != "",
            use_type=np.select(
                [known.use_type == name for name in USE_TYPES], range(len(USE_TYPES)), -1
            ),
            floors=known.floors,
            has_name=known.name != "",
            has_address=known.address != "",
            clues=known.clues,
            radiance=np.full(len(rows), np.nan) if radiance is None else radiance[rows],
            ground_folds=ground_folds(outlines[rows]),
        )
        yield rows, scene
