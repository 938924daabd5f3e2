"""A rendered orthophoto of a suburb, for tests that must run without real imagery."""

from dataclasses import replace

import numpy as np

from imagery.detection.evaluation import TILE_CRS, write_example
from imagery.detection.examples import Example
from imagery.detection.rendering.canvas import METRES_PER_PIXEL, Canvas
from imagery.detection.rendering.land import grow_grass
from imagery.detection.rendering.light import photograph
from imagery.detection.rendering.town import SUBURB, render

CRS = TILE_CRS


def write_scene(path, seed=0, size_m=160):
    """Write a GeoTIFF, and return its true outlines in `CRS`."""
    open_suburb = replace(SUBURB, trees_per_hectare=20)
    town = render(np.random.default_rng(seed), round(size_m / METRES_PER_PIXEL), open_suburb)
    return write_example(town, path)[0]


def write_meadow(path):
    canvas = Canvas(np.random.default_rng(0), 200)
    grow_grass(canvas)
    write_example(Example(*photograph(canvas), METRES_PER_PIXEL, "meadow"), path)
