"""What a file and its sidecars say about a sheet, before any pixel is looked at."""

import datetime
import math
import re
import warnings
from contextlib import suppress
from pathlib import Path

import numpy as np
from affine import Affine
from rasterio.enums import ColorInterp, MaskFlags
from rasterio.errors import NotGeoreferencedWarning
from rasterio.io import DatasetReader

from core.errors import EavesError, LimitError
from imagery.rasters import limits, placement, sidecars
from imagery.rasters.bands import tagged_roles
from imagery.rasters.datasets import borrowed, driver_of
from imagery.rasters.files import ImageFile, Skip, warn
from imagery.rasters.sheet import Level, Sheet

LOSSY_COMPRESSIONS = ("JPEG", "WEBP", "JXL")
# At most, since each block of 8 by 8 takes a bit or more.
JPEG_PIXELS_IN_A_BYTE = 512
# TIFFTAG_DATETIME is left out: it says when the file was written, not when the flight was.
DATE_TAGS = ("ACQUISITIONDATETIME", "ACQUISITION_DATE", "EXIF_DATETIMEORIGINAL", "DATE")
DATE = re.compile(r"(\d{4})[-:/]?(\d\d)[-:/]?(\d\d)")


class UnplacedError(EavesError):
    """A picture that nothing places on the ground."""

    def __init__(self, path: Path, pixels: int) -> None:
        super().__init__(
            f"{path.name} has no georeferencing, so nothing says where it lies. Give it with its "
            "world file (.tfw, .jgw or .pgw) or its .aux.xml, or rectify it in QGIS and export a "
            "GeoTIFF."
        )
        self.path = path
        self.pixels = pixels


def read_header(image: ImageFile, crs: str | None, skip: Skip = warn) -> Sheet:
    """Describe a sheet, with the band roles that its tags claim. `crs` overrules its own."""
    path = image.path
    with borrowed(path, placed=True) as dataset:
        _check_size(path, dataset)
        _check_promise(path, dataset)
        auxiliary = sidecars.read_auxiliary(image)
        transform = _transform(image, dataset, auxiliary)
        stated = auxiliary.crs or (dataset.crs and dataset.crs.to_wkt(version="WKT2_2019"))
        crs = crs or placement.stated_crs(path.name, stated or sidecars.read_prj(image))
        width, height = dataset.width, dataset.height
        palette = dataset.count == 1 and dataset.colorinterp[0] == ColorInterp.palette
        nodata = dataset.nodata if auxiliary.nodata is None else auxiliary.nodata
        compression = dataset.tags(ns="IMAGE_STRUCTURE").get("COMPRESSION", "")
        names = [
            (auxiliary.band_names.get(band) or description, colour.name)
            for band, description, colour in zip(
                dataset.indexes, dataset.descriptions, dataset.colorinterp, strict=True
            )
        ]
        return Sheet(
            path=path,
            crs=crs,
            transform=transform,
            width=width,
            height=height,
            metres_per_pixel=placement.ground_resolution(path.name, crs, transform, width, height),
            dtype="uint8" if palette else dataset.dtypes[0],
            bands=("red", "green", "blue") if palette else tagged_roles(names),
            levels=_levels(image, dataset, skip),
            palette=palette,
            lossy=dataset.driver == "JP2OpenJPEG" or compression.endswith(LOSSY_COMPRESSIONS),
            striped=dataset.block_shapes[0][1] == width,
            # NaN and the infinities are never imagery, whether a tag says so or not.
            nodata=nodata if nodata is not None and math.isfinite(nodata) else None,
            mask_file=_mask_file(image, dataset, skip),
            date=_date(dataset.tags() | dataset.tags(ns="IMAGERY")),
        )


def _check_size(path: Path, dataset: DatasetReader) -> None:
    pixel_bytes = dataset.count * np.dtype(dataset.dtypes[0]).itemsize
    for count, limit, unit in (
        (dataset.width * dataset.height, limits.MAX_SHEET_PIXELS, "pixels"),
        (max(dataset.shape), limits.MAX_SIDE_PIXELS, "pixels a side"),
        (dataset.count, limits.MAX_BANDS, "bands"),
        (math.prod(dataset.block_shapes[0]) * pixel_bytes, limits.MAX_BLOCK_BYTES, "bytes a block"),
    ):
        if count > limit:
            raise LimitError(
                f"{path.name} has more than {limit:,} {unit}, which is the limit. Export it as "
                "smaller, tiled GeoTIFFs with only the bands that you need."
            )


