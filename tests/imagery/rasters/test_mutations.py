"""A damaged sidecar or zip gives imagery that can be shown, or a message."""

from zipfile import ZIP_DEFLATED, ZipFile

import pytest

from imagery.rasters.mosaic import open_mosaic
from imagery.rasters.tiles import pyramid_parts
from tests.mutations import survivors

AUXILIARY = """<PAMDataset><SRS>EPSG:32633</SRS>
<GeoTransform>500000, 0.5, 0, 5500000, 0, -0.5</GeoTransform><PAMRasterBand band="1">
<NoDataValue>0</NoDataValue><Description>Red</Description></PAMRasterBand></PAMDataset>"""
# PROJ takes a tenth of a second to look up each new system.
NAMES = ["a.pgw", pytest.param("a.prj", marks=pytest.mark.slow), "a.png.aux.xml", "a.zip"]


def reader(sheets, name):
    """The whole file of that name, and what reads the sheet with other content in its place."""
    given = sheets.photo("a.png", sheets.scene(32, 32), ".pgw")
    given.with_suffix(".prj").write_text(sheets.crs.to_wkt("WKT1_ESRI"))
    path = sheets.folder / name
    if name.endswith(".xml"):
        path.write_text(AUXILIARY)
    if name.endswith(".zip"):
        with ZipFile(given := path, "w", ZIP_DEFLATED) as archive:
            for each in ("a.png", "a.pgw", "a.prj"):
                archive.write(sheets.folder / each, each)

    def read(data):
        path.write_bytes(data)
        mosaic = open_mosaic([given], unpack_to=sheets.folder / "unpacked")
        return mosaic.footprint(mosaic.metric_crs).area, len(pyramid_parts(mosaic))

    return path.read_bytes(), read


@pytest.mark.parametrize("name", NAMES)
def test_a_mutated_file_gives_a_small_sheet_or_a_message(sheets, name):
    whole, read = reader(sheets, name)
    assert read(whole) == (256, 1)
    for square_metres, parts in survivors(whole, read):
        assert 0 < square_metres < 10_000
        assert 1 <= parts <= 4
