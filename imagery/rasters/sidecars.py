"""World files, .prj and .aux.xml, read here as plain text so that GDAL never follows them."""

import math
from dataclasses import dataclass, field
from pathlib import Path
from xml.etree.ElementTree import Element, ParseError, fromstring

from affine import Affine

from core.errors import EavesError, LimitError
from imagery.rasters import limits
from imagery.rasters.files import WORLD_SUFFIXES, ImageFile


@dataclass(frozen=True)
class Auxiliary:
    """What an .aux.xml says. As in GDAL, it overrules the image's own tags."""

    crs: str = ""
    transform: Affine | None = None
    nodata: float | None = None
    band_names: dict[int, str] = field(default_factory=dict)


def read_auxiliary(image: ImageFile) -> Auxiliary:
    if not (path := image.sidecar(".aux.xml")):
        return Auxiliary()
    try:
        root = fromstring(_text(path))
        numbers = root.findtext("GeoTransform")
        nodata = root.findtext("PAMRasterBand/NoDataValue")
        return Auxiliary(
            # ArcGIS keeps the CRS in a metadata section of its own.
            crs=root.findtext("SRS") or root.findtext(".//SpatialReference/WKT") or "",
            transform=Affine.from_gdal(*_six(numbers.split(","))) if numbers else None,
            nodata=float(nodata) if nodata else None,
            band_names=_band_names(root),
        )
    except (ParseError, ValueError) as error:
        raise EavesError(f"{path.name} is damaged. Export it again, or leave it out.") from error


def _band_names(root: Element) -> dict[int, str]:
    return {
        int(band.get("band", "0")): name
        for band in root.iterfind("PAMRasterBand")
        if (name := band.findtext("Description") or band.findtext("ColorInterp"))
    }


def read_world_file(image: ImageFile) -> Affine | None:
    # Where sheet.tif and sheet.jpg share a folder, each has to get its own.
    own = image.path.suffix.lower()
    if not (path := image.sidecar(f"{own[:2]}{own[-1:]}w", f"{own}w", *WORLD_SUFFIXES)):
        return None
    try:
        a, d, b, e, x, y = _six(_text(path).replace(",", ".").split()[:6])
    except ValueError as error:
        raise EavesError(
            f"{path.name} is not a world file: it should hold six numbers. Export it again."
        ) from error
    # A world file places the centre of the first pixel, not its corner.
    return Affine(a, b, x, d, e, y) @ Affine.translation(-0.5, -0.5)


def read_prj(image: ImageFile) -> str:
    return _text(path) if (path := image.sidecar(".prj")) else ""


def _six(words: list[str]) -> list[float]:
    numbers = [float(word) for word in words]
    if len(numbers) != 6 or not all(map(math.isfinite, numbers)):
        raise ValueError(words)
    return numbers


def _text(path: Path) -> str:
    try:
        with path.open("rb") as file:
            content = file.read(limits.MAX_SIDECAR_BYTES + 1)
    except OSError as error:
        raise EavesError(f"Cannot read {path.name}: {error.strerror}.") from error
    if len(content) > limits.MAX_SIDECAR_BYTES:
        raise LimitError(
            f"{path.name} has more than {limits.MAX_SIDECAR_BYTES:,} bytes, which is the limit for "
            "a sidecar. Export it again, or leave it out."
        )
    return content.decode("utf-8-sig", errors="replace").strip()
