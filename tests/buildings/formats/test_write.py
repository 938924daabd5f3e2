import csv
import json
import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime, time
from decimal import Decimal
from pathlib import Path
from xml.etree.ElementTree import fromstring

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pyogrio
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from pyproj import CRS

from buildings.formats.columns import as_text
from buildings.formats.read import read_footprints
from buildings.formats.write import FORMATS, format_of, write_layer
from buildings.palette import USES
from core.errors import EavesError

BRITISH = CRS(27700)
CREDIT = "© Newport <&> 'friends'"
every_format = pytest.mark.parametrize("key", FORMATS)


@pytest.fixture(scope="module")
def export(tmp_path_factory, houses):
    def export(key, columns, geometry=None, **options):
        table = pa.table(columns)
        path = tmp_path_factory.mktemp("export") / f"houses{FORMATS[key].suffix}"
        geometry = houses(len(table)) if geometry is None else geometry
        write_layer(path, table, geometry, BRITISH, **options)
        return path

    return export


@every_format
def test_everyday_columns_come_back_unchanged(export, key):
    columns = {
        "postcode": ["00123", None, "00456"],
        "floors": [1, None, -3],
        "big": [2**53 + 1, None, -(2**53) - 1],
        "height": [4.7, None, -123456789.125],
        "listed": [True, None, False],
        "nothing": pa.nulls(3, pa.string()),
        "a rather long name": ["Łódź 住宅", 'a "b", c;\nd', "=1+1"],
        "a rather long name too": ["x", "y", "z"],
        "größenordnung": ["x", "y", "z"],
        **{name: [f"{name} {row}" for row in range(3)] for name in ("Name", "NAME", "name_2")},
        **{name: ["b", "a", "a"] for name in ("fid", "geom", "geometry", "WKT", "crs", "id")},
        **{name: ["c", "a", "a"] for name in ("OGC_FID", "wkb_geometry", "attribution", "=x")},
    }
    back = read_footprints(export(key, columns, attribution=CREDIT))
    assert back.attributes.to_pydict() == pa.table(columns).to_pydict()
    assert back.attributes.column_names == list(columns)
    assert (back.crs, back.attribution) == (BRITISH, CREDIT)


@every_format
@pytest.mark.parametrize(
    ("value", "kind"),
    [
        (2**63 - 1, pa.int64()),
        (2**64 - 1, pa.uint64()),
        (2**32 - 1, pa.uint32()),
        (-5, pa.int8()),
        (1e300, pa.float64()),
        (1.5e-20, pa.float64()),
        (4.5, pa.float32()),
        (Decimal("12345678901234567890.12"), pa.decimal128(22, 2)),
        (Decimal("12.35"), pa.decimal128(5, 2)),
        (date(1850, 2, 3), pa.date32()),
        (time(1, 2, 3), pa.time32("ms")),
        (datetime(2020, 1, 2, 3, 4, 5, 678000), pa.timestamp("ms")),  # noqa: DTZ001
        (datetime(2020, 7, 2, 3, 4, 5, 678000, UTC), pa.timestamp("ms", "UTC")),
        (datetime(2020, 7, 2, 3, 4, 5, 678901, UTC), pa.timestamp("us", "Europe/Paris")),
        (b"\x00\xff", pa.binary()),
    ],
    ids=str,
)
def test_a_value_is_kept_if_need_be_as_text(export, key, value, kind):
    column = pa.chunked_array([[value, None]], kind)
    back = read_footprints(export(key, {"value": column})).attributes["value"]
    assert back.equals(as_text(column)) or back.cast(kind).equals(column)


@pytest.mark.parametrize("key", ["gpkg", "fgb", "parquet", "shp", "csv"])
def test_a_date_stays_a_date(export, key):
    columns = {"built": [date(1999, 12, 31), None]}
    assert read_footprints(export(key, columns)).attributes.to_pydict() == columns


@every_format
@pytest.mark.parametrize("height", [None, 12.5])
def test_mixed_geometry_comes_back_exactly(export, houses, key, height):
    a, b, c = houses(3, x=331_000.123456789123)
    geometry = np.array([shapely.MultiPolygon([b, c]), a.difference(a.centroid.buffer(1))])
    geometry = shapely.force_3d(geometry, height) if height else geometry
    back = read_footprints(export(key, {}, geometry)).geometry
    # A Shapefile prescribes the way its rings run.
    if key == "shp":
        back, geometry = shapely.normalize(back), shapely.normalize(geometry)
    # FlatGeobuf has heights only in a layer of one type.
    if key == "fgb" and height:
        geometry[1] = shapely.MultiPolygon([geometry[1]])
    assert list(shapely.to_wkb(back)) == list(shapely.to_wkb(geometry))


@pytest.mark.parametrize("key", ["gpkg", "shp", "geojson", "fgb"])
def test_gdal_finds_the_crs_and_the_rows(export, key):
    path = export(key, {"n": [1, 2]}, to_crs=CRS(3857))
    info = pyogrio.read_info(path, layer=0, force_feature_count=True, force_total_bounds=True)
    assert (info["crs"], info["features"]) == ("EPSG:3857", 2)
    assert info["total_bounds"][:2] == pytest.approx((-333_660, 6_725_600), abs=200)


@every_format
def test_zero_rows_make_a_file_with_no_buildings(export, key):
    path = export(key, {"use": pa.array([], pa.string()), "fid": pa.array([], pa.int64())})
    with pytest.raises(EavesError, match="outlines"):
        read_footprints(path)


