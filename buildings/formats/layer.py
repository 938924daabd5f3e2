"""What each format's reader gives and each writer takes, and the choice between a file's layers."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import pyarrow as pa
import shapely
from numpy.typing import NDArray
from pyproj import CRS

from core.arrays import Geometries, Texts
from core.errors import ChoiceError, EavesError

BUILDING_WORDS = re.compile(
    r"building|bldg|footprint|b[aâ]timent|geb(ä|ae|a)ude|gebouw|pand\b|edifici|edifíci"
    r"|bygning|byggnad|rakennu|budov|budyn",
    re.IGNORECASE,
)


class DamagedError(EavesError):
    """A file is not what its name says, or is cut short. The message says what was found."""


@dataclass(frozen=True)
class RawLayer:
    """A layer as its file has it, before any check."""

    outlines: NDArray[np.object_]
    """WKB, or whatever else `parse` takes. None where a feature has no geometry."""
    attributes: pa.Table
    ids: Texts
    crs: str | None
    """As the file states it."""
    degrees_by_default: bool = False
    """Whether the format takes coordinates with no stated CRS as longitude and latitude."""
    parse: Callable[..., Geometries] = shapely.from_wkb
    attribution: str = ""
    encoding: str = ""
    layer: str = ""
    layers: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Output:
    table: pa.Table
    geometry: Geometries
    crs: CRS
    attribution: str

    @property
    def crs_text(self) -> str:
        """The code that names the CRS exactly, or else its WKT."""
        authority = self.crs.to_authority(min_confidence=100)
        return ":".join(authority) if authority else self.crs.to_wkt()

    @property
    def has_heights(self) -> bool:
        return bool(shapely.has_z(self.geometry).any())

    @cached_property
    def geometry_types(self) -> list[str]:
        """The kinds of geometry present, such as `Polygon Z`."""
        has_z = shapely.has_z(self.geometry)
        _, examples = np.unique(2 * shapely.get_type_id(self.geometry) + has_z, return_index=True)
        return [self.geometry[row].geom_type + " Z" * int(has_z[row]) for row in examples]


def row_numbers(count: int, first: int = 0) -> Texts:
    return np.arange(first, first + count).astype(str).astype(object)


def choose_layer(layers: list[str], wanted: str) -> str:
    """Pick among the layers that may hold polygons: the wanted one, or the evident one."""
    if not layers:
        raise EavesError("The file has no layer of polygons. Eaves needs the buildings' outlines.")
    if wanted in layers:
        return wanted
    if wanted:
        matches = [name for name in layers if name.casefold() == wanted.casefold()]
        problem = f"The file has no layer of polygons called {wanted!r}."
    else:
        named = [name for name in layers if BUILDING_WORDS.search(name)]
        matches = layers if len(layers) == 1 else [n for n in named if "part" not in n.lower()]
        problem = "The file has several layers. Say which one holds the buildings."
    if len(matches) != 1:
        raise ChoiceError(problem, "layer", layers)
    return matches[0]
