"""Opening image files so that GDAL reads nothing else, and keeping a few of them open.

GDAL gets one driver, chosen by the file's first bytes, and is shown an empty folder: any sidecar
that it opened itself could be a VRT that names another file or an address.
"""

import atexit
import logging
import os
import threading
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import rasterio
from rasterio._err import CPLE_BaseError
from rasterio.env import get_gdal_config, set_gdal_config
from rasterio.errors import NotGeoreferencedWarning, RasterioError
from rasterio.io import DatasetReader

from core.errors import EavesError

DRIVERS = {
    (b"II*\0", b"MM\0*", b"II+\0", b"MM\0+"): "GTiff",
    (b"\xff\xd8\xff",): "JPEG",
    (b"\x89PNG\r\n\x1a\n",): "PNG",
    (b"\0\0\0\x0cjP  \r\n\x87\n", b"\xff\x4f\xff\x51"): "JP2OpenJPEG",
}
SIGNATURE_BYTES = 12
GDAL_OPTIONS = {
    "GDAL_DISABLE_READDIR_ON_OPEN": "EMPTY_DIR",
    "GDAL_PAM_ENABLED": "NO",
    "GDAL_NUM_THREADS": "1",  # Callers bring their own threads.
    "GDAL_PNG_WHOLE_IMAGE_OPTIM": "NO",  # That short cut reads a truncated file without a word.
}
CACHE_BYTES = 64 * 1024**2
# A striped sheet is read in whole rows. Those of one window are kept for the windows beside it.
CACHED_ROWS = 5000
MAX_CACHE_BYTES = 256 * 1024**2
MAX_IDLE_DATASETS = 32

type _Key = tuple[str, int | None, bool, int, int]
_idle: list[tuple[_Key, DatasetReader]] = []
_lock = threading.Lock()

set_gdal_config("GDAL_CACHEMAX", CACHE_BYTES)
# Placement may come from a sidecar, and is checked when all of them have been read.
warnings.filterwarnings("ignore", category=NotGeoreferencedWarning)
# rasterio asks GDAL for a driver by its old name, which is nothing that a user can mend.
logging.getLogger("rasterio._env").addFilter(lambda entry: "'Memory'" not in entry.getMessage())
# A forked process would share each file's read position with its parent.
os.register_at_fork(after_in_child=_idle.clear)
# Closed while Python can still log, or rasterio prints an empty error for each.
atexit.register(_idle.clear)


def driver_of(path: Path) -> str | None:
    with path.open("rb") as file:
        start = file.read(SIGNATURE_BYTES)
    return next((name for signs, name in DRIVERS.items() if start.startswith(signs)), None)


@contextmanager
def borrowed(
    path: Path, overview: int | None = None, *, placed: bool = False
) -> Iterator[DatasetReader]:
    """Lend an open dataset to this thread alone. A failure to read it becomes an EavesError.

    It has its CRS and transform only if `placed`: they are most of the cost of opening a file.
    """
    try:
        with rasterio.Env(**GDAL_OPTIONS, GDAL_GEOREF_SOURCES="INTERNAL" if placed else "NONE"):
            status = path.stat()
            key = (os.fspath(path), overview, placed, status.st_mtime_ns, status.st_size)
            dataset = _take(key) or _open(path, overview)
            yield dataset
            _keep(key, dataset)
    except (RasterioError, CPLE_BaseError, UnicodeError) as error:
        if not path.is_file():  # Asking also brings out the error of an S3 server that is down.
            raise EavesError(f"{path.name} is gone. Add the imagery again.") from error
        raise EavesError(
            f"{path.name} is damaged or cut short, so its pixels cannot be read. "
            "Copy or export it again."
        ) from error
    except OSError as error:
        raise EavesError(
            f"Cannot read {path.name}: {error.strerror}. Check that it is there and readable."
        ) from error


def _take(key: _Key) -> DatasetReader | None:
    with _lock:
        for position in reversed(range(len(_idle))):
            if _idle[position][0] == key:
                return _idle.pop(position)[1]
    return None


def _keep(key: _Key, dataset: DatasetReader) -> None:
    with _lock:
        _idle.append((key, dataset))
        if len(_idle) > MAX_IDLE_DATASETS:
            _idle.pop(0)[1].close()


def _open(path: Path, overview: int | None) -> DatasetReader:
    if not (driver := driver_of(path)):
        raise EavesError(
            f"{path.name} is not a GeoTIFF, JPEG, PNG or JPEG 2000 image. "
            "Export it as a GeoTIFF, with QGIS or gdal_translate."
        )
    dataset = rasterio.open(path, driver=driver)
    if not dataset.count or dataset.dtypes[0].startswith("complex"):
        raise EavesError(f"{path.name} is not a photograph. Give an orthophoto.")
    # GDAL follows this tag, with any driver, as soon as it is asked for an overview or a mask.
    if dataset.get_tag_item("OVERVIEW_FILE", "OVERVIEWS") is not None:
        raise EavesError(
            f"{path.name} refers to another file for its overviews, which is not allowed. "
            "Export it as a plain GeoTIFF, with QGIS or gdal_translate."
        )
    if dataset.block_shapes[0][1] == dataset.width:
        row_bytes = dataset.width * dataset.count * np.dtype(dataset.dtypes[0]).itemsize
        wanted = min(row_bytes * min(dataset.height, CACHED_ROWS), MAX_CACHE_BYTES)
        set_gdal_config("GDAL_CACHEMAX", max(wanted, get_gdal_config("GDAL_CACHEMAX")))
    if overview is None:
        return dataset
    dataset.close()
    return rasterio.open(path, driver=driver, overview_level=overview)
