"""Any number of sheets as one picture: the reader that commands, jobs and the map share."""

import datetime
import statistics
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Self

import numpy as np
import shapely
from pyproj import CRS

from core.arrays import Mask
from core.crs import WGS84
from core.errors import EavesError
from core.polygons import shared_areas
from core.progress import Progress, between, silent
from imagery.rasters import antimeridian, limits, placement
from imagery.rasters.appearance import with_appearance
from imagery.rasters.bands import RGB, pan_sharpened, parse_bands
from imagery.rasters.collars import with_collars
from imagery.rasters.files import ImageFile, Skip, find_images, warn
from imagery.rasters.grid import Bounds, Grid, Pixels
from imagery.rasters.headers import UnplacedError, read_header
from imagery.rasters.lattice import Lattice, find_lattices
from imagery.rasters.resampling import Layer, flatten, mesh, resample
from imagery.rasters.sheet import Sheet

# A picture without georeferencing is a logo or a preview if it is this much smaller than a sheet.
MAX_STRAY_SHARE = 0.25
# Closes the hairline gaps that rounding leaves between adjoining sheets.
GAP_PIXELS = 0.05


@dataclass(frozen=True, eq=False)
class Mosaic:
    """Immutable, and safe to read from several threads."""

    sheets: tuple[Sheet, ...]

    @cached_property
    def crs(self) -> CRS:
        """The imagery's own; where sheets differ, that of most."""
        return CRS(Counter(sheet.crs for sheet in self.sheets).most_common(1)[0][0])

    @cached_property
    def centre(self) -> tuple[float, float]:
        """Longitude and latitude."""
        return placement.centre(self.sheets)

    @cached_property
    def metric_crs(self) -> CRS:
        """The UTM zone of its centre."""
        return placement.utm_zone(*self.centre)

    @cached_property
    def bands(self) -> tuple[str, ...]:
        """A role for each band; where sheets differ, those of most."""
        return Counter(sheet.bands for sheet in self.sheets).most_common(1)[0][0]

    @cached_property
    def metres_per_pixel(self) -> float:
        """On the ground, in the median sheet."""
        return statistics.median_low(sheet.metres_per_pixel for sheet in self.sheets)

    @cached_property
    def date(self) -> datetime.date | None:
        """The last day of the flight, where tags give one."""
        return max((sheet.date for sheet in self.sheets if sheet.date), default=None)

    @property
    def bounds(self) -> Bounds:
        """In degrees. Across the antimeridian, one side lies beyond 180°."""
        return self._ground(WGS84.srs).bounds

    def footprint(self, crs: CRS) -> shapely.Geometry:
        """The ground that the sheets cover, less their collars."""
        return antimeridian.wrapped(self._ground(crs.srs), crs.srs)

    def read(self, grid: Grid, bands: Sequence[str] = RGB) -> tuple[Pixels, Mask]:
        """Pixels as (row, column, band), and which are valid. The others are black."""
        return flatten(self._layers(grid, bands), grid, len(bands))

    def as_json(self, root: Path) -> dict[str, Any]:
        """With paths relative to `root`, which must hold every sheet and may later move."""
        systems = list(dict.fromkeys(sheet.crs for sheet in self.sheets))
        sheets = [sheet.as_json(root) | {"crs": systems.index(sheet.crs)} for sheet in self.sheets]
        return {"systems": systems, "sheets": sheets}

    @classmethod
    def from_json(cls, data: dict[str, Any], root: Path) -> Self:
        """Opens no file. Keep the result: its index is built by the first read."""
        sheets = (sheet | {"crs": data["systems"][sheet["crs"]]} for sheet in data["sheets"])
        return cls(tuple(Sheet.from_json(sheet, root) for sheet in sheets))

    @cached_property
    def _grounds(self) -> dict[str, shapely.Geometry]:
        return {}

    def _ground(self, crs: str) -> shapely.Geometry:
        if crs not in self._grounds:
            shapes = [shapely.box(*s.box) if s.picture is None else s.picture for s in self.sheets]
            grown = shapely.buffer(shapes, GAP_PIXELS * (len(shapes) > 1), join_style="mitre")
            placed = placement.outlines(self.sheets, grown, crs)
            self._grounds[crs] = shapely.union_all(shapely.make_valid(placed))
        return self._grounds[crs]

    @cached_property
    def _index(self) -> dict[str, tuple[list[Lattice], shapely.STRtree]]:
        by_crs = defaultdict(list)
        for lattice in find_lattices(self.sheets):
            by_crs[lattice.crs].append(lattice)
        return {
            crs: (lattices, shapely.STRtree([lattice.outline for lattice in lattices]))
            for crs, lattices in by_crs.items()
        }

    def _layers(self, grid: Grid, bands: Sequence[str]) -> Iterator[Layer]:
        for crs, (lattices, tree) in self._index.items():
            nodes = mesh(grid, crs)
            if not len(points := nodes[:, np.isfinite(nodes).all(axis=0)].T):
                continue
            # One cell more, for sheets that lie just outside but within reach of the kernel.
            reach = np.ptp(points, axis=0).max() / (max(nodes.shape[1:]) - 1)
            corners = np.array([points.min(axis=0) - reach, points.max(axis=0) + reach])
            for shift in antimeridian.shifts(crs):
                east = np.array([shift, 0])
                for number in np.sort(tree.query(shapely.box(*(corners + east).ravel()))):
                    if layer := resample(lattices[number], grid, (nodes.T + east).T, bands):
                        yield layer


