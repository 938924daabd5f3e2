from datetime import timedelta
from pathlib import Path

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from buildings.formats import limits
from core import uploads
from core.models import Upload


def announce(api, size=10, name="town.gpkg"):
    return api.post("/api/uploads/", {"name": name, "size": size})


def send(api, id, offset, piece):
    address = f"/api/uploads/{id}/content/?offset={offset}"
    return api.put(address, piece, content_type="application/octet-stream")


def test_an_upload_resumes_where_it_stopped(api):
    id = announce(api).data["id"]
    send(api, id, 0, b"0123")
    assert "continues at byte 4" in send(api, id, 0, b"0123").data["detail"]
    assert "beyond" in send(api, id, 4, b"4567890123").data["detail"]
    assert api.get(f"/api/uploads/{id}/").data["received"] == 4
    assert api.post("/api/previews/", {"upload": id}).status_code == 400

    assert send(api, id, 4, b"456789").data["received"] == 10
    assert Upload.objects.get().gdal_path().read_bytes() == b"0123456789"
    assert "already complete" in send(api, id, 10, b"x").data["detail"]


def test_a_small_file_goes_in_one_request(api):
    api.post("/api/uploads/", {"file": SimpleUploadedFile("a.osm.pbf", b"abc")}, "multipart")
    path = Upload.objects.get().gdal_path()
    assert (path.name, path.read_bytes()) == ("a.osm.pbf", b"abc")


@pytest.mark.parametrize(
    ("size", "name", "message"),
    [
        (0, "town.gpkg", "empty"),
        (limits.MAX_FILE_BYTES + 1, "town.gpkg", "up to 8 GB"),
        (201 * 10**9, "town.tif", "up to 200 GB"),
        (51 * 10**9, "town.tif", "room for only 50.0 GB"),
    ],
)
def test_an_impossible_size_is_refused_before_any_byte_is_sent(
    api, monkeypatch, size, name, message
):
    monkeypatch.setattr("core.serializers.free_bytes", lambda: 50 * 10**9)
    assert message in announce(api, size, name).data["size"][0]
    assert announce(api, 49 * 10**9, "TOWN.TIF").status_code == 201


@pytest.mark.parametrize(
    "name", ["../../up.gpkg", "/vsizip/a!b.gpkg", "ä" * 240 + ".gpkg", "🏠.gpkg"]
)
def test_any_name_is_stored_inside_the_data_folder_with_its_extension(api, settings, name):
    send(api, announce(api, 1, name).data["id"], 0, b"x")
    path = Upload.objects.get().gdal_path()
    assert path.resolve().parents[1] == Path(settings.MEDIA_ROOT, "uploads")
    assert path.suffix == ".gpkg"


def test_only_old_unused_uploads_are_discarded(api):
    send(api, announce(api, 1).data["id"], 0, b"x")
    path = Upload.objects.get().gdal_path()
    uploads.discard_unused(timedelta(days=1))
    assert path.exists()
    uploads.discard_unused(timedelta(days=-1))
    assert not path.exists()
    assert not Upload.objects.exists()
