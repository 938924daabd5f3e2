"""Eaves on a storage that has no paths gives what it gives on a disk."""

import pickle
from posixpath import join
from socket import gethostname

import numpy as np
import pytest
import rasterio.shutil
import shapely
from asgiref.sync import async_to_sync

from buildings.night_light import sample_night_light
from core.cards import Card
from core.errors import EavesError
from core.models import Job, Upload
from core.outputs import staged
from core.storage.paths import inside, path_of
from core.versions.models import Version
from core.versions.tasks import keep
from imagery import deleting, mosaics
from imagery.models import Collection
from retrieval import adding, spools
from tests import town
from tests.imagery import blocks
from tests.imagery.conftest import bright, collect, finish, load, upload  # noqa: F401
from tests.imagery.test_collections import picture, tile
from tests.retrieval.conftest import add, gallery, model_file, report, zipped  # noqa: F401

# ruff: noqa: F811 (fixtures)


def downloaded(response):
    async def whole():
        return b"".join([piece async for piece in response.streaming_content])

    return async_to_sync(whole)()


def files_in(storage, folder):
    folders, files = storage.listdir(folder)
    return files + [name for each in folders for name in files_in(storage, join(folder, each))]


@pytest.fixture
def flight(tmp_path, zipped):
    """A GeoTIFF with its overviews beside it, and a PNG with a world file in a zip."""
    west = blocks.write_sheet(tmp_path / "länsi #1 & 50%.tif", (0, 200))
    with rasterio.Env(TIFF_USE_OVR=True), rasterio.open(west, "r+") as sheet:
        sheet.build_overviews([2, 4])
    east = blocks.write_sheet(tmp_path / "east.png", (200, 480))
    archive = zipped({"a/east.png": east, "a/east.wld": east.with_suffix(".wld")}, "east.zip")
    return west, west.with_suffix(".tif.ovr"), archive


def test_a_layer_is_imported_and_exported(elsewhere, api, load, finish, tmp_path):
    layer = load(town.write_register(tmp_path / "register.gpkg"), columns=town.MEANINGS)
    job = finish(api.post(f"{layer}export/", {}))
    (tmp_path / "out.gpkg").write_bytes(downloaded(api.get(job["download"])))
    assert len(town.read(tmp_path / "out.gpkg")[0]) == api.get(layer).data["building_count"] == 5


def test_imagery_gives_the_same_tiles_and_buildings_as_on_a_disk_and_leaves_nothing(
    api, collect, finish, flight, bright, elsewhere, use_storage, monkeypatch
):
    def outcome():
        collection = collect(*flight, crs=town.CRS)
        assert api.get(collection).data["problem"] is None
        layer = finish(api.post(f"{collection}detect/", {"detector": bright}))["result"]["layer"]
        assert api.get(f"/api/layers/{layer}/").data["building_count"] == blocks.SURE
        return [picture(api.get(tile(collection, zoom))).tobytes() for zoom in (11, 14, 15, 16)]

    monkeypatch.setattr("imagery.detecting.start_classification", lambda *_, **__: None)
    far = outcome()
    collection = Collection.objects.get()
    levels = {level.file for s in mosaics.mosaic_of(collection).sheets for level in s.levels}
    assert levels == {flight[0].name, flight[1].name, "east.png"}
    assert elsewhere.listdir(f"collections/{collection.key}") == (["reading-1"], [])
    deleting.delete(collection)
    deleting.purge(collection)
    assert not files_in(elsewhere, "")

    monkeypatch.delenv("EAVES_S3_URL", raising=False)
    use_storage("disk")
    assert outcome() == far


def test_a_sheet_cannot_bring_in_another_file(elsewhere, api, collect, tmp_path):
    sheet = blocks.write_sheet(tmp_path / "ortho.tif")
    rasterio.shutil.copy(sheet, tmp_path / "virtual.tif", driver="VRT")
    assert "not a GeoTIFF" in api.get(collect(tmp_path / "virtual.tif")).data["problem"]["message"]
    with rasterio.open(sheet, "r+") as dataset:
        dataset.update_tags(ns="OVERVIEWS", OVERVIEW_FILE=str(tmp_path / "virtual.tif"))
    assert "refers to another file" in api.get(collect(sheet)).data["problem"]["message"]


def test_a_sheet_that_storage_has_lost_is_named(elsewhere, api, upload, finish, tmp_path):
    id = upload(blocks.write_sheet(tmp_path / "ortho.tif"))
    elsewhere.delete(Upload.objects.get().file.name)
    job = finish(api.post("/api/collections/", {"uploads": [id]}))
    assert "no file" in job["error"]
    assert "ortho.tif" in job["error"]


def test_night_light_is_read_in_place(elsewhere, db, tmp_path):
    stored = Upload.of(blocks.write_sheet(tmp_path / "light.tif"), None)
    place = np.array([shapely.Point(blocks.CENTRE).buffer(1e-5)])
    assert sample_night_light(stored.path, place) == sample_night_light(
        tmp_path / "light.tif", place
    )


def test_the_library_takes_models_in_chunks_and_gives_them_back(
    elsewhere, api, add, gallery, model_file, zipped, monkeypatch
):
    monkeypatch.setattr(adding, "MODELS_IN_A_BATCH", 1)
    shed, silo = model_file("shed.glb"), model_file("silo.glb")
    assert add(shed, zipped({"silo.glb": silo}))["added"] == 2
    for model in (shed, silo):
        original = api.get(f"/api/library/{gallery()[model.stem]['id']}/original/")
        assert downloaded(original) == model.read_bytes()
    assert files_in(elsewhere, "spools")
    spools.sweep()
    assert not files_in(elsewhere, "spools")


def test_a_spool_that_eaves_did_not_write_is_not_unpickled(elsewhere):
    spools.write(job := Job(pk=1), 0, [1])
    assert spools.read(job, 0) == [1]
    (spools.SPOOLS / "1/0").write_bytes(bytes(spools.SIGNATURE_BYTES) + pickle.dumps([2]))
    for number in (0, 1):
        with pytest.raises(EavesError, match="Add the files again"):
            spools.read(job, number)


def test_a_version_opens_again_and_again(elsewhere, admin_user, tmp_path):
    blocks.write_detector(tmp_path / "model")
    version = Version.objects.get(pk=keep(tmp_path / "model", admin_user)[0].pk)
    assert version.card().version == "bright-1"
    with version.folder() as folder:
        assert Card.read(folder) == version.card()


def test_a_staged_file_replaces_the_last_as_a_checkpoint_does(elsewhere):
    folder = path_of("checkpoints/run")
    assert not (folder / "weights").is_file()
    for content in (b"first", b"second"):
        with staged(folder) as scratch:
            (scratch / "weights").write_bytes(content)
    assert {path.name: path.read_bytes() for path in inside(folder)} == {"weights": b"second"}


def test_a_machine_that_lacks_a_server_folder_or_a_detector_says_so(api, finish, bright, tmp_path):
    (folder := tmp_path / "mounted").mkdir()
    sheet = blocks.write_sheet(folder / "ortho.tif")
    read = finish(api.post("/api/collections/", {"folder": str(folder)}))
    address = f"/api/collections/{read['result']['collection']}/detect/"
    job = api.post(address, {"detector": bright})

    sheet.rename(tmp_path / "ortho.tif")
    mosaics._load.cache_clear()
    assert f"{gethostname()} finds nothing in {folder}" in finish(job)["error"]
    (tmp_path / "ortho.tif").rename(sheet)
    assert gethostname() in api.post(address, {"detector": "models/other"}).data["detail"]
