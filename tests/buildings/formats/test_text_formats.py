"""CSV and GeoJSON, as people and their programs save them."""

import json

import pytest
import shapely

from buildings.footprints import ReadOptions
from buildings.formats.read import read_footprints
from core.errors import ChoiceError, EavesError

WKT = "POLYGON ((5 50, 5.0001 50, 5.0001 50.0001, 5 50))"
HOUSE = shapely.from_wkt(WKT)
ROWS = {"ref": ["007", "008"], "name": ["Café", None], "floors": [2, -1]}


@pytest.fixture
def read(tmp_path):
    def read(text, name="houses.csv", saved_as="utf-8", **options):
        (tmp_path / name).write_bytes(text.replace("@", WKT).encode(saved_as))
        return read_footprints(tmp_path / name, ReadOptions(**options))

    return read


@pytest.mark.parametrize("saved_as", ["utf-8", "utf-8-sig", "cp1252", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        'ref,name,floors,shape\n007,Café,2,"@"\n008,,-1,"@"',
        'ref, name, floors, shape\r007, Café, 2, "@"\r008, , -1, "@"\r',
        "ref;name;floors;shape\r\n007;Café;2;@\r\n008;;-1;@\r\n",
        "sep=;\nref;name;floors;shape\n007;Café;2;@\n008;;-1;@\n",
        "geom\tref\tname\tfloors\n@\t007\tCafé\t2\n@\t008\t\t-1\n",
        "Buildings, 2024;;;;\n;;;;\nwkt;ref;name;floors;\n@;007;Café;2;\n\n;;;;\n@;008;;-1;\n\n",
    ],
)
def test_every_spelling_of_a_csv_reads_the_same(read, text, saved_as):
    footprints = read(text, saved_as=saved_as)
    assert footprints.attributes.to_pydict() == ROWS
    assert list(footprints.geometry) == [HOUSE, HOUSE]
    assert footprints.flaws == []


def test_csv_text_changes_type_only_if_nothing_is_lost(read):
    footprints = read("a;b;c;d;d;;wkt\n12.10;3,5;4.5;1e3;99999999999999999999;x;@")
    assert footprints.attributes.to_pylist() == [
        {"a": "12.10", "b": "3,5", "c": 4.5, "d": "1e3", "d_2": "9" * 20, "field_6": "x"}
    ]


def test_whole_numbers_with_a_point_are_real_numbers(read):
    assert read("height;wkt\n12.0;@\n4.5;@").attributes.to_pydict() == {"height": [12.0, 4.5]}


def test_a_first_row_without_an_outline_is_not_the_header(read):
    footprints = read("ref;wkt\na;\nb;broken\nc;@")
    assert footprints.attributes.to_pydict() == {"ref": ["c"]}
    assert [flaw.id for flaw in footprints.flaws] == ["1", "2"]


def test_csv_from_postgis_brings_its_crs_and_its_arcs(read):
    circle = "CURVEPOLYGON(CIRCULARSTRING(0 0,20 0,0 0))"
    footprints = read(f'ref,geom\na,"SRID=27700;{circle}"\nb,"SRID=27700;CURVEPOLYGON(oops)"')
    assert footprints.crs.to_epsg() == 27700
    assert footprints.geometry[0].area == pytest.approx(314, rel=0.01)
    assert [flaw.reason for flaw in footprints.flaws] == ["its geometry cannot be read"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a;@\nb;@", "names its columns"),
        ("ref;wkt\na;@\nb;c;@", "line 3"),
        ('ref,wkt\na,"@"\nb,"POLYGON ((5 50', "line 3"),
        ('wkt\n"SRID=4326;@"\n"SRID=4258;@"', "different coordinate systems"),
    ],
)
def test_an_ambiguous_csv_is_refused(read, text, message):
    with pytest.raises(EavesError, match=message):
        read(text)


def test_text_that_is_not_in_the_chosen_encoding_is_questioned(read):
    with pytest.raises(ChoiceError) as refusal:
        read("name;wkt\nCafé;@", saved_as="cp1252", encoding="utf-8")
    assert refusal.value.option == "encoding"


def test_geojson_values_are_not_reinterpreted(as_geojson):
    rows = [
        {"date": "2020/01/02", "big": 2**63 - 1, "huge": 10**30, "mixed": 1, "tags": {"a": [1]}},
        {"mixed": "b", "real": 1.5, "flag": True, "odd": "\ud800\0"},
    ]
    assert read_footprints(as_geojson([HOUSE] * 2, rows)).attributes.to_pydict() == {
        "date": ["2020/01/02", None],
        "big": [2**63 - 1, None],
        "huge": [str(10**30), None],
        "mixed": ["1", "b"],
        "tags": ['{"a":[1]}', None],
        "real": [None, 1.5],
        "flag": [None, True],
        "odd": [None, "?"],
    }


def test_a_geojson_sequence_keeps_its_feature_ids(read):
    feature = {"type": "Feature", "geometry": HOUSE.__geo_interface__, "properties": None}
    lines = [json.dumps(feature | {"id": id}) for id in ("way/7", "way/9")]
    footprints = read("\n".join(lines), "houses.geojsonl", "utf-8-sig")
    assert list(footprints.ids) == footprints.attributes["id"].to_pylist() == ["way/7", "way/9"]


@pytest.mark.parametrize("text", ["{}", "[1]", '{"features": [{"attributes": {}}]}', "[" * 100_000])
def test_other_json_is_refused(read, text):
    with pytest.raises(EavesError, match="JSON"):
        read(text, "houses.json")
