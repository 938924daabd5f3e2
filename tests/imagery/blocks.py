"""Bright blocks on dark ground in Helsinki, and a detector that takes brightness for a roof.

Together they give exact results, whatever the shipped weights have learnt.
"""

import numpy as np
import rasterio
import shapely
from affine import Affine
from pyproj import Transformer
from rasterio.features import rasterize

from core.cards import Card
from tests import town

METRES_PER_PIXEL = 0.5
SIDE_PIXELS = 480
WEST, NORTH = town.EAST - 120, town.NORTH + 120
CENTRE = Transformer.from_crs(town.CRS, 4326, always_xy=True).transform(town.EAST, town.NORTH)
GROUND, FAINT, CLEAR = 60, 170, 240
OUTLINES = [
    shapely.box(x, y - 12, x + 18, y)
    for y in NORTH - 10 - 40 * np.arange(6)
    for x in WEST + 10 + 38 * np.arange(6)
]
BRIGHTNESS = [FAINT if number % 3 == 0 else CLEAR for number in range(len(OUTLINES))]
ALL, SURE = len(OUTLINES), BRIGHTNESS.count(CLEAR)


def write_sheet(path, columns=(0, SIDE_PIXELS), crs=town.CRS, outlines=OUTLINES):
    """Write some columns of the scene. A PNG gets a world file."""
    left, right = columns
    size = METRES_PER_PIXEL
    transform = Affine(size, 0, WEST + left * size, 0, -size, NORTH)
    grey = np.random.default_rng(0).integers(0, GROUND, (SIDE_PIXELS, right - left), np.uint8) + 20
    if outlines:
        rasterize(zip(outlines, BRIGHTNESS, strict=True), out=grey, transform=transform)
    profile = {"width": right - left, "height": SIDE_PIXELS, "count": 3, "dtype": "uint8"}
    world_file = {"worldfile": "yes"} if path.suffix == ".png" else {}
    with (
        rasterio.Env(GDAL_PAM_ENABLED="NO"),
        rasterio.open(path, "w", transform=transform, crs=crs, **profile, **world_file) as file,
    ):
        file.write(np.stack([grey + 8, grey, grey - 8]))
    return path


def write_detector(folder, version="bright-1"):
    """Its windows are 64 m across, so many of the blocks cross their edges."""
    import onnx.parser

    network = onnx.parser.parse_model(
        """<ir_version: 8, opset_import: ["": 13]>
        bright (float[1, 3, 128, 128] image) => (float[1, 1, 128, 128] roof) {
            roof = ReduceMean <axes = [1]> (image)
        }"""
    )
    folder.mkdir(parents=True, exist_ok=True)
    onnx.save(network, folder / "network.onnx")
    settings = {"metres_per_pixel": METRES_PER_PIXEL}
    bands = ["red", "green", "blue"]
    Card("detector", "onnx", version, "Nothing", [], bands, {}, "", settings).write(folder)