@every_format
@given(st.lists(st.text(st.characters(codec="utf-8", exclude_characters="\0"), max_size=20)))
def test_any_text_comes_back(export, key, texts):
    texts = ["some text", *texts]
    back = read_footprints(export(key, {"text": texts})).attributes["text"].fill_null("")
    # A Shapefile pads its text with spaces.
    assert back.to_pylist() == [text.strip(" ") if key == "shp" else text for text in texts]


def test_a_shapefile_marks_and_reports_text_that_it_cuts(export, caplog):
    back = read_footprints(export("shp", {"note": ["é" * 127, "é" * 128]}))
    assert back.attributes["note"].to_pylist() == ["é" * 127, "é" * 125 + "…"]
    assert "'note'" in caplog.text


def test_a_source_key_is_the_geopackages_key_again(export):
    path = export("gpkg", {"fid": [7, 40]})
    assert pyogrio.read_info(path, layer=0)["fid_column"] == "fid"
    assert read_footprints(path).attributes.to_pydict() == {"fid": [7, 40]}
    for keys in ([7, 7], [7, None], [-1, 7]):
        assert read_footprints(export("gpkg", {"fid": keys})).attributes["fid"].to_pylist() == keys


@every_format
@pytest.mark.parametrize("name", ["fid", "FID", "OGC_FID", "ogc_fid", "id"])
def test_a_column_of_whole_numbers_is_not_swallowed_as_a_key(export, key, name):
    columns = {name: [3, 8]}
    assert read_footprints(export(key, columns)).attributes.to_pydict() == columns


def test_a_geopackage_is_styled_by_use(export):
    path = export("gpkg", {"shape": ["L"], "use": ["residential"]})
    with closing(sqlite3.connect(path)) as database:
        query = "SELECT f_table_name, styleQML FROM layer_styles WHERE useAsDefault"
        ((layer, qml),) = database.execute(query)
    assert layer == pyogrio.list_layers(path)[0][0]
    assert fromstring(qml).find("renderer-v2").get("attr") == "use"
    assert all(swatch.colour in qml for swatch in USES.values())


def test_geoparquet_describes_itself(export, houses):
    geo = json.loads(pq.read_metadata(export("parquet", {"n": [1]})).metadata[b"geo"])
    column = geo["columns"][geo["primary_column"]]
    assert geo["version"] == "1.1.0"
    assert (column["encoding"], column["geometry_types"]) == ("WKB", ["Polygon"])
    assert column["bbox"] == list(houses(1)[0].bounds)
    assert CRS.from_json_dict(column["crs"]) == BRITISH


def test_no_csv_cell_is_a_formula(export):
    texts = ["=1+1", "+44 1633", "-2+3", "@SUM(A1)", "\t=1", " =1", "'=1", "-1", "'tis"]
    path = export("csv", {"=name": texts, "number": [-1.5] * len(texts)})
    assert path.read_bytes().startswith(b"\xef\xbb\xbf")
    header, *rows = csv.reader(path.read_text("utf-8-sig").splitlines())
    assert header[0] == "'=name"
    assert [row[0] for row in rows] == [*(f"'{text}" for text in texts[:-2]), "-1", "'tis"]
    assert {row[1] for row in rows} == {"-1.5"}
    assert read_footprints(path).attributes["=name"].to_pylist() == texts


@pytest.mark.parametrize("suffix", [".gpkg", ".SHP", ".zip"])
def test_a_file_is_replaced_whole_or_not_at_all(tmp_path, houses, suffix):
    path = tmp_path / f"out.2024{suffix}"
    write_layer(path, pa.table({"old": [1, 2, 3]}), houses(3), BRITISH)
    write_layer(path, pa.table({"new": [1]}), houses(1), BRITISH)
    files = sorted(tmp_path.iterdir())
    far_side = CRS(proj="ortho", lon_0=177, lat_0=-51)
    with pytest.raises(EavesError, match="outside"):
        write_layer(path, pa.table({}), houses(1), BRITISH, to_crs=far_side)
    assert sorted(tmp_path.iterdir()) == files
    assert read_footprints(path).attributes.to_pydict() == {"new": [1]}


def test_an_old_spatial_index_goes_with_its_shapefile(tmp_path, houses):
    (tmp_path / "out.qix").touch()
    write_layer(tmp_path / "out.shp", pa.table({}), houses(), BRITISH)
    assert not (tmp_path / "out.qix").exists()


def test_an_unknown_extension_lists_the_choices():
    assert format_of(Path("a.ZIP")) == format_of(Path("a.shp")) == FORMATS["shp"]
    with pytest.raises(EavesError, match=r"\.gpkg, \.shp"):
        format_of(Path("out.xlsx"))


def test_a_geopackage_with_other_layers_is_not_replaced(tmp_path, houses):
    path = tmp_path / "city.gpkg"
    write_layer(path, pa.table({}), houses(), BRITISH)
    pyogrio.write_arrow(pa.table({"name": ["High St"]}), path, layer="streets")
    before = path.read_bytes()
    with pytest.raises(EavesError, match="streets"):
        write_layer(path, pa.table({}), houses(), BRITISH)
    assert path.read_bytes() == before


def test_a_layer_that_is_still_in_the_write_ahead_log_is_not_lost(tmp_path, houses):
    path = tmp_path / "city.gpkg"
    write_layer(path, pa.table({}), houses(), BRITISH)
    with closing(sqlite3.connect(path, autocommit=True)) as still_open:
        still_open.execute("PRAGMA journal_mode = WAL")
        still_open.execute(
            "INSERT INTO gpkg_contents (table_name, data_type) VALUES ('streets', 'attributes')"
        )
        with pytest.raises(EavesError, match="streets"):
            write_layer(path, pa.table({}), houses(), BRITISH)
