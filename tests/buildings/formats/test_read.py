import sqlite3
import zipfile
from contextlib import closing

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from pyproj import CRS

from buildings.footprints import Flaw, ReadOptions
from buildings.formats.read import read_context, read_footprints
from buildings.formats.write import write_layer
from core.errors import ChoiceError, EavesError

BRITISH = ReadOptions(crs="EPSG:27700")


def choice(path, **options):
    with pytest.raises(ChoiceError) as refusal:
        read_footprints(path, ReadOptions(**options))
    return refusal.value


def zipped(folder, rename=lambda name: name):
    files = sorted(folder.iterdir())
    with zipfile.ZipFile(folder / "upload.ZIP", "w") as archive:
        for file in files:
            archive.write(file, rename(file.name))
            archive.writestr(f"__MACOSX/._{file.name}", "litter")
    return folder / "upload.ZIP"


def test_a_zipped_shapefile_in_a_subfolder_with_upper_case_names(by_gdal, tmp_path, houses):
    by_gdal("houses.shp", columns={"ref": ["007", "008", "009"]})
    (tmp_path / "notes.csv").write_text("a,b")
    footprints = read_footprints(zipped(tmp_path, lambda name: f"data\\2024/{name.upper()}"))
    assert (footprints.format, footprints.layer) == ("Shapefile", "HOUSES")
    assert footprints.attributes.to_pydict() == {"ref": ["007", "008", "009"]}
    assert list(footprints.geometry) == list(houses())


def test_a_zipped_geopackage_keeps_its_layers(by_gdal, tmp_path):
    by_gdal("city.gpkg", layer="plots")
    by_gdal("city.gpkg", layer="ponds")
    assert read_footprints(zipped(tmp_path), ReadOptions(layer="ponds")).layer == "ponds"


def test_a_row_marked_as_deleted_is_not_damage(by_gdal):
    path = by_gdal("houses.shp", columns={"name": ["one", "two", "three"]})
    dbf = path.with_suffix(".dbf")
    dbf.write_bytes(dbf.read_bytes().replace(b" two", b"*two"))
    footprints = read_footprints(path)
    assert footprints.attributes["name"].to_pylist() == ["one", "three"]
    assert list(footprints.ids) == ["0", "2"]


def test_a_shapefile_without_its_parts_says_which(by_gdal):
    path = by_gdal("houses.shp")
    path.with_suffix(".dbf").unlink()
    with pytest.raises(EavesError, match=r"lacks its \.dbf"):
        read_footprints(path)


@pytest.mark.parametrize(
    ("encoding", "cpg", "text"),
    [
        ("utf-8", None, "Résidentiel"),
        ("cp1252", None, "Cœur d'Île"),
        ("cp1252", "UTF-8", "Résidentiel"),
        ("cp1250", "ANSI 1250", "Łódź"),
        ("iso8859-2", "88592\n", "Łódź"),
        ("gbk", "GBK", "住宅"),
    ],
)
def test_shapefile_text_keeps_its_accents(by_gdal, encoding, cpg, text):
    path = by_gdal("houses.shp", columns={text[:4]: [text] * 3}, encoding=encoding.upper())
    path.with_suffix(".cpg").unlink()
    if cpg:
        path.with_suffix(".cpg").write_text(cpg)
    footprints = read_footprints(path)
    assert footprints.attributes.to_pydict() == {text[:4]: [text] * 3}
    assert footprints.encoding == encoding


def test_the_user_can_override_the_encoding(by_gdal):
    path = by_gdal("houses.shp", columns={"name": ["Дом"] * 3}, encoding="CP1251")
    path.with_suffix(".cpg").unlink()
    footprints = read_footprints(path, ReadOptions(encoding="windows-1251"))
    assert footprints.attributes["name"][0].as_py() == "Дом"
    assert choice(path, encoding="base64").option == "encoding"


@pytest.mark.parametrize("suffix", [".gpkg", ".shp"])
def test_the_evident_layer_is_read_and_else_the_user_chooses(by_gdal, tmp_path, houses, suffix):
    def add(layer, **options):
        path = by_gdal(f"{layer if suffix == '.shp' else 'city'}{suffix}", layer=layer, **options)
        (tmp_path / "upload.ZIP").unlink(missing_ok=True)
        return zipped(tmp_path) if suffix == ".shp" else path

    add("building_entrances", wkb=shapely.to_wkb(shapely.centroid(houses())), kind="Point")
    add("building_parts")
    path = add("plots")
    assert (choice(path).option, choice(path).choices) == ("layer", ["building_parts", "plots"])
    assert choice(path, layer="roads").option == "layer"
    assert read_footprints(path, ReadOptions(layer="PLOTS")).layer == "plots"
    assert read_footprints(add("gebaeude")).layer == "gebaeude"


