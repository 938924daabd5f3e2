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

from buildings.footprints import Flaw, ReadOptions
from core.arrays import Geometries, Texts
from core.errors import ChoiceError, EavesError

GEOMETRY_NAMES = ("point", "line", "polygon")
ALL_LAYERS = "(all)"


class DamagedError(EavesError):
    """A file is not what its name says, or is cut short. The message says what was found."""


class AbsentError(EavesError):
    """A file holds none of the geometry that is wanted, though it may hold another kind."""


class EmptyError(AbsentError):
    """A file has no features at all."""


@dataclass(frozen=True)
class Wanted:
    """What a file is read for."""

    dimensions: tuple[int, ...]
    """0 for points, 1 for lines and 2 for polygons."""
    noun: str
    """What to call the features in a message, such as `roads`."""
    words: str
    """A pattern for the names of layers that evidently hold them."""
    max_degrees: float = 360.0
    """If the typical one is wider than this, coordinates with no stated CRS are not degrees."""

    def named_by(self, name: str) -> bool:
        return bool(re.search(self.words, name, re.IGNORECASE))

    def geometry_name(self, ending: str = "s") -> str:
        return " or ".join(GEOMETRY_NAMES[each] + ending for each in self.dimensions)

    def absent(self, problem: str, kind: type[AbsentError] = AbsentError) -> AbsentError:
        form = "outlines" if self.dimensions == (2,) else "places"
        return kind(
            f"{problem} Eaves needs the {form} of the {self.noun}, as {self.geometry_name()}."
        )


BUILDINGS = Wanted(
    (2,),
    "buildings",
    r"building|bldg|footprint|b[aâ]timent|geb(ä|ae|a)ude|gebouw|pand\b|edifici|edifíci"
    r"|bygning|byggnad|rakennu|budov|budyn|stavebniobjekt|^blda$",
    max_degrees=0.05,
)


@dataclass(frozen=True)
class Request(ReadOptions):
    """All that a format's reader is told."""

    wanted: Wanted = BUILDINGS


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
    flaws: list[Flaw] = field(default_factory=list)
    """Features that the format's reader has already left out, or made part of another."""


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


def mixed_systems() -> EavesError:
    return EavesError("The features are in different coordinate systems. Make one file for each.")


def row_numbers(count: int, first: int = 0) -> Texts:
    return np.arange(first, first + count).astype(str).astype(object)


def choose_layer(layers: list[str], request: Request) -> str:
    """Pick among the layers that may hold what is wanted: the named one, or the evident one."""
    wanted, name = request.wanted, request.layer
    if not layers:
        raise wanted.absent(f"The file has no layer of {wanted.geometry_name()}.")
    if name in layers:
        return name
    if name:
        matches = [layer for layer in layers if layer.casefold() == name.casefold()]
        problem = f"The file has no layer of {wanted.geometry_name()} called {name!r}."
    else:
        named = [layer for layer in layers if wanted.named_by(layer)]
        matches = layers if len(layers) == 1 else [n for n in named if "part" not in n.lower()]
        problem = f"The file has several layers. Say which one holds the {wanted.noun}."
    if len(matches) != 1:
        raise ChoiceError(problem, "layer", layers)
    return matches[0]


def choose_groups(groups: list[str], request: Request) -> tuple[str, list[str], list[str]]:
    """Pick one of a drawing's layers or of KML's folders, or all: they may be only districts.

    Returns the choice, the groups that it stands for, and every choice.
    """
    layers = [ALL_LAYERS, *groups] if len(groups) > 1 else groups
    name = choose_layer(layers, request)
    return name, groups if name == ALL_LAYERS else [name], layers
