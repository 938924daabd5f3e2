from itertools import pairwise

import cv2
import numpy as np
import pytest
import rasterio
from affine import Affine
from pyproj import CRS

from imagery.rasters.grid import Grid


class Sheets:
    """Writes made-up imagery, by default at half a metre in UTM."""

    crs = CRS.from_epsg(32633)
    transform = Affine(0.5, 0, 500_000, 0, -0.5, 5_500_000)

    def __init__(self, folder):
        self.folder = folder

    @staticmethod
    def scene(height=300, width=360, bands=3, seed=0):
        """Smooth ground whose bands follow each other, and that is never black or white."""
        noise = np.random.default_rng(seed).random((height // 8 + 2, width // 8 + 2, 5), "f4")
        smooth = cv2.resize(noise, (width, height), interpolation=cv2.INTER_LINEAR)
        return (40 + 140 * smooth[..., 4:] + 40 * smooth[..., :bands]).astype(np.uint8)

    def write(self, name, pixels, *, names=None, **profile):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        height, width, count = np.atleast_3d(pixels).shape
        profile = {"driver": "GTiff", "crs": self.crs, "transform": self.transform} | profile
        size = {"height": height, "width": width, "count": count, "dtype": pixels.dtype}
        with rasterio.open(path, "w", **size, **profile) as dataset:
            dataset.write(np.atleast_3d(pixels).transpose(2, 0, 1))
            if names:
                dataset.descriptions = names
        return path

    def photo(self, name, pixels, world=""):
        """A picture with no tags, and with a world file if `world` gives that file's suffix."""
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        kind = ".png" if name.lower().endswith(".png") else ".jpg"
        path.write_bytes(cv2.imencode(kind, pixels[..., ::-1])[1].tobytes())
        if world:
            path.with_suffix(world).write_text("0.5\n0\n0\n-0.5\n500000.25\n5499999.75\n")
        return path

    def cut(self, name, pixels, columns=(101, 230), rows=(77, 199), **profile):
        transform = profile.pop("transform", self.transform)
        for top, bottom in pairwise([0, *rows, pixels.shape[0]]):
            for left, right in pairwise([0, *columns, pixels.shape[1]]):
                place = transform @ Affine.translation(left, top)
                part = pixels[top:bottom, left:right]
                self.write(f"{name}/{-top}_{left}.tif", part, transform=place, **profile)
        return self.folder / name

    def grid(self, pixels):
        """The one on which `pixels` were written."""
        return Grid(self.crs, self.transform, pixels.shape[1], pixels.shape[0])

    @staticmethod
    def whole(mosaic, metres=0.4):
        bounds = mosaic.footprint(mosaic.metric_crs).bounds
        return Grid.covering(bounds, mosaic.metric_crs, metres)

    @staticmethod
    def difference(one, other):
        return np.abs(one.astype(int) - other)


@pytest.fixture
def sheets(tmp_path):
    return Sheets(tmp_path)


@pytest.fixture(scope="session")
def new_sheets(tmp_path_factory):
    """For property tests, whose examples each need a folder of their own."""
    return lambda: Sheets(tmp_path_factory.mktemp("sheets"))
