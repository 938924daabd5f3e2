"""A file of buildings, or of other features, in memory, whatever its format."""

from dataclasses import dataclass, field
from functools import cached_property

import pyarrow as pa
import shapely
from pyproj import CRS

from buildings.context import Context
from buildings.labels import Labels
from core.arrays import Geometries, Texts
from core.crs import WGS84, reproject


@dataclass(frozen=True)
class ReadOptions:
    """What the user says about a file that the file may not say itself."""

    layer: str = ""
    crs: str = ""
    encoding: str = ""


@dataclass(frozen=True)
class Flaw:
    """A feature that could not be taken as it was."""

    id: str
    reason: str
    skipped: bool
    """Whether it was left out. Otherwise it was repaired."""


@dataclass(frozen=True)
class Footprints:
    geometry: Geometries
    """Valid, in `crs`, and with any heights. Polygons, unless something else was wanted."""
    crs: CRS
    attributes: pa.Table
    """The source's columns under their own names. No column is nested."""
    ids: Texts
    """What the file calls each feature: `way/123`, or its feature id."""
    format: str
    """The format's name, for people."""
    attribution: str = ""
    layer: str = ""
    """The layer that was read, in a format that has layers."""
    layers: list[str] = field(default_factory=list)
    """Every layer of the file that may hold such geometry."""
    flaws: list[Flaw] = field(default_factory=list)
    context: Context = field(default_factory=Context)
    encoding: str = ""
    """The encoding that the text was read in, unless the format fixes it."""
    exported: Labels | None = None
    """Set if the file is one of our own exports."""
    skipped: pa.Table | None = None
    """The attributes of the features that `flaws` lists as skipped, if the format has them."""

    def __len__(self) -> int:
        return len(self.geometry)

    @cached_property
    def outlines(self) -> Geometries:
        """The working geometry: flat, and in WGS 84."""
        flat = (
            shapely.force_2d(self.geometry) if shapely.has_z(self.geometry).any() else self.geometry
        )
        return reproject(flat, self.crs, WGS84)
