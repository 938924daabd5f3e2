import shutil
import zipfile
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
