import shutil
import sqlite3
import zipfile
from contextlib import closing
from pathlib import Path

import pytest
import shapely

from buildings.footprints import ReadOptions
from buildings.formats.archives import as_one_file
from buildings.formats.read import read_footprints
from core.errors import ChoiceError, EavesError


@pytest.fixture
def geodatabase(by_gdal, houses):
    options = {"driver": "OpenFileGDB", "append": True}
    by_gdal(
        "city.gdb",
        shapely.to_wkb(shapely.centroid(houses())),
        kind="Point",
        layer="trees",
        **options,
    )
    by_gdal("city.gdb", layer="parcels", **options)
    return by_gdal("city.gdb", layer="buildings", columns={"name": ["Tŷ"] * 3}, **options)


def test_a_folder_and_its_zips_read_alike(geodatabase, tmp_path):
    zipped = shutil.make_archive(tmp_path / "city.gdb", "zip", tmp_path, "city.gdb")
    with as_one_file(geodatabase) as flat:
        for path in (geodatabase, Path(zipped), flat):
            found = read_footprints(path)
            assert (found.layer, found.layers) == ("buildings", ["parcels", "buildings"])
            assert found.attributes.to_pylist()[0] == {"OBJECTID": 1, "name": "Tŷ"}
            assert shapely.area(found.geometry) == pytest.approx([80] * 3, abs=0.01)


@pytest.mark.parametrize("share", [None, 0, 0.5, 0.95])
def test_a_missing_or_truncated_table_is_refused(geodatabase, share):
    table = max(geodatabase.glob("*.gdbtable"))
    content = table.read_bytes()
    table.unlink()
    if share is not None:
        table.write_bytes(content[: int(share * len(content))])
    with pytest.raises(EavesError, match="damaged"):
        read_footprints(geodatabase)


def test_a_layer_of_one_file_among_several_can_be_chosen(by_gdal, houses, tmp_path):
    by_gdal("north.gpkg", layer="a")
    files = [by_gdal("north.gpkg", shapely.to_wkb(houses(5)), layer="b"), by_gdal("south.gpkg")]
    with zipfile.ZipFile(path := tmp_path / "both.zip", "w") as archive:
        for file in files:
            archive.write(file, file.name)
    with pytest.raises(ChoiceError) as question:
        read_footprints(path, ReadOptions(layer="north"))
    assert question.value.choices == ["north > a", "north > b", "south"]
    assert len(read_footprints(path, ReadOptions(layer="north > b"))) == 5


def test_a_field_with_a_domain_keeps_its_codes(by_gdal):
    """A GeoPackage's domains reach us as a geodatabase's do, and a test can write them."""
    path = by_gdal("houses.gpkg", columns={"kind": [1, 2, 99]})
    with closing(sqlite3.connect(path)) as database:
        database.executescript("""
            CREATE TABLE gpkg_data_columns AS SELECT 'houses' table_name, 'kind' column_name,
                NULL name, NULL title, NULL description, NULL mime_type, 'kinds' constraint_name;
            CREATE TABLE gpkg_data_column_constraints (constraint_name, constraint_type, value,
                min, min_is_inclusive, max, max_is_inclusive, description);
            INSERT INTO gpkg_data_column_constraints (constraint_name, constraint_type, value,
                description) VALUES ('kinds', 'enum', '1', 'house'), ('kinds', 'enum', '2', NULL);
        """)
    assert read_footprints(path).attributes["kind"].to_pylist() == [1, 2, 99]