@pytest.mark.filterwarnings("ignore:'crs' was not provided")
@pytest.mark.parametrize("suffix", [".gpkg", ".shp", ".fgb", ".geojson"])
def test_a_missing_crs_is_never_assumed(by_gdal, suffix):
    path = by_gdal(f"houses{suffix}", crs=None)
    assert choice(path).option == choice(path, crs="nonsense").option == "crs"
    outline = read_footprints(path, BRITISH).outlines[0]
    assert outline.bounds[:2] == pytest.approx((-2.997, 51.586), abs=1e-3)


@pytest.mark.parametrize(
    ("crs", "x", "y", "metre"),
    [
        ("EPSG:4326", 331_000, 188_000, 1),  # metres called degrees
        ("EPSG:3857", -3, 51.6, 1e-5),  # degrees called metres
        ("EPSG:25832", 32_500_000, 5_700_000, 1),  # a zone prefix
        ("EPSG:27700", 500_000, 6_700_000 * 5, 1),
        ("EPSG:2154", 500_000, 200_000, 1),
    ],
)
def test_an_impossible_crs_is_questioned(by_gdal, houses, crs, x, y, metre):
    path = by_gdal("houses.gpkg", shapely.to_wkb(houses(3, x, y, metre)), crs)
    assert choice(path).option == "crs"


def test_local_metres_that_happen_to_fit_degrees_are_questioned(as_geojson, houses):
    assert choice(as_geojson(houses(3, 0, 0))).option == "crs"


def test_a_northing_first_grid_lands_in_place(by_gdal, houses):
    path = by_gdal("houses.gpkg", shapely.to_wkb(houses(3, 637_000, 487_000)), "EPSG:2180")
    assert read_footprints(path).outlines[0].bounds[:2] == pytest.approx((21.0, 52.23), abs=0.02)


def test_bad_features_are_repaired_or_listed_and_the_rest_load(as_geojson, houses):
    def polygon(*ring):
        return {"type": "Polygon", "coordinates": [ring]}

    courtyard = shapely.box(0, 0, 9, 9).difference(shapely.box(3, 3, 6, 6))
    geometries = [
        courtyard,
        polygon([0, 0, 5], [9, 9, 5], [9, 0, 5], [0, 9, 5], [0, 0, 5]),
        polygon([0, 0], [9, 0], [9, 9], [0, 9]),
        shapely.GeometryCollection([courtyard, shapely.Point(20, 20)]),
        None,
        polygon(),
        shapely.Point(1, 1),
        polygon([0, 0], [1, 1], [2, 2], [0, 0]),
        polygon([0, 0], [1, "x"], [2, 2], [0, 0]),
        polygon([0, 0], [9, 0], [9, float("nan")], [0, 9], [0, 0]),
        houses(1, 1e12)[0],
    ]
    path = as_geojson(geometries, [{"row": row} for row in range(len(geometries))])
    footprints = read_footprints(path, BRITISH)
    assert list(shapely.area(footprints.geometry)) == [72, 40.5, 81, 72]
    assert footprints.attributes["row"].to_pylist() == [0, 1, 2, 3]
    assert set(shapely.get_coordinates(footprints.geometry[1], include_z=True)[:, 2]) == {5}
    assert footprints.flaws == [
        Flaw("1", "it is invalid (self-intersection)", skipped=False),
        Flaw("2", "it is not closed", skipped=False),
        Flaw("3", "it is a collection, of which only the polygons count", skipped=False),
        Flaw("4", "it has no geometry", skipped=True),
        Flaw("5", "it has no geometry", skipped=True),
        Flaw("6", "it is a Point, not a polygon", skipped=True),
        Flaw("7", "it has no area", skipped=True),
        Flaw("8", "its geometry cannot be read", skipped=True),
        Flaw("9", "it has a coordinate that is not a number", skipped=True),
        Flaw("10", "its coordinates are not on Earth", skipped=True),
    ]


