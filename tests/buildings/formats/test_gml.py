import gzip
import zipfile

import numpy as np
import pytest
import shapely

from buildings.formats.read import read_footprints
from core.errors import ChoiceError, EavesError
from tests.buildings.formats.samples import gml, gml_feature, gml_polygon, square

POINT = "<gml:Point><gml:pos>331005 188005</gml:pos></gml:Point>"


@pytest.mark.parametrize("version", ["GML2", "GML3", "GML3.2"])
@pytest.mark.parametrize("crs", ["EPSG:4258", "EPSG:3035", "EPSG:27700"])
def test_what_gdal_writes_lands_in_place(by_gdal, houses, version, crs):
    outlines = houses(3, 5, 50, 1e-5) if crs == "EPSG:4258" else houses(3, 3.5e5, 1.5e6)
    options = {"columns": {"code": ["007"] * 3}, "dataset_options": {"FORMAT": version}}
    found = read_footprints(by_gdal("a.gml", shapely.to_wkb(outlines), crs, **options))
    assert shapely.equals_exact(found.geometry, outlines, 1e-9).all()
    assert (found.crs, found.attributes["code"][0].as_py()) == (crs, "007")


@pytest.mark.parametrize(
    ("srs", "corner", "longitude", "latitude"),
    [
        ("http://www.opengis.net/def/crs/EPSG/0/4258", (50, 5), 5, 50),
        ("urn:x-ogc:def:crs:EPSG:6.11:4326", (50, 5), 5, 50),
        ("urn:ogc:def:crs:OGC:1.3:CRS84", (5, 50), 5, 50),
        ("EPSG:4326", (5, 50), 5, 50),
        ("fguuid:jgd2011.bl", (35, 139), 139, 35),
        ("urn:ogc:def:crs:EPSG::31467", (5_540_280, 3_500_000), 9, 50),
        ("urn:adv:crs:ETRS89_UTM32*DE_DHHN2016_NH", (500_000, 5_538_630), 9, 50),
        ("urn:ogc:def:crs,crs:EPSG::25832,crs:EPSG::5783", (500_000, 5_538_630), 9, 50),
        ("osgb:BNG", (331_000, 188_000), -3, 51.59),
    ],
)
def test_the_name_of_a_system_gives_its_axes(read_text, srs, corner, longitude, latitude):
    points = square(*corner, 10 if corner[0] > 180 else 1e-4)
    found = read_text("a.gml", gml(gml_feature(gml_polygon(points, srs))))
    assert found.outlines[0].bounds[:2] == pytest.approx((longitude, latitude), abs=0.01)


def test_the_collection_may_name_the_system_and_its_third_axis(read_text):
    bounds = '<gml:boundedBy><gml:Envelope srsName="urn:ogc:def:crs:EPSG::7415"/></gml:boundedBy>'
    points = [(x, y, 2) for x, y in square(85_000, 447_000)]
    (outline,) = read_text("a.gml", gml(bounds, gml_feature(gml_polygon(points, "")))).geometry
    assert (outline.area, outline.has_z) == (100, True)


def test_no_system_is_asked_for_and_two_are_refused(read_text):
    with pytest.raises(ChoiceError, match="does not state"):
        read_text("a.gml", gml(gml_feature(gml_polygon(srs=""))))
    with pytest.raises(EavesError, match="different coordinate systems"):
        read_text("a.gml", gml(gml_feature(), gml_feature(gml_polygon(srs="EPSG:25832"))))


