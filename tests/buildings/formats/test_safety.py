"""A file is read whole or refused, and never leads to another file or address."""

import sqlite3
import zipfile
from contextlib import closing, suppress
from tempfile import gettempdir

import pyarrow as pa
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyproj import CRS

from buildings.formats import limits
from buildings.formats.read import SUFFIXES, read_footprints
from buildings.formats.write import FORMATS, write_layer
from core.errors import ChoiceError, EavesError, LimitError

EXPORTS = [format.suffix for format in FORMATS.values()]


@pytest.fixture(scope="module")
def exports(tmp_path_factory, houses):
    paths = {suffix: tmp_path_factory.mktemp("exports") / f"houses{suffix}" for suffix in EXPORTS}
    for path in paths.values():
        write_layer(path, pa.table({"name": ["é"] * 40}), houses(40), CRS(27700))
    return paths


@pytest.mark.parametrize("suffix", [*SUFFIXES, ".shp"])
@pytest.mark.parametrize("disguise", ["", "SQLite format 3 ", "fgb\x03fgb\x01", '{"a": "'])
def test_a_virtual_file_in_disguise_is_not_followed(tmp_path, by_gdal, listener, suffix, disguise):
    path = by_gdal("upload.shp").with_name(f"upload{suffix}")
    for source in (by_gdal("private.gpkg"), f"/vsicurl/{listener.url}/private.gpkg"):
        layer = f'<OGRVRTLayer name="private"><SrcDataSource>{source}</SrcDataSource></OGRVRTLayer>'
        path.write_text(f"{disguise}<OGRVRTDataSource>{layer}</OGRVRTDataSource>")
        with pytest.raises(EavesError):
            read_footprints(path)
    assert listener.requests == []


def test_a_virtual_file_behind_a_true_signature_is_not_followed(tmp_path, listener):
    path = tmp_path / "upload.fgb"
    service = f"<OGRWFSDataSource><URL>{listener.url}</URL></OGRWFSDataSource>"
    source = f"<SrcDataSource>/vsicurl/{listener.url}/a.gpkg</SrcDataSource>"
    virtual = f'<OGRVRTDataSource><OGRVRTLayer name="a">{source}</OGRVRTLayer></OGRVRTDataSource>'
    for text in (service, virtual):
        path.write_text(f"fgb\x03fgb\x01\x01\x01\x01\x00{text}")
        with pytest.raises(EavesError):
            read_footprints(path)
    assert listener.requests == []


def test_a_linked_crs_is_asked_for_and_not_fetched(as_geojson, houses, listener):
    link = {"type": "link", "properties": {"href": listener.url, "type": "proj4"}}
    for crs in (link, {"type": "name", "properties": {"name": listener.url}}):
        with pytest.raises(ChoiceError):
            read_footprints(as_geojson(houses(3, -3, 51, 1e-5), crs=crs))
    assert listener.requests == []


@pytest.mark.parametrize("template", ["+init={}:1", "+proj=longlat +ellps=airy +nadgrids=@{}"])
def test_a_crs_cannot_name_a_file(as_geojson, houses, tmp_path, template):
    (private := tmp_path / "private").write_text("<1> +proj=longlat +datum=WGS84 <>")
    crs = {"type": "name", "properties": {"name": template.format(private)}}
    with pytest.raises(ChoiceError, match="another file"):
        read_footprints(as_geojson(houses(3, -3, 51, 1e-5), crs=crs))


def test_a_geopackage_cannot_read_a_file_through_a_virtual_table(by_gdal, tmp_path):
    path, private = by_gdal("houses.gpkg"), tmp_path / "private.txt"
    private.write_text("secret")
    statement = f"CREATE VIRTUAL TABLE leak USING VirtualText('{private}', 'UTF-8')"
    with closing(sqlite3.connect(path, autocommit=True)) as database:
        database.execute("PRAGMA writable_schema = ON")
        database.execute(
            "INSERT INTO sqlite_master VALUES ('table','leak','leak',0,?)", [statement]
        )
    with pytest.raises(EavesError, match="VirtualText"):
        read_footprints(path)


@pytest.mark.parametrize("suffix", [*EXPORTS, ".shp"])
def test_a_name_is_only_a_name(tmp_path, houses, suffix):
    path = tmp_path / "a.zip!" / "vsizip" / f"GPKG:é b.zip!c?d=1#e;f%20{suffix}"
    write_layer(path, pa.table({}), houses(), CRS(27700))
    assert len(read_footprints(path)) == 3