@dataclass(frozen=True, eq=False)
class SharpenedMosaic(Mosaic):
    """Coarse colours, read with the detail of a panchromatic mosaic of the same ground."""

    pan: Mosaic

    @cached_property
    def metres_per_pixel(self) -> float:
        return self.pan.metres_per_pixel

    def read(self, grid: Grid, bands: Sequence[str] = RGB) -> tuple[Pixels, Mask]:
        (colours, valid), (pan, has_pan) = super().read(grid, bands), self.pan.read(grid, ["pan"])
        return np.where(has_pan[..., None], pan_sharpened(colours, pan[..., 0]), colours), valid


def open_mosaic(
    paths: Sequence[Path],
    *,
    crs: str | None = None,
    bands: str | None = None,
    unpack_to: Path | None = None,
    progress: Progress = silent,
    skip: Skip = warn,
) -> Mosaic:
    """Survey the images among `paths`, which may be files, their sidecars, zips and folders.

    `crs` and `bands` overrule what the files say. Zips are unpacked under `unpack_to`, which a
    mosaic that is to be stored needs: without it, they last only until this process ends.
    `skip` hears of each file that is left out.
    Raises ChoiceError where `crs` or `bands` would help, LimitError, or another EavesError.
    """
    chosen_crs = placement.chosen_crs(crs) if crs else None
    chosen_bands = parse_bands(bands) if bands else None
    images = find_images(paths, unpack_to, between(progress, 0.0, 0.2), skip)
    sheets = _read_headers(images, chosen_crs, between(progress, 0.2, 0.4), skip)
    sheets = _without_height_models(_fine_enough(sheets, skip), skip)
    progress(0.4, "Looking at the bands")
    sheets = with_appearance(sheets, chosen_bands)
    return Mosaic(tuple(with_collars(sheets, between(progress, 0.45, 1.0))))


def _fine_enough(sheets: list[Sheet], skip: Skip) -> list[Sheet]:
    """Leave out what is too coarse, such as the overview that comes with a flight."""
    finest = min(sheets, key=lambda sheet: sheet.metres_per_pixel)
    if finest.metres_per_pixel > limits.MAX_METRES_PER_PIXEL:
        raise EavesError(
            f"{finest.path.name} is {_too_coarse(finest)}. Give imagery of "
            f"{limits.MAX_METRES_PER_PIXEL:.0f} m a pixel or finer, at best 0.5 m or finer."
        )
    kept = []
    for sheet in sheets:
        if sheet.metres_per_pixel > limits.MAX_METRES_PER_PIXEL:
            skip(sheet.path.name, f"It is {_too_coarse(sheet)}.")
        else:
            kept.append(sheet)
    return kept


def _too_coarse(sheet: Sheet) -> str:
    return f"too coarse to show buildings: its pixels are {sheet.metres_per_pixel:.3g} m across"


def _without_height_models(sheets: list[Sheet], skip: Skip) -> list[Sheet]:
    """Leave out one-band sheets on the ground of coloured ones, which they would hide."""
    single = np.array([len(sheet.bands) <= 2 for sheet in sheets])  # A second band is alpha.
    if single.all() or not single.any():
        return sheets
    places = placement.outlines(sheets, [shapely.box(*sheet.box) for sheet in sheets], WGS84.srs)
    grey, coloured = places[single], places[~single]
    one, other, shared = shared_areas(grey, coloured)
    hides = shared > np.minimum(shapely.area(grey[one]), shapely.area(coloured[other])) / 2
    left_out = set(np.flatnonzero(single)[one[hides]])
    for number in sorted(left_out):
        skip(sheets[number].path.name, "It has one band, and would hide the coloured imagery.")
    return [sheet for number, sheet in enumerate(sheets) if number not in left_out]


def _read_headers(
    images: list[ImageFile], crs: str | None, progress: Progress, skip: Skip
) -> list[Sheet]:
    sheets, unplaced = [], []
    for number, image in enumerate(images):
        progress(number / len(images), "Reading the sheets")
        try:
            sheets.append(read_header(image, crs, skip))
        except UnplacedError as error:
            unplaced.append(error)
    smallest = min((sheet.width * sheet.height for sheet in sheets), default=0)
    for picture in unplaced:
        if picture.pixels > MAX_STRAY_SHARE * smallest:
            raise picture
        skip(picture.path.name, "It has no georeferencing.")
    return sheets
