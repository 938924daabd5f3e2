import io

import numpy as np
from django.test import Client
from PIL import Image
from pyproj import Transformer

from tests import town
from tests.buildings.ogc.conftest import gis, key  # noqa: F401
from tests.buildings.test_tiles import address
from tests.imagery import blocks

TO_DEGREES = Transformer.from_crs(town.CRS, 4326, always_xy=True).transform


def test_tiles_are_plain_and_in_place_at_any_zoom(gis, collect, orthophoto):  # noqa: F811
    id = collect(orthophoto).split("/")[-2]
    described = gis(f"/ogc/imagery/{id}/tiles.json").json()

    def colour_at(z, east, north):
        _, column, row = address(z + 8, *TO_DEGREES(east, north))
        response = Client().get(described["tiles"][0].format(z=z, x=column >> 8, y=row >> 8))
        image = Image.open(io.BytesIO(response.content), formats=["JPEG", "PNG"])
        assert (image.size, response["Content-Type"]) == ((256, 256), image.get_format_mimetype())
        return np.array(image.convert("RGBA"), int)[row % 256, column % 256]

    roof = blocks.OUTLINES[1]
    west, south = roof.bounds[:2]
    for z in (described["maxzoom"] - 1, described["maxzoom"], 22, 30):
        inside, *outside = (
            colour_at(z, west + east, south + north)[0]
            for east, north in [(1, 1), (-1, 1), (1, -1)]
        )
        assert inside > (blocks.CLEAR + blocks.GROUND) / 2 > max(outside)
        assert colour_at(z, blocks.WEST - 5, south)[3] == 0
    assert colour_at(0, -2e6, 0)[3] == 0
    assert gis(f"/ogc/imagery/{id}/tiles/1/2/0").status_code == 404
