"""Imagery from this machine's disk, as `import` loads it."""

from zipfile import ZipFile

import pytest

from core.errors import ChoiceError, EavesError
from core.models import Upload
from imagery.loading import load_imagery
from imagery.local_files import sort_out
from imagery.models import Collection
from tests import town
from tests.imagery import blocks


def test_imagery_is_told_from_footprints(tmp_path):
    for name in ("a.JPG", "a.jgw", "a.jpg.aux.xml", "b.gpkg", "damaged.zip"):
        (tmp_path / name).touch()
    for name, members in (("photos.zip", ["x/a.tif"]), ("register.zip", ["a.shp", "logo.png"])):
        with ZipFile(tmp_path / name, "w") as archive:
            for member in members:
                archive.writestr(member, "")
    imagery, rest = sort_out([tmp_path, *sorted(tmp_path.iterdir())])
    assert [path.name for path in imagery] == [tmp_path.name, "a.JPG", "photos.zip"]
    assert [path.name for path in rest] == ["b.gpkg", "damaged.zip", "register.zip"]


@pytest.mark.django_db(transaction=True)
def test_a_sheet_brings_its_sidecars_and_a_failure_leaves_nothing(tmp_path):
    sheet = blocks.write_sheet(tmp_path / "ortho.png", crs=None)
    with pytest.raises(ChoiceError) as raised:
        load_imagery([sheet])
    assert (raised.value.option, Collection.objects.count(), Upload.objects.count()) == (
        "crs",
        0,
        0,
    )

    assert load_imagery([sheet], crs=town.CRS).state == "ready"
    assert {upload.name for upload in Upload.objects.all()} == {"ortho.png", "ortho.wld"}
    with pytest.raises(EavesError, match="one folder"):
        load_imagery([tmp_path, sheet])
