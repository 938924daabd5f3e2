"""Night-light radiance at each building, from a GeoTIFF of any size."""

import warnings
from pathlib import Path

import numpy as np
import rasterio
from pyproj import CRS
from pyproj.exceptions import ProjError

from core.arrays import Floats, Geometries
from core.cells import values_at
from core.crs import WGS84, transformer
from core.errors import EavesError
from core.polygons import centres_of

# GDAL would otherwise open the files beside the raster, which an upload must not make it do.
NO_SIDECARS = {"GDAL_DISABLE_READDIR_ON_OPEN": "EMPTY_DIR", "GDAL_PAM_ENABLED": "NO"}


def sample_night_light(path: Path, outlines: Geometries) -> Floats:
    """The first band under the centre of each WGS 84 outline. NaN on nodata and off the raster."""
    longitude, latitude = centres_of(outlines).T
    unplaced = rasterio.errors.NotGeoreferencedWarning
    try:
        with (
            warnings.catch_warnings(action="ignore", category=unplaced),
            rasterio.Env(**NO_SIDECARS),
            rasterio.open(path.absolute(), driver="GTiff") as raster,
        ):
            if not raster.crs or raster.transform.is_identity or raster.transform.is_degenerate:
                raise EavesError(
                    f"{path.name} does not say where it lies. Save it as a GeoTIFF with its "
                    "coordinate system inside the file."
                )
            x, y = transformer(WGS84, CRS(raster.crs.to_wkt())).transform(longitude, latitude)
            with np.errstate(invalid="ignore"):  # Some projections put far places at infinity.
                radiance = values_at(raster, *(~raster.transform @ (x, y)))
    except (rasterio.errors.RasterioError, ProjError) as error:
        raise EavesError(
            f"{path.name} cannot be read as night light. Give a complete GeoTIFF of radiance."
        ) from error
    if np.isnan(radiance).all():
        raise EavesError(
            f"{path.name} has no night light at any of the buildings. Give one that covers them."
        )
    return radiance
