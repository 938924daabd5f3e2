"""An allow-list of GDAL's drivers, which pyogrio does not offer.

GDAL tries every driver on a file, and some take any text that has their keyword near its start:
a virtual layer inside a comment, say, which names another file or an address.
"""

import ctypes
from collections.abc import Iterator
from contextlib import contextmanager
from threading import RLock

from pyogrio import _ogr

# A library's handle also finds the functions of those that it links to: here, pyogrio's own GDAL.
_gdal = ctypes.CDLL(_ogr.__file__)
_gdal.GDALGetDriver.restype = ctypes.c_void_p
_gdal.GDALGetDescription.restype = ctypes.c_char_p
_gdal.GDALGetDescription.argtypes = [ctypes.c_void_p]
_gdal.GDALRegisterDriver.argtypes = _gdal.GDALDeregisterDriver.argtypes = [ctypes.c_void_p]
_lock = RLock()


def _registered() -> list[int]:
    return [_gdal.GDALGetDriver(index) for index in range(_gdal.GDALGetDriverCount())]


_BY_NAME = {_gdal.GDALGetDescription(driver).decode(): driver for driver in _registered()}


@contextmanager
def only(name: str) -> Iterator[None]:
    """Leave this process no other vector driver for a while. Files are read in jobs' processes."""
    with _lock:
        usual = _register([_BY_NAME[name]])
        try:
            yield
        finally:
            _register(usual)


def _register(drivers: list[int]) -> list[int]:
    """Replace the registered drivers, and return the former ones."""
    former = _registered()
    for driver in former:
        _gdal.GDALDeregisterDriver(driver)
    for driver in drivers:
        _gdal.GDALRegisterDriver(driver)
    return former
