"""Points and lines, through the same reader as buildings."""

import zipfile

import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st

from buildings.footprints import ReadOptions
from buildings.formats.layer import AbsentError, Wanted
from buildings.formats.read import read_features, read_footprints
from core.errors import ChoiceError, EavesError

POINTS, LINES = Wanted((0,), "stops", "stop"), Wanted((1,), "roads", "road")
STOP = shapely.Point(331_000, 188_000)
ROAD = shapely.LineString([(331_000, 188_000), (331_100, 188_050)])


@pytest.fixture(scope="module")
def read_csv(tmp_path_factory):
    path = tmp_path_factory.mktemp("csv") / "stops.csv"

    def read(text, wanted=POINTS, **options):
        path.write_text(text)
        return read_features(path, ReadOptions(**options), wanted)

    return read


@pytest.mark.parametrize("suffix", [".gpkg", ".shp", ".fgb", ".geojson"])
@pytest.mark.parametrize(("geometry", "wanted"), [(STOP, POINTS), (ROAD, LINES)])
def test_points_and_lines_land_in_the_right_place(by_gdal, suffix, geometry, wanted):
    path = by_gdal(f"some{suffix}", [geometry.wkb], kind=geometry.geom_type)
    features = read_features(path, ReadOptions(), wanted)
    assert features.geometry[0].equals(geometry)
    assert features.outlines[0].bounds[:2] == pytest.approx((-2.997, 51.586), abs=0.001)
    with pytest.raises(AbsentError, match="outlines of the buildings"):
        read_footprints(path)


def test_a_zip_file_gives_the_layer_of_the_wanted_geometry_and_name(by_gdal, tmp_path):
    by_gdal("road_areas.shp")
    by_gdal("stops.shp", [STOP.wkb], kind="Point")
    for name in ("roads", "rivers"):
        by_gdal(f"{name}.shp", [ROAD.wkb], kind="LineString")
    parts = list(tmp_path.iterdir())
    with zipfile.ZipFile(path := tmp_path / "all.zip", "w") as archive:
        for part in parts:
            archive.write(part, part.name)
    layers = [read_features(path, ReadOptions(), each).layer for each in (POINTS, LINES)]
    assert layers == ["stops", "roads"]


def test_what_is_not_a_line_is_listed(as_geojson):
    line, dot = shapely.LineString([(5, 50), (5.1, 50)]), shapely.Point(5, 50)
    stub = shapely.LineString([dot, dot])
    path = as_geojson([line, line, shapely.GeometryCollection([line, dot]), dot, stub])
    roads = read_features(path, ReadOptions(), LINES)
    assert shapely.equals(roads.geometry, line).tolist() == [True] * 3
    assert [flaw.reason for flaw in roads.flaws] == [
        "it is a collection, of which only the lines count",
        "it is a Point, not a line",
        "it has no length",
    ]


@given(
    x=st.floats(1, 179).map(lambda x: round(x, 6)),
    y=st.floats(-80, 80).map(lambda y: round(y, 6)),
    names=st.sampled_from([("lon", "lat"), ("Longitude", "LATITUDE"), ("POINT_X", "POINT_Y")]),
    delimiter=st.sampled_from(",;\t|"),
    comma=st.booleans(),
    title=st.sampled_from(["", "Stops, 2024\n\n"]),
)
def test_columns_of_coordinates_are_points(read_csv, x, y, names, delimiter, comma, title):
    cells = [f'"{each}"'.replace(".", "," if comma else ".") for each in (y, "Gare", x)]
    rows = ([names[1], "name", names[0]], cells)
    stops = read_csv(title + "\n".join(map(delimiter.join, rows)))
    assert stops.geometry.tolist() == [shapely.Point(x, y)]
    assert stops.attributes.to_pydict() == {"name": ["Gare"]}


def test_rows_that_were_not_geocoded_are_listed(read_csv):
    stops = read_csv("name,lon,lat\na,0,51.5\nb,0,0.0\nc,,\nd,n/a,n/a\ne,5,95")
    assert stops.geometry.tolist() == [shapely.Point(0, 51.5)]
    assert [(flaw.id, flaw.skipped) for flaw in stops.flaws] == [(id, True) for id in "2345"]


def test_grid_coordinates_need_a_crs_and_then_count_before_degrees(read_csv):
    with pytest.raises(ChoiceError, match="stops are not on Earth"):
        read_csv("Easting;Northing\n331 000;188 000")
    both = "x,y,lon,lat\n331000,188000,-3,51.6"
    assert read_csv(both).geometry[0] == shapely.Point(-3, 51.6)
    assert read_csv(both, crs="27700").geometry[0] == STOP


def test_a_csv_may_hold_points_and_lines_as_wkt(read_csv):
    text = f'name,stop,road\na,SRID=27700;{STOP.wkt},"SRID=27700;{ROAD.wkt}"'
    assert [read_csv(text, each).geometry[0] for each in (POINTS, LINES)] == [STOP, ROAD]


@pytest.mark.parametrize(
    ("text", "message"), [("name,street\na,b", "lon and lat"), ("lon,lat\n", "no rows")]
)
def test_a_csv_with_no_places_says_what_it_lacks(read_csv, text, message):
    with pytest.raises(EavesError, match=message):
        read_csv(text)


def test_real_files_of_points(real_data):
    folder = real_data / "formats/vector"
    for name, count, place in (
        ("ban-semicolon-lonlat.csv", 50, (6.1, 44.05)),
        ("brussels-in-subfolder.zip", 666, (4.4, 50.8)),
    ):
        points = read_features(folder / name, ReadOptions(), POINTS)
        assert len(points) == count
        assert points.outlines[0].coords[0] == pytest.approx(place, abs=0.2)
