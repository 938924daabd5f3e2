"""Collections of imagery and their tiles, through the API."""

import shutil
from datetime import timedelta
from zipfile import ZipFile

import cv2
import numpy as np
import pytest
from rest_framework.test import APIClient

from core import uploads
from core.jobs import upkeep
from core.models import Upload
from imagery import mosaics
from imagery.models import Collection
from imagery.rasters.mosaic import Mosaic
from tests import town
from tests.buildings.test_tiles import address
from tests.imagery import blocks


@pytest.fixture
def sheets(tmp_path):
    """A folder of two PNG sheets whose world files name no CRS."""
    folder = tmp_path / "flight 2026"
    folder.mkdir()
    for name, columns in (("ortho_01.png", (0, 200)), ("ortho_02.png", (200, 480))):
        blocks.write_sheet(folder / name, columns, crs=None)
    return folder


@pytest.fixture
def in_place(api, finish, sheets):
    response = api.post("/api/collections/", {"folder": str(sheets), "crs": town.CRS})
    finish(response)
    return f"/api/collections/{response.data['collection']}/"


def tile(collection, zoom):
    return "{}tiles/{}/{}/{}".format(collection, *address(zoom, *blocks.CENTRE))


def picture(response):
    assert response.status_code == 200
    return cv2.imdecode(np.frombuffer(response.content, np.uint8), cv2.IMREAD_UNCHANGED)


def contents(folder):
    return {path: (path.stat().st_mtime_ns, path.read_bytes()) for path in folder.iterdir()}


def test_files_that_are_left_out_are_listed_until_the_next_reading(api, finish, sheets, in_place):
    cv2.imwrite(sheets / "logo.png", np.zeros((9, 9, 3), np.uint8))
    assert api.get(in_place).data["left_out"] == []
    finish(api.post(f"{in_place}read/"))
    listed = [{"name": "logo.png", "reason": "It has no georeferencing."}]
    assert api.get(in_place).data["left_out"] == listed
    api.post(f"{in_place}read/")
    assert api.get(in_place).data["left_out"] == []


def test_an_orthophoto_is_described_and_shown_at_every_zoom(api, collect, orthophoto):
    collection = collect(orthophoto, date="2026-05-31")
    found = api.get(collection).data
    assert (found["name"], found["date"], found["state"]) == ("ortho", "2026-05-31", "ready")
    assert (found["sheet_count"], found["bytes"]) == (1, orthophoto.stat().st_size)
    assert (found["problem"], found["band_roles"]) == (None, ["red", "green", "blue"])
    assert found["square_km"] == pytest.approx(0.24**2, rel=0.01)
    assert found["tiles"] == collection + "tiles/{z}/{x}/{y}?revision=1"
    for zoom in range(10, found["max_zoom"] + 1):
        assert picture(api.get(tile(collection, zoom)))[..., :3].max() > blocks.GROUND

    assert not picture(api.get(f"{collection}tiles/12/0/0"))[..., 3].any()
    assert api.get(tile(collection, found["max_zoom"] + 1)).status_code == 404
    assert APIClient().get(tile(collection, 12)).status_code == 401


def test_the_sheets_are_parsed_once_and_a_tile_is_cached_until_they_are_read_again(
    api, collect, finish, orthophoto, monkeypatch, django_assert_num_queries
):
    collection = collect(orthophoto)
    with monkeypatch.context() as patch, django_assert_num_queries(1) as queries:
        patch.delattr(Mosaic, "from_json")
        before = api.get(tile(collection, 16))
    assert '"mosaic"' not in queries[0]["sql"]
    assert api.get(tile(collection, 16), HTTP_IF_NONE_MATCH=before["ETag"]).status_code == 304

    assert api.patch(collection, {"name": "Spring", "bands": ""}).data["state"] == "ready"
    changed = api.patch(collection, {"bands": "blue,green,red"}).data
    assert (changed["state"], changed["tiles"], changed["revision"]) == ("reading", None, 2)
    finish(api.post(f"{collection}read/"))
    after = api.get(tile(collection, 16), HTTP_IF_NONE_MATCH=before["ETag"])
    red, blue = picture(before)[..., 2], picture(after)[..., 0]
    assert red.mean() == pytest.approx(blue.mean(), abs=1)
    assert after.content != before.content

    upkeep.tidy()
    assert {path.name for path in Collection.objects.get().home.iterdir()} == {
        "sheets",
        "reading-3",
    }
    assert api.post(f"/api/jobs/{changed['job']}/retry/").status_code == 200
    finish(api.post(f"{collection}read/"))
    assert "later job" in api.get(f"/api/jobs/{changed['job']}/").data["error"]


