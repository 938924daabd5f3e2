import json

import cv2
import numpy as np
import pytest
from affine import Affine

from imagery.rasters import tiles
from imagery.rasters.mosaic import open_mosaic


@pytest.fixture(scope="module")
def flight(new_sheets):
    """A mosaic that straddles a corner of its pyramid's parts, and that pyramid."""
    sheets = new_sheets()
    west, _, _, north = tiles.tile_grid(10, 550, 350).bounds
    place = {
        "crs": tiles.WEB_MERCATOR,
        "transform": Affine(0.5, 0, west - 400, 0, -0.5, north + 90),
    }
    scene = cv2.resize(sheets.scene(130, 150), None, fx=10, fy=10)
    mosaic = open_mosaic([sheets.cut("cut", scene, **place)])
    pyramid = sheets.folder / "pyramid"
    for part in reversed(json.loads(json.dumps(tiles.pyramid_parts(mosaic)))):
        tiles.build_part(mosaic, pyramid, part)
    tiles.finish_pyramid(mosaic, pyramid)
    return mosaic, pyramid


def address(zoom, x, y):
    return (
        zoom,
        int((0.5 + x / tiles.WORLD_METRES) * 2**zoom),
        int((0.5 - y / tiles.WORLD_METRES) * 2**zoom),
    )


def test_the_deepest_zoom_shows_all_the_detail(flight):
    mosaic, _ = flight
    assert 0.25 < tiles.tile_grid(tiles.max_zoom(mosaic), 0, 0).transform.a <= 0.6
    assert len(tiles.pyramid_parts(mosaic)) == 4


@pytest.mark.parametrize("zoom", range(10, 21))
def test_every_zoom_shows_the_imagery_and_is_clear_beside_it(flight, zoom):
    mosaic, pyramid = flight
    place = address(zoom, *mosaic.footprint(tiles.WEB_MERCATOR).centroid.coords[0])
    tile = tiles.render_tile(mosaic, pyramid, *place)
    image = cv2.imdecode(np.frombuffer(tile.content, np.uint8), cv2.IMREAD_UNCHANGED)
    expected, valid = mosaic.read(tiles.tile_grid(*place))
    assert tile.media_type == ("image/jpeg" if valid.all() else "image/webp")
    opaque = image[..., 3] > 0 if image.shape[2] == 4 else np.ones_like(valid)
    assert (opaque != valid).sum() <= 4 * valid.sum() ** 0.5  # One pixel along the perimeter.
    error = image[..., 2::-1][valid & opaque].astype(int) - expected[valid & opaque]
    assert np.abs(error).mean() < (3 if zoom > 14 else 10)
    assert tiles.render_tile(mosaic, pyramid, zoom, 3, 3) is None


def test_building_again_changes_nothing(flight):
    mosaic, pyramid = flight

    def contents():
        return {path: path.read_bytes() for path in pyramid.rglob("*") if path.is_file()}

    before = contents()
    tiles.build_part(mosaic, pyramid, tiles.pyramid_parts(mosaic)[0])
    tiles.finish_pyramid(mosaic, pyramid)
    assert contents() == before


def test_near_zooms_need_no_pyramid(flight, tmp_path):
    mosaic, _ = flight
    centre = mosaic.footprint(tiles.WEB_MERCATOR).centroid.coords[0]
    assert tiles.render_tile(mosaic, tmp_path, *address(tiles.max_zoom(mosaic), *centre))
    assert tiles.render_tile(mosaic, tmp_path, *address(12, *centre)) is None
