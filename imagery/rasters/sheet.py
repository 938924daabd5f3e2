"""All that is known of one image file, so that reading it needs no further survey."""

import datetime
from dataclasses import dataclass, fields
from pathlib import Path
from typing import Any, NamedTuple, Self

import shapely
from affine import Affine

from imagery.rasters.grid import Box

WKT_DECIMALS = 3


class Level(NamedTuple):
    """The sheet at full size, or one of its overviews."""

    file: str
    """The name of the sheet's own file, or of the .ovr beside it."""
    overview: int | None
    width: int
    height: int
    scale_x: float
    """How many of the sheet's pixels one pixel here spans."""
    scale_y: float


class Curve(NamedTuple):
    """Takes one band to 8 bits: 255 * ((value - low) / (high - low)) ** gamma."""

    low: float
    high: float
    gamma: float


class Collar(NamedTuple):
    """Inside `zone`, which is in the sheet's pixels, a pixel of `value` is not imagery."""

    value: float
    noisy: bool
    zone: shapely.Geometry


@dataclass(frozen=True)
class Sheet:
    path: Path
    crs: str
    """As WKT."""
    transform: Affine
    width: int
    height: int
    metres_per_pixel: float
    dtype: str
    bands: tuple[str, ...]
    """A role for each band. A palette counts as three bands."""
    levels: tuple[Level, ...]
    """The finest first."""
    palette: bool
    lossy: bool
    striped: bool
    """Whether any pixel costs the decoding of its whole row."""
    nodata: float | None
    mask_file: str
    """The name of the file that holds its mask, if it has one."""
    date: datetime.date | None
    stretch: tuple[Curve, ...] = ()
    """A curve for each band, or none for ordinary 8-bit imagery."""
    collars: tuple[Collar, ...] = ()
    picture: shapely.Geometry | None = None
    """Where the imagery is, in pixels and with a margin, if it does not fill the sheet."""

    @property
    def box(self) -> Box:
        return 0, 0, self.width, self.height

    def as_json(self, root: Path) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)} | {
            "path": str(self.path.relative_to(root.absolute())),
            "transform": list(self.transform[:6]),
            "date": self.date and self.date.isoformat(),
            "collars": [[value, noisy, _wkt(zone)] for value, noisy, zone in self.collars],
            "picture": _wkt(self.picture),
        }

    @classmethod
    def from_json(cls, data: dict[str, Any], root: Path) -> Self:
        parsed = {
            "path": root.absolute() / data["path"],
            "transform": Affine(*data["transform"]),
            "bands": tuple(data["bands"]),
            "levels": tuple(Level(*level) for level in data["levels"]),
            "date": data["date"] and datetime.date.fromisoformat(data["date"]),
            "stretch": tuple(Curve(*curve) for curve in data["stretch"]),
            "collars": tuple(
                Collar(value, noisy, shapely.from_wkt(zone))
                for value, noisy, zone in data["collars"]
            ),
            "picture": data["picture"] and shapely.from_wkt(data["picture"]),
        }
        return cls(**data | parsed)


def _wkt(geometry: shapely.Geometry | None) -> str | None:
    return shapely.to_wkt(geometry, rounding_precision=WKT_DECIMALS)
