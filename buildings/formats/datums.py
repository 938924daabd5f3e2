"""The datum shift that takes a file's coordinates to WGS 84, in words."""

import warnings
from contextlib import suppress

import shapely
from pyproj import CRS
from pyproj.datadir import get_user_data_dir
from pyproj.exceptions import ProjError
from pyproj.transformer import AreaOfInterest, TransformerGroup

from core.crs import WGS84, transformer


def describe_shift(crs: CRS, example: shapely.Geometry) -> str:
    """Name the shift that PROJ uses at this place, its accuracy, and a grid that would beat it."""
    used = transformer(crs, WGS84)
    longitude, latitude = used.transform(*shapely.get_coordinates(example)[0])
    with suppress(ProjError):  # It keeps no record of a step that changes nothing.
        used = used.get_last_used_operation()
    steps = [step.name for step in used.operations or () if step.type_name == "Transformation"]
    if used.accuracy == 0 or not (name := " + ".join(steps) or _if_a_shift(used.description)):
        return ""
    accuracy = f"accurate to {used.accuracy:g} m" if used.accuracy > 0 else "of unknown accuracy"
    return f"{name}, {accuracy}{_better_grid(crs, longitude, latitude, used.accuracy)}"


def _if_a_shift(description: str) -> str:
    """An operation of one step lists none."""
    return description if "WGS 84" in description else ""


def _better_grid(crs: CRS, longitude: float, latitude: float, accuracy_m: float) -> str:
    here = AreaOfInterest(longitude, latitude, longitude, latitude)
    with warnings.catch_warnings(action="ignore"):  # It warns of what is told here.
        group = TransformerGroup(crs.to_2d(), WGS84, area_of_interest=here)
    for operation in group.unavailable_operations:
        missing = [grid for grid in operation.grids if not grid.available]
        is_better = operation.accuracy >= 0 and not 0 <= accuracy_m <= operation.accuracy
        if is_better and missing and all(grid.url for grid in missing):
            names = " and ".join(grid.short_name for grid in missing)
            return f". For {operation.accuracy:g} m, put {names} into {get_user_data_dir()}"
    return ""