def test_paths_in_an_archive_are_never_used(tmp_path, by_gdal):
    source, path = by_gdal("houses.gpkg"), tmp_path / "upload.zip"
    with zipfile.ZipFile(path, "w") as archive:
        archive.writestr(f"{'../' * 12}{tmp_path}/escaped.gpkg", source.read_bytes())
    assert len(read_footprints(path)) == 3
    assert not (tmp_path / "escaped.gpkg").exists()


@pytest.mark.parametrize("suffix", EXPORTS)
@pytest.mark.parametrize("share", [0, 0.01, 0.5, 0.9, 0.99])
def test_a_truncated_file_is_refused(exports, tmp_path, suffix, share):
    whole, path = exports[suffix].read_bytes(), tmp_path / f"cut{suffix}"
    path.write_bytes(whole[: int(share * len(whole))])
    with pytest.raises(EavesError) as refusal:
        read_footprints(path)
    assert gettempdir() not in str(refusal.value)


@pytest.mark.parametrize("suffix", [".gpkg", ".fgb", ".shp"])
def test_a_hole_in_a_file_never_loses_buildings_unnoticed(tmp_path, houses, suffix):
    path = tmp_path / f"houses{suffix}"
    write_layer(path, pa.table({}), houses(3000), CRS(27700))
    content = bytearray(path.read_bytes())
    middle = len(content) // 2 // 4096 * 4096
    content[middle : middle + 8192] = bytes(8192)
    path.write_bytes(content)
    with suppress(EavesError):
        footprints = read_footprints(path)
        assert len(footprints) + sum(flaw.skipped for flaw in footprints.flaws) == 3000


def test_a_view_that_never_ends_is_refused(by_gdal, monkeypatch):
    path = by_gdal("houses.gpkg")
    with closing(sqlite3.connect(path)) as database:
        database.executescript("""
            CREATE VIEW endless AS WITH RECURSIVE n(fid) AS (SELECT 1 UNION SELECT fid + 1 FROM n)
                SELECT fid, NULL AS geom FROM n;
            UPDATE gpkg_geometry_columns SET table_name = 'endless';
        """)
    monkeypatch.setattr(limits, "MAX_FEATURES", 1000)
    with pytest.raises(LimitError):
        read_footprints(path)


@pytest.mark.parametrize("part", [".shp", ".shx", ".dbf"])
def test_a_truncated_part_of_a_shapefile_is_refused(by_gdal, part):
    path = by_gdal("houses.shp")
    path.with_suffix(part).write_bytes(path.with_suffix(part).read_bytes()[:-8])
    with pytest.raises(EavesError, match="cut short"):
        read_footprints(path)


@pytest.mark.parametrize("suffix", EXPORTS)
@pytest.mark.parametrize("content", EXPORTS)
def test_a_file_of_another_kind_is_refused(exports, tmp_path, suffix, content):
    path = tmp_path / f"renamed{suffix}"
    path.write_bytes(exports[content].read_bytes())
    if suffix == content:
        assert len(read_footprints(path)) == 40
    else:
        with pytest.raises(EavesError):
            read_footprints(path)


@pytest.mark.parametrize("suffix", EXPORTS)
@given(damage=st.lists(st.tuples(st.floats(0, 0.999), st.integers(0, 255)), min_size=1, max_size=4))
def test_random_damage_never_ends_in_a_traceback(exports, suffix, damage):
    content, path = bytearray(exports[suffix].read_bytes()), exports[suffix].with_name(f"x{suffix}")
    for position, byte in damage:
        content[int(position * len(content))] = byte
    path.write_bytes(content)
    with suppress(EavesError):
        footprints = read_footprints(path)
        assert len(footprints) == len(footprints.attributes) == len(footprints.ids)


@pytest.mark.parametrize("suffix", EXPORTS)
@pytest.mark.parametrize("limit", ["MAX_FILE_BYTES", "MAX_FEATURES", "MAX_VERTICES"])
def test_limits_hold_in_every_format(exports, monkeypatch, suffix, limit):
    monkeypatch.setattr(limits, limit, 39)
    with pytest.raises(LimitError, match="more than 39"):
        read_footprints(exports[suffix])


@pytest.mark.parametrize("suffix", [".shp.zip", ".parquet"])
def test_the_unpacked_size_is_limited(exports, monkeypatch, suffix):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 1000)
    with pytest.raises(LimitError, match="unpacked"):
        read_footprints(exports[suffix])