def _check_promise(path: Path, dataset: DatasetReader) -> None:
    """A decoder fills in the pixels that a header promises and its file lacks, at full cost."""
    size = path.stat().st_size
    if dataset.driver == "JPEG":
        most = size * JPEG_PIXELS_IN_A_BYTE
    else:
        most = max(size * limits.MAX_PIXELS_IN_A_BYTE, limits.MAX_BLANK_PIXELS)
    if dataset.width * dataset.height > most:
        raise EavesError(
            f"{path.name} is damaged or cut short, or else blank: its {size:,} bytes cannot hold "
            f"a picture of {dataset.width:,} by {dataset.height:,} pixels. Copy or export it again."
        )


def _transform(image: ImageFile, dataset: DatasetReader, auxiliary: sidecars.Auxiliary) -> Affine:
    transform = auxiliary.transform or _own_transform(dataset) or sidecars.read_world_file(image)
    if not transform or transform.is_degenerate or not np.isfinite(transform[:6]).all():
        raise UnplacedError(image.path, dataset.width * dataset.height)
    return transform


def _own_transform(dataset: DatasetReader) -> Affine | None:
    # For a JPEG 2000 that has none, `dataset.transform` is uninitialised memory. Only this tells.
    try:
        with warnings.catch_warnings(action="error", category=NotGeoreferencedWarning):
            transform = Affine.from_gdal(*dataset.read_transform())
    except NotGeoreferencedWarning:
        return None
    return None if transform.is_identity or dataset.gcps[0] else transform


def _levels(image: ImageFile, dataset: DatasetReader, skip: Skip) -> tuple[Level, ...]:
    width, height = dataset.width, dataset.height
    sizes = [(image.path.name, *size) for size in _sizes(image.path, dataset)]
    has_own = len(sizes) > 1 and dataset.driver != "JPEG"  # A JPEG's are slow to reach.
    if not has_own and (path := _tiff_sidecar(image, ".ovr", skip)):
        with borrowed(path) as reduced:
            _check_size(path, reduced)
            if reduced.dtypes == dataset.dtypes and reduced.width < width:
                sizes[1:] = [(path.name, *size) for size in _sizes(path, reduced)]
    levels = []
    for file, overview, columns, rows in sizes:
        scales = width / columns, height / rows
        if file == image.path.name and dataset.driver != "GTiff":
            # JPEG and JPEG 2000 halve exactly, where a TIFF's overview is stretched to fit.
            scales = (2.0 ** round(math.log2(max(scales))),) * 2
        levels.append(Level(file, overview, columns, rows, *scales))
    return tuple(sorted(levels, key=lambda level: level.scale_x))


def _sizes(path: Path, dataset: DatasetReader) -> list[tuple[int | None, int, int]]:
    sizes: list[tuple[int | None, int, int]] = [(None, dataset.width, dataset.height)]
    for overview in range(len(dataset.overviews(1))):
        with borrowed(path, overview) as reduced:
            _check_size(path, reduced)
            sizes.append((overview, reduced.width, reduced.height))
    return sizes


def _mask_file(image: ImageFile, dataset: DatasetReader, skip: Skip) -> str:
    if dataset.mask_flag_enums[0] == [MaskFlags.per_dataset]:
        return image.path.name
    if path := _tiff_sidecar(image, ".msk", skip):
        with borrowed(path) as mask:
            _check_size(path, mask)
            if mask.shape == dataset.shape:
                return path.name
    return ""


def _tiff_sidecar(image: ImageFile, suffix: str, skip: Skip) -> Path | None:
    if (path := image.sidecar(suffix)) and driver_of(path) != "GTiff":
        skip(path.name, "It is not a TIFF, and the sheet is read without it.")
        return None
    return path


def _date(tags: dict[str, str]) -> datetime.date | None:
    tags = {name.upper(): value for name, value in tags.items()}
    for name in DATE_TAGS:
        if match := DATE.match(tags.get(name, "")):
            with suppress(ValueError):
                return datetime.date(*map(int, match.groups()))
    return None
