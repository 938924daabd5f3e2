"""Files as cities publish them."""

import pytest
import shapely
from pyproj import Geod

from buildings.footprints import ReadOptions
from buildings.formats.read import read_footprints
from buildings.formats.write import FORMATS, write_layer
from buildings.surroundings.contents import read_contents
from core.errors import ChoiceError, EavesError


@pytest.fixture
def read(real_data):
    def read(name, **options):
        return read_footprints(real_data / "formats" / "vector" / name, ReadOptions(**options))

    return read


@pytest.mark.parametrize(
    ("name", "count", "longitude", "latitude", "column", "value"),
    [
        ("olinda-cp1252.zip", 470, -34.86, -8.0, "NM_BAIR", "Alto da Nação"),
        ("bdtopo-polygonz-utf8-no-cpg.zip", 2273, 2.55, 44.34, "USAGE1", "Résidentiel"),
        ("berkeley-parcels-compound-crs.zip", 746, -122.26, 37.87, "StreetName", "ATHERTON"),
        ("oakland-parcels-us-feet.zip", 2241, -122.28, 37.81, "APN", "3-55-18"),
        ("bubenec-multilayer.gpkg", 144, 14.40, 50.10, "uID", 1),
        ("soho-custom-crs.gpkg", 158, -0.137, 51.513, "cat", 1),
        ("bdnb-wkt.csv", 3, 5.48, 45.30, "batiment_construction_id", "bdnb-bc-1115-BJGL-HY7G"),
        ("catastro-inspire-buildings.gml", 2, -16.378, 28.53, "currentUse", "1_residential"),
        ("ruian-village.xml.gz", 34, 15.25, 49.81, "Kod", 11311878),
        ("boston-overture.parquet", 3, -71.07, 42.36, "height", 4.7),
    ],
)
def test_lands_in_place_with_its_text(read, name, count, longitude, latitude, column, value):
    footprints = read(name)
    assert len(footprints) == count
    assert footprints.outlines[0].bounds[:2] == pytest.approx((longitude, latitude), abs=0.02)
    assert value in footprints.attributes[column].to_pylist()


@pytest.mark.parametrize(
    ("name", "options", "holds", "count", "column", "first"),
    [
        ("brussels-in-subfolder.zip", {}, "pois", 666, "ID", "1116857"),
        ("nj-addresses.gdb.zip", {}, "pois", 1045, "ADDR_NUM", "7"),
        ("ban-semicolon-lonlat.csv", {}, "pois", 50, "nom_commune", "Aiglun"),
        ("track-points.kmz", {}, "pois", 361, "timestamp", "2007-01-14T21:05:02Z"),
        (
            "campus-nested-folders.kml",
            {"layer": "Google Campus"},
            "buildings",
            4,
            "Name",
            "Building 40",
        ),
        ("ruian-village.xml.gz", {"layer": "Obce"}, "districts", 1, "Nazev", "Bludov"),
        ("parcel-hatch.dxf", {"crs": "25830"}, "buildings", 1, "Layer", "0"),
    ],
)
def test_is_read_as_what_it_holds(real_data, name, options, holds, count, column, first):
    path = real_data / "formats" / "vector" / name
    evident, features = read_contents(path, ReadOptions(**options))
    value = str(features.attributes[column][0].as_py()).removesuffix(".0")
    assert (evident, len(features), value) == (holds, count, first)


def test_a_hatch_has_its_area(read):
    assert read("parcel-hatch.dxf", crs="25830").geometry[0].area == pytest.approx(7047, abs=1)


def test_feet_give_the_right_area(read):
    parcels = read("oakland-parcels-us-feet.zip")
    area, _ = Geod(ellps="WGS84").geometry_area_perimeter(parcels.outlines[0])
    assert abs(area) == pytest.approx(parcels.geometry[0].area * 0.3048**2, rel=1e-3)


def test_heights_and_accents_are_kept(read):
    register = read("bdtopo-polygonz-utf8-no-cpg.zip")
    assert shapely.has_z(register.geometry).all()
    assert register.attributes["USAGE1"].to_pylist().count("Résidentiel") == 1090
    assert (register.encoding, read("olinda-cp1252.zip").encoding) == ("utf-8", "cp1252")


def test_a_curve_polygon_becomes_a_polygon(read):
    (triangle,) = read("curvepolygon.gpkg").geometry
    assert (triangle.geom_type, len(triangle.exterior.coords)) == ("Polygon", 4)


@pytest.mark.parametrize(
    "name", ["templates-no-prj.zip", "arendal-projected-no-crs.geojson", "parcel-hatch.dxf"]
)
def test_a_missing_crs_is_asked_for(read, name):
    with pytest.raises(ChoiceError) as refusal:
        read(name)
    assert refusal.value.option == "crs"


def test_a_supplied_crs_is_used(read):
    centre = read("arendal-projected-no-crs.geojson", crs="25832").outlines[0].centroid
    assert (centre.x, centre.y) == pytest.approx((8.76, 58.46), abs=0.02)


@pytest.mark.parametrize(
    ("name", "advice"),
    [
        ("brussels-in-subfolder.zip", "outlines"),
        ("ban-semicolon-lonlat.csv", "outlines"),
        ("nj-addresses.gdb.zip", "outlines"),
        ("track-points.kmz", "outlines"),
    ],
)
def test_points_are_refused_as_buildings(read, name, advice):
    with pytest.raises(EavesError, match=advice):
        read(name)


@pytest.mark.parametrize("format", FORMATS.values(), ids=FORMATS)
@pytest.mark.parametrize(
    "name", ["soho-custom-crs.gpkg", "berkeley-parcels-compound-crs.zip", "olinda-cp1252.zip"]
)
def test_an_unusual_crs_survives_an_export(read, tmp_path, name, format):
    source, path = read(name), tmp_path / f"out{format.suffix}"
    write_layer(path, source.attributes, source.geometry, source.crs)
    bounds = shapely.bounds(read_footprints(path).outlines)
    assert bounds == pytest.approx(shapely.bounds(source.outlines), abs=1e-8)
