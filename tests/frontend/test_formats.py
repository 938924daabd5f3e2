"""Files whose suffix does not say what they are reach the right dialog."""

import zipfile

import pyarrow as pa
import pyogrio
import pytest
import shapely
from playwright.sync_api import expect

from tests.buildings.formats import samples
from tests.frontend.steps import button, choose

pytestmark = pytest.mark.slow

CITY = '<CityModel xmlns="http://www.opengis.net/citygml/2.0"/>'


def zipped(path, files):
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return path


def test_kmz_and_gml_are_told_from_3d_models(page, tmp_path):
    long = " " * 5_000_000
    files = [
        (zipped(tmp_path / "a.kmz", {"doc.kml": samples.kml(), "icon.png": ""}), "KML"),
        (zipped(tmp_path / "b.zip", {"b.gml": samples.gml() + long, "logo.png": ""}), "GML"),
        (zipped(tmp_path / "c.kmz", {"doc.kml": samples.kml(), "models/c.dae": ""}), None),
        (zipped(tmp_path / "d.zip", {"d.gml": CITY + long}), None),
    ]
    for path, format in files:
        choose(page, path)
        expect(page.get_by_role("dialog")).to_contain_text(
            f"{format}, layer" if format else "to the 3D library"
        )


def test_a_geodatabase_is_picked_as_a_folder(page, tmp_path):
    table = pa.table({"geom": [shapely.Polygon(samples.square()).wkb]})
    details = {"geometry_name": "geom", "geometry_type": "Polygon", "crs": "EPSG:27700"}
    pyogrio.write_arrow(table, tmp_path / "city.gdb", "houses", "OpenFileGDB", **details)
    page.goto("/data/")
    page.get_by_label("Choose a folder").set_input_files(tmp_path / "city.gdb")
    expect(page.get_by_role("dialog")).to_contain_text("File Geodatabase, layer houses")
    expect(page.get_by_role("dialog")).to_contain_text("OSGB36 to WGS 84")
    expect(button(page, "Import and classify")).to_be_enabled()
