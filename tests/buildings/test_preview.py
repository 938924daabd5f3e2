import pytest
import shapely

from buildings.formats.read import read_footprints
from buildings.preview import describe
from tests import town


@pytest.mark.parametrize(("ids", "suggested"), [([7, 8], "ID"), ([7, 7], ""), ([7, None], "")])
def test_a_column_called_id_is_suggested_if_it_tells_all_apart(tmp_path, ids, suggested):
    outlines = [shapely.box(0, 0, 9, 9), shapely.box(20, 0, 29, 9)]
    file = read_footprints(town.write_features(tmp_path / "a.gpkg", outlines, ID=ids))
    assert describe(file, "buildings", "a.gpkg")["columns"]["id"] == suggested
