"""A sheet of Taveuni, in Fiji, which 180° cuts in half."""

import numpy as np
import pytest
import shapely
from affine import Affine
from pyproj import CRS

from core.crs import WGS84, reproject, transformer
from imagery.detection.survey import ground_of
from imagery.rasters import tiles
from imagery.rasters.mosaic import open_mosaic

FIJI_GRID = CRS(3460)
DEGREES_IN_HALF_A_METRE = 4.6e-6


@pytest.fixture(params=[(4326, 1), (4326, -1), (3857, 1), (3460, 1)], ids=str)
def mosaic(request, sheets):
    code, side = request.param
    x, y = transformer(WGS84, CRS(code)).transform(180 * side, -16.8)
    size = DEGREES_IN_HALF_A_METRE if code == 4326 else 0.5
    place = Affine(size, 0, x - 180 * size, 0, -size, y)
    return open_mosaic([sheets.write("a.tif", sheets.scene(), crs=CRS(code), transform=place)])


def test_both_halves_are_read(sheets, mosaic):
    ground = mosaic.footprint(mosaic.metric_crs)
    valid = mosaic.read(sheets.whole(mosaic, 0.5))[1]
    assert valid.sum() * 0.5**2 == pytest.approx(ground.area, rel=0.01)


def test_it_does_not_stretch_round_the_world(mosaic):
    west, _, east, _ = mosaic.bounds
    assert east - west == pytest.approx(0.0017, abs=0.0001)
    assert mosaic.footprint(WGS84).contains(shapely.points([179.9995, -179.9995], -16.8005)).all()
    assert not mosaic.footprint(WGS84).contains(shapely.Point(0, -16.8005))


def test_the_map_has_tiles_on_either_side(mosaic):
    parts = tiles.pyramid_parts(mosaic)
    assert {x for _, x, _ in parts} == {0, 2 ** parts[0][0] - 1}
    counts = {x: 0 for _, x, _ in parts}
    for part in parts:
        counts[part[1]] += mosaic.read(tiles.tile_grid(*part))[1].sum()
    assert min(counts.values()) > 0.8 * max(counts.values()) > 0


def test_an_area_may_be_drawn_across_it(mosaic):
    drawn = ground_of(mosaic, shapely.box(179.99, -16.81, 180.01, -16.79))
    assert drawn.area == pytest.approx(ground_of(mosaic, None).area, rel=0.001)


def test_a_building_on_it_stays_in_one_piece():
    house = shapely.Point(transformer(WGS84, FIJI_GRID).transform(180, -16.8)).buffer(10)
    (in_degrees,) = moved = reproject(np.array([house]), FIJI_GRID, WGS84)
    assert in_degrees.bounds[::2] == pytest.approx((179.9999, 180.0001), abs=1e-5)
    assert reproject(moved, WGS84, FIJI_GRID)[0].equals_exact(house, 0.001)
