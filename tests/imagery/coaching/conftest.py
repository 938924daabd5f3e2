import pytest

from core.crs import WGS84, reproject
from imagery.coaching.cutting import cut_register
from imagery.rasters.mosaic import open_mosaic
from tests.scenes import write_scene


@pytest.fixture(scope="session")
def suburb(tmp_path_factory):
    """A mosaic, and its true outlines in its own CRS."""
    path = tmp_path_factory.mktemp("suburb") / "suburb.tif"
    outlines = write_scene(path, size_m=260)
    return open_mosaic([path]), outlines


@pytest.fixture(scope="session")
def cut(suburb):
    def cut(outlines, area=None):
        return cut_register(suburb[0], reproject(outlines, suburb[0].crs, WGS84), area)

    return cut


@pytest.fixture(scope="session")
def chosen(suburb, cut):
    return cut(suburb[1])
