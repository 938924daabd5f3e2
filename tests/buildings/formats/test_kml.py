import zipfile

import pytest
import shapely

from buildings.footprints import ReadOptions
from buildings.formats.read import read_footprints
from buildings.surroundings.contents import read_contents
from core.errors import ChoiceError, EavesError
from tests.buildings.formats.samples import kml, kml_polygon, kml_ring, placemark, square

POINT = "<Point><coordinates>-3,51.5</coordinates></Point>"


def folder(name, *content):
    return f"<Folder><name>{name}</name>{''.join(content)}</Folder>"


def test_holes_parts_and_values_are_kept_and_labels_passed_over(read_text):
    hole = kml_ring("innerBoundaryIs", square(-2.99998, 51.50002, 2e-5))
    inside = f"""<name>Tŷ</name><gx:undeclared/><ExtendedData>
        <Data name="code"><value>007</value></Data>
        <SchemaData><SimpleData name="floors">3</SimpleData></SchemaData></ExtendedData>
        <MultiGeometry>{POINT}{kml_polygon(more=hole)}{kml_polygon(-3.1)}</MultiGeometry>"""
    found = read_text("a.kml", kml(folder("East", placemark(inside))))
    assert list(shapely.get_num_interior_rings(found.geometry[0].geoms)) == [1, 0]
    row = {"Name": "Tŷ", "code": "007", "floors": 3, "Folder": "East"}
    assert (found.attributes.to_pylist(), found.flaws) == ([row], [])


def test_folders_are_layers_and_may_be_read_together(read_text):
    text = kml(
        folder("East", placemark(), folder("Pins", placemark(POINT))), folder("West", placemark())
    )
    with pytest.raises(ChoiceError) as question:
        read_text("a.kml", text)
    assert question.value.choices == ["(all)", "East", "West"]
    assert len(read_text("a.kml", text, layer="(all)")) == 2
    assert read_text("a.kml", text.replace("West", "Buildings")).layer == "Buildings"


def test_a_bad_placemark_is_listed(read_text):
    found = read_text("a.kml", kml(placemark(), placemark(kml_polygon().replace("51.5", "x"))))
    assert (len(found), [(flaw.id, flaw.skipped) for flaw in found.flaws]) == (1, [("2", True)])


def test_a_kmz_of_points_is_pois(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.kmz", "w") as archive:
        archive.writestr("doc.kml", kml(placemark(POINT)))
        archive.writestr("files/icon.png", b"")
    assert read_contents(path, ReadOptions())[0] == "pois"
    with pytest.raises(EavesError, match="outlines"):
        read_footprints(path)
