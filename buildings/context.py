"""What lies around the buildings: points of interest, roads, land use and water."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Self

import numpy as np
import shapely
from pyproj import CRS

from core.arrays import Geometries, Mask, Texts
from core.crs import WGS84, reproject

# No `building` among them: that tag is the label that the use classifier predicts.
POI_KEYS = ("amenity", "shop", "leisure", "tourism", "office", "craft", "healthcare", "historic")
TRANSPORT_KEYS = ("highway", "railway", "public_transport", "aeroway")
GROUND_KEYS = ("landuse", "natural", "waterway", "man_made", "power")
KEYS = POI_KEYS + TRANSPORT_KEYS + GROUND_KEYS
MARGIN_DEGREES = 0.1


def _nothing() -> Texts:
    return np.empty(0, dtype=object)


@dataclass(frozen=True)
class Context:
    """Points, lines and areas, each described by one OpenStreetMap tag, such as `shop=bakery`.

    A feature with several of the `KEYS` has a row for each. `Context()` is no context at all.
    """

    geometry: Geometries = field(default_factory=_nothing)
    """In WGS 84, unless `around` made it."""
    key: Texts = field(default_factory=_nothing)
    value: Texts = field(default_factory=_nothing)
    name: Texts = field(default_factory=_nothing)
    partial: bool = False
    """A city's own files may list only its schools, say: what they lack may still be there."""

    @classmethod
    def joined(cls, contexts: Iterable[Self]) -> Self:
        parts = [each for each in contexts if len(each)] or [cls()]
        columns = zip(*(part.columns for part in parts), strict=True)
        geometry, key, value, name = map(np.concatenate, columns)
        return cls(geometry, key, value, name, all(part.partial for part in parts))

    @property
    def columns(self) -> tuple[Geometries, Texts, Texts, Texts]:
        return self.geometry, self.key, self.value, self.name

    def __len__(self) -> int:
        return len(self.geometry)

    def __getitem__(self, rows: Mask) -> Self:
        geometry, key, value, name = (column[rows] for column in self.columns)
        return type(self)(geometry, key, value, name, self.partial)

    def around(self, outlines: Geometries, crs: CRS) -> Self:
        """Keep what lies near these WGS 84 outlines, and move it to `crs`."""
        reach = shapely.total_bounds(outlines) + MARGIN_DEGREES * np.array([-1, -1, 1, 1])
        bounds = shapely.bounds(self.geometry)
        near = self[((bounds[:, :2] <= reach[2:]) & (bounds[:, 2:] >= reach[:2])).all(axis=1)]
        moved = replace(near, geometry=reproject(near.geometry, WGS84, crs))
        # A ferry line or a border can run beyond where a local projection is defined.
        return moved[np.isfinite(shapely.bounds(moved.geometry)).all(axis=1)]
