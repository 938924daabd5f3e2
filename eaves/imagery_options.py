"""The flags that say how to read imagery and where to look, shared by the commands that detect."""

from argparse import ArgumentParser, ArgumentTypeError, Namespace, _ActionsContainer
from pathlib import Path

import shapely

from buildings.footprints import Footprints, ReadOptions
from buildings.formats.read import read_footprints
from core.crs import WGS84, reproject
from core.errors import ChoiceError, EavesError
from imagery.detection.detector import DEFAULT_MIN_CONFIDENCE, SHIPPED
from imagery.rasters.mosaic import Mosaic, SharpenedMosaic, open_mosaic

AREA_EDGE_STEPS = 500


def add_detection_flags(parser: ArgumentParser) -> None:
    add_model_flag(parser)
    parser.add_argument(
        "--min-confidence",
        type=_share,
        default=DEFAULT_MIN_CONFIDENCE,
        metavar="C",
        help="leave out buildings below this, from 0 to 1 (default: %(default)s)",
    )
    add_imagery_flags(parser)


def add_model_flag(parser: _ActionsContainer) -> None:
    parser.add_argument(
        "--model", type=_model, default=SHIPPED, metavar="DIR", help="a detector (default: fast)"
    )


def add_imagery_flags(parser: _ActionsContainer) -> None:
    parser.add_argument("--area", type=Path, metavar="FILE", help="look only within its polygons")
    parser.add_argument("--crs", help="the imagery's CRS, if it states none or a wrong one")
    parser.add_argument("--bands", help="what the bands are, such as nir,red,green")
    parser.add_argument(
        "--pan",
        type=Path,
        nargs="+",
        metavar="IMAGE",
        help="a finer panchromatic band, to sharpen by",
    )


def _model(text: str) -> Path:
    return SHIPPED if text == "fast" else Path(text)


def _share(text: str) -> float:
    if not 0 <= float(text) <= 1:
        raise ArgumentTypeError("give a number from 0 to 1")
    return float(text)


def read_mosaic(args: Namespace) -> Mosaic:
    mosaic = open_mosaic(args.images, crs=args.crs, bands=args.bands)
    if not args.pan:
        return mosaic
    pan = open_mosaic(args.pan, crs=args.crs)
    if "pan" not in pan.bands or not pan.footprint(WGS84).intersects(mosaic.footprint(WGS84)):
        raise EavesError("--pan takes imagery with one band, of the same ground as the colours.")
    return SharpenedMosaic(mosaic.sheets, pan)


def read_area(args: Namespace) -> shapely.Geometry | None:
    return args.area and area_in(args.area)


def area_in(path: Path) -> shapely.Geometry:
    """All of a file's polygons as one, in WGS 84."""
    polygons = read_polygons(path)
    # A district's long, straight edge is curved in degrees.
    steps = shapely.length(polygons.geometry) / AREA_EDGE_STEPS
    edges = shapely.segmentize(shapely.force_2d(polygons.geometry), steps)
    return shapely.union_all(shapely.make_valid(reproject(edges, polygons.crs, WGS84)))


def read_polygons(path: Path) -> Footprints:
    """The flags describe the imagery, so this file has to speak for itself."""
    try:
        return read_footprints(path, ReadOptions())
    except ChoiceError as error:
        raise EavesError(
            f"{error} To do so, save {path.name} as a GeoPackage with one layer and its CRS."
        ) from error