@given(st.lists(st.lists(st.tuples(*[st.integers(0, 6)] * 2), min_size=1, max_size=8), max_size=6))
def test_every_feature_is_valid_or_listed(tmp_path_factory, rings):
    path = tmp_path_factory.mktemp("rings") / "rings.csv"
    rings = [[(0, 0), (9, 0), (9, 9), (0, 0)], *rings]
    rows = (f'"POLYGON (({", ".join(f"{x} {y}" for x, y in ring)}))"' for ring in rings)
    path.write_text("\n".join(["wkt", *rows]))
    footprints = read_footprints(path, BRITISH)
    skipped = [flaw.id for flaw in footprints.flaws if flaw.skipped]
    assert sorted(map(int, [*footprints.ids, *skipped])) == list(range(1, len(rings) + 1))
    assert shapely.is_valid(footprints.geometry).all()
    assert (shapely.area(footprints.geometry) > 0).all()


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("suffix", [".gpkg", ".shp", ".fgb"])
@pytest.mark.parametrize(("tag", "extra"), [("M", " 7"), ("ZM", " 5 7")])
def test_measures_are_dropped_and_heights_kept(by_gdal, suffix, tag, extra):
    points = ", ".join(point + extra for point in ("0 0", "0 9", "9 9", "0 0"))
    wkb = shapely.to_wkb(shapely.from_wkt(f"POLYGON {tag} (({points}))"), flavor="iso")
    kind = "Measured 3D Polygon" if "Z" in tag else "Measured Polygon"
    (outline,) = read_footprints(by_gdal(f"houses{suffix}", [wkb], kind=kind)).geometry
    assert not outline.has_m
    assert outline.exterior.coords[0] == ((0, 0, 5) if "Z" in tag else (0, 0))


@pytest.mark.parametrize("suffix", [".gpkg", ".fgb"])
def test_curves_among_plain_polygons_are_linearised(by_gdal, houses, suffix):
    head = bytes.fromhex("01 0a000000 01000000 01 08000000 03000000")
    circle = head + np.array([0, 0, 20, 0, 0, 0], "<f8").tobytes()
    path = by_gdal(f"houses{suffix}", [houses()[0].wkb, circle], kind="Unknown")
    areas = sorted(shapely.area(read_footprints(path).geometry))
    assert areas == pytest.approx([80, np.pi * 100], rel=0.01)


def test_a_geopackages_key_is_a_column(by_gdal):
    columns = {"OBJECTID": [7, 8, 40]}
    path = by_gdal("houses.gpkg", columns=columns, layer_options={"FID": "OBJECTID"})
    footprints = read_footprints(path)
    assert footprints.attributes.to_pydict() == columns
    assert list(footprints.ids) == ["7", "8", "40"]


def test_edits_still_in_a_geopackages_log_are_read(by_gdal):
    path = by_gdal("houses.gpkg", layer_options={"SPATIAL_INDEX": "NO"})
    with closing(sqlite3.connect(path, autocommit=True)) as editor:
        editor.execute("PRAGMA journal_mode = WAL")
        editor.execute("DELETE FROM houses WHERE fid = 1")
        assert list(read_footprints(path).ids) == ["2", "3"]


def test_every_column_becomes_flat_and_clean(tmp_path, houses):
    path = tmp_path / "houses.parquet"
    write_layer(path, pa.table({}), houses(1), CRS(27700))
    table = pq.read_table(path)
    columns = {
        "nested": (pa.array([{"a": [1, 2], "b": "é"}]), '{"a":[1,2],"b":"é"}'),
        "category": (pa.array(["x"]).dictionary_encode(), "x"),
        "large": (pa.array(["a\0b"], pa.large_string()), "ab"),
        "broken": (pa.array([b"a\xff"]).view(pa.string()), "a\ufffd"),
        "nothing": (pa.nulls(1), None),
        "json": (pa.array(["{}"], pa.json_()), "{}"),
        "uuid": (pa.array([bytes(16)], pa.uuid()), "00000000-0000-0000-0000-000000000000"),
    }
    for name, (column, _) in columns.items():
        table = table.append_column(name, column)
    pq.write_table(table, path)
    attributes = read_footprints(path).attributes
    assert attributes.to_pylist() == [{name: value for name, (_, value) in columns.items()}]
    assert set(attributes.schema.types) == {pa.string()}


def test_missing_and_unknown_files_are_named_without_their_folder(tmp_path, by_gdal):
    for path in (tmp_path / "gone.gpkg", tmp_path):
        with pytest.raises(EavesError, match=path.name) as refusal:
            read_footprints(path)
        assert str(path) not in str(refusal.value)
    with pytest.raises(EavesError, match="OpenStreetMap"):
        read_context(by_gdal("houses.gpkg"))


@pytest.mark.parametrize("encoding", ["cp1252", "utf-8-sig", "utf-16"])
def test_a_prj_with_accents_is_read(by_gdal, encoding):
    prj = (path := by_gdal("houses.shp")).with_suffix(".prj")
    prj.write_text(prj.read_text().replace("British_National_Grid", "Réseau"), encoding)
    assert read_footprints(path).outlines[0].bounds[:2] == pytest.approx((-3, 51.59), abs=0.01)
