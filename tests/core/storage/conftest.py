import shutil
import subprocess
import sys
import tempfile
from urllib.parse import quote
from uuid import uuid4

import pytest
from django.core.files.storage import FileSystemStorage, Storage, storages

from core.storage.paths import path_of
from eaves.storage import storage
from tests import s3

FOLDERS = {
    "imagery.models.HOMES": "collections",
    "imagery.sheets.HOMES": "collections",
    "imagery.training.models.CHECKPOINTS": "checkpoints",
    "imagery.training.runs.CHECKPOINTS": "checkpoints",
    "retrieval.spools.SPOOLS": "spools",
}

# Not a thread, since GDAL holds the interpreter during some of its requests.
FILE_SERVER = """
import sys, whitenoise, wsgiref.simple_server as wsgi
files = whitenoise.WhiteNoise(None, sys.argv[1], prefix=sys.argv[1], autorefresh=True)
server = wsgi.make_server("127.0.0.1", 0, files)
print(f"http://127.0.0.1:{server.server_port}", flush=True)
server.serve_forever()
"""


class Pathless(Storage):
    """Like S3, it gives out streams and addresses, and `path` raises."""

    def __init__(self, folder, address):
        self._disk = disk = FileSystemStorage(folder, allow_overwrite=True)
        self.save, self.delete, self.size = disk.save, disk.delete, disk.size
        self._folder, self._address = folder, address

    def open(self, name, mode="rb"):
        if "w" in mode:
            (self._folder / name).parent.mkdir(parents=True, exist_ok=True)
        return self._disk.open(name, mode)

    def exists(self, name):
        return (self._folder / name).is_file()

    def listdir(self, name):
        return self._disk.listdir(name) if (self._folder / name).is_dir() else ([], [])

    def url(self, name):
        return self._address + quote(str(self._folder / name))

    def delete_folder(self, name):
        shutil.rmtree(self._folder / name, ignore_errors=True)


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    command = [sys.executable, "-c", FILE_SERVER, tmp_path_factory.getbasetemp()]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        yield server.stdout.readline().decode().strip()
        server.kill()


@pytest.fixture(scope="session")
def s3_server(tmp_path_factory):
    with s3.running(tmp_path_factory.mktemp("s3")) as variables:
        yield variables


@pytest.fixture
def use_storage(request, settings, monkeypatch, tmp_path):
    """Keep this test's files on "disk", in a "pathless" storage or in "s3"."""

    def use_storage(kind, **variables):
        if kind == "s3":
            place = {"EAVES_S3_URL": f"s3://eaves/a town/{uuid4()}"}
            for name, value in (request.getfixturevalue("s3_server") | place | variables).items():
                monkeypatch.setenv(name, value)
        entry = storage()
        if kind == "pathless":
            options = {"folder": tmp_path / "far", "address": request.getfixturevalue("address")}
            entry = {"BACKEND": f"{__name__}.Pathless", "OPTIONS": options}
        settings.STORAGES = settings.STORAGES | {"default": entry}
        for constant, name in FOLDERS.items():
            monkeypatch.setattr(constant, path_of(name))
        monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))  # As a job's child does.
        return storages["default"]

    return use_storage


@pytest.fixture(params=["pathless", pytest.param("s3", marks=pytest.mark.slow)])
def elsewhere(request, use_storage):
    return use_storage(request.param)