def test_a_missing_crs_is_asked_for_and_nothing_is_uploaded_or_stored_twice(
    api, collect, finish, sheets
):
    collection = collect(*sheets.iterdir())
    asked = api.get(collection).data
    assert (asked["name"], asked["state"], asked["problem"]["option"]) == ("ortho", "failed", "crs")
    assert api.post(f"{collection}detect/").status_code == 400
    uploads.discard_unused(timedelta(days=-1))

    assert api.patch(collection, {"crs": "nowhere"}).status_code == 400
    assert api.patch(collection, {"crs": town.CRS}).data["state"] == "reading"
    finish()
    found = api.get(collection).data
    assert (found["state"], found["sheet_count"], found["problem"]) == ("ready", 2, None)
    for stored in Upload.objects.all():
        assert stored.gdal_path().samefile(Collection.objects.get().home / "sheets" / stored.name)


def test_a_zip_is_read_as_an_upload_and_in_a_folder(api, collect, finish, sheets, tmp_path):
    archive = tmp_path / "zips" / "flight.zip"
    archive.parent.mkdir()
    with ZipFile(archive, "w") as packed:
        for path in sheets.iterdir():
            packed.write(path, f"sheets/{path.name}")
    collect(archive, crs=town.CRS)
    finish(api.post("/api/collections/", {"folder": str(archive.parent), "crs": town.CRS}))
    listed = api.get("/api/collections/").data["results"]
    assert [(each["state"], each["sheet_count"]) for each in listed] == [("ready", 2)] * 2
    assert list(archive.parent.iterdir()) == [archive]


def test_a_file_that_is_no_image_fails_with_its_name(api, collect, tmp_path):
    (tmp_path / "notes.tif").write_text("Not a picture")
    problem = api.get(collect(tmp_path / "notes.tif")).data["problem"]
    assert ("notes.tif" in problem["message"], problem["option"]) == (True, "")


def test_two_uploads_of_one_name_are_refused(api, upload, orthophoto):
    response = api.post("/api/collections/", {"uploads": [upload(orthophoto), upload(orthophoto)]})
    assert "Two of the files are called ortho.tif" in response.data["detail"]


def test_a_server_folder_is_never_copied_changed_or_deleted(api, finish, sheets):
    before = contents(sheets)
    finish(api.post("/api/collections/", {"folder": str(sheets), "crs": town.CRS}))
    collection = Collection.objects.get()
    assert (collection.name, collection.sheet_count) == ("flight 2026", 2)
    assert [path.name for path in collection.home.glob("*/*")] == ["pyramid"]
    assert api.delete(f"/api/collections/{collection.pk}/").status_code == 204
    assert api.post(f"/api/collections/{collection.pk}/purge/").status_code == 204
    assert not collection.home.exists()
    assert contents(sheets) == before


def test_only_an_administrator_adds_a_folder_and_it_must_be_a_real_one(
    api, admin_user, sheets, settings
):
    for folder in (sheets / "missing", "relative", settings.MEDIA_ROOT, ""):
        assert api.post("/api/collections/", {"folder": str(folder)}).status_code == 400
    admin_user.role = "editor"
    assert api.post("/api/collections/", {"folder": str(sheets)}).status_code == 403
    assert not Collection.objects.exists()


def test_a_sheet_that_has_vanished_is_named_and_reading_again_does_without_it(
    api, finish, in_place, sheets, bright, tmp_path
):
    sheet = sheets / "ortho_02.png"
    sheet.rename(tmp_path / "elsewhere")
    assert "Cannot read ortho_02.png" in api.get(tile(in_place, 16)).data["detail"]
    job = finish(api.post(f"{in_place}detect/", {"detector": bright}))
    assert "Cannot read ortho_02.png" in job["error"]

    finish(api.post(f"{in_place}read/"))
    assert api.get(in_place).data["sheet_count"] == 1
    api.post(f"/api/jobs/{job['id']}/retry/")
    finish()
    assert "read again" in api.get(f"/api/jobs/{job['id']}/").data["error"]


def test_uploaded_imagery_survives_a_move_of_the_data_folder(
    api, collect, orthophoto, tmp_path, monkeypatch
):
    collection = collect(orthophoto)
    home = Collection.objects.get().home
    shutil.move(home, tmp_path / home.name)
    monkeypatch.setattr("imagery.models.HOMES", tmp_path)
    mosaics._load.cache_clear()
    assert picture(api.get(tile(collection, 16))).max() > blocks.FAINT


def test_purging_frees_the_files_stops_the_jobs_and_keeps_the_layers(
    api, collect, finish, orthophoto, bright
):
    collection = collect(orthophoto)
    layer = finish(api.post(f"{collection}detect/", {"detector": bright}))["result"]["layer"]
    waiting = api.post(f"{collection}detect/").data["id"]
    assert "being detected" in api.patch(collection, {"bands": "bgr"}).data["detail"]
    home, file = Collection.objects.get().home, Upload.objects.get().gdal_path()

    api.delete(collection)
    api.post(f"{collection}purge/")
    assert (home.exists(), file.exists(), Upload.objects.count()) == (False, False, 0)
    assert api.get(f"/api/jobs/{waiting}/").data["state"] == "cancelled"
    kept = api.get(f"/api/layers/{layer}/").data
    assert (kept["building_count"], kept["detection"]["collection"]) == (blocks.SURE, None)