def test_inspire_values_keep_their_text_and_the_label_point_is_passed_over(read_text):
    more = f"""<bu:label>{POINT}</bu:label><bu:number>12345678901234567890</bu:number>
        <bu:use><bu:Use><bu:currentUse xlink:href="codes/residential"/></bu:Use></bu:use>
        <bu:height><bu:Height><bu:value uom="m">7.5</bu:value></bu:Height></bu:height>
        <bu:parcel><bu:Id>5</bu:Id></bu:parcel>"""
    found = read_text("a.gml", gml(gml_feature(more=more)))
    assert found.attributes.to_pylist() == [
        {
            "gml_id": "b1",
            "number": "12345678901234567890",
            "currentUse": "codes/residential",
            "height_value": 7.5,
            "height_uom": "m",
            "parcel_Id": 5,
        }
    ]
    assert (found.geometry[0].area, found.flaws) == (100, [])


def test_arcs_are_linearised_and_parts_joined(read_text):
    arc = "<gml:posList>331000 188000 331010 188010 331020 188000</gml:posList>"
    segments = f"""<gml:Arc>{arc}</gml:Arc><gml:LineStringSegment>
        <gml:posList>331020 188000 331000 188000</gml:posList></gml:LineStringSegment>"""
    half_disc = f"""<gml:Polygon srsName="EPSG:27700"><gml:exterior><gml:Ring><gml:curveMember>
        <gml:Curve><gml:segments>{segments}</gml:segments></gml:Curve>
        </gml:curveMember></gml:Ring></gml:exterior></gml:Polygon>"""
    wing = f"<bu:geometry>{gml_polygon(square(331_050))}</bu:geometry>"
    found = read_text("a.gml", gml(gml_feature(half_disc), gml_feature(more=wing)))
    assert shapely.area(found.geometry) == pytest.approx([np.pi * 50, 200], rel=0.01)


def test_bad_features_are_listed_and_the_rest_load(read_text):
    geometries = {
        "odd": gml_polygon().replace("331000", "331000 1", 1),
        "point": POINT,
        "linked": '<gml:MultiSurface><gml:surfaceMember xlink:href="#a"/></gml:MultiSurface>',
        "open": gml_polygon(square()[:-1]),
        "good": gml_polygon(),
    }
    found = read_text("a.gml", gml(*(gml_feature(g, id=id) for id, g in geometries.items())))
    assert list(found.ids) == ["open", "good"]
    assert [flaw.id for flaw in found.flaws if flaw.skipped] == ["odd", "point", "linked"]


def test_the_building_type_is_chosen(read_text):
    kinds = ("AX_Flurstueck", "AX_Gebaeude")
    features = [gml_feature(kind=kind) for kind in kinds] + [gml_feature(POINT, kind="Address")]
    found = read_text("nas.xml", gml(*features))
    assert (found.layer, found.layers) == ("AX_Gebaeude", list(kinds))


@pytest.mark.parametrize(
    ("declared", "saved_as", "name"),
    [
        ("windows-1250", "cp1250", "Bludově"),
        ("Shift_JIS", "shift_jis", "建物"),
        ("UTF-8", "cp1252", "Nação"),
        ("UTF-8", "utf-8-sig", "Nação"),
        ("UTF-16", "utf-16", "Nação"),
    ],
)
def test_accents_are_intact(read_text, declared, saved_as, name):
    text = f'\n<?xml version="1.0" encoding="{declared}"?>{gml(gml_feature(more=f"<n>{name}</n>"))}'
    assert read_text("a.gml", text, saved_as).attributes["n"].to_pylist() == [name]


def test_gzipped_in_a_zip_beside_its_metadata(tmp_path):
    with zipfile.ZipFile(path := tmp_path / "a.zip", "w") as archive:
        archive.writestr("data/village.XML.gz", gzip.compress(gml().encode()))
        archive.writestr("data/about.xml", "<MD_Metadata/>")
    assert len(read_footprints(path)) == 1


@pytest.mark.parametrize(
    ("text", "cause"),
    [("<osm/>", "in .osm"), ("<CityModel/>", "3D models"), ("<html/>", "no GML features")],
)
def test_other_xml_is_named(read_text, text, cause):
    with pytest.raises(EavesError, match=cause):
        read_text("a.xml", text)
