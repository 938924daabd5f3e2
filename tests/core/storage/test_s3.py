"""What is particular to S3: its settings, its failures, privacy, and how little is fetched."""

import random
import socket
from io import BytesIO
from urllib.error import HTTPError
from urllib.request import ProxyHandler, build_opener
from zipfile import ZipFile

import pytest

from core.errors import EavesError
from core.storage import s3
from eaves.backups.files import Copier
from eaves.storage import storage


@pytest.mark.parametrize("url", ["eaves", "https://s3.example.org/eaves", "s3:///eaves"])
def test_a_wrong_address_is_explained(monkeypatch, url):
    monkeypatch.setenv("EAVES_S3_URL", url)
    with pytest.raises(EavesError, match="s3://BUCKET"):
        storage()


@pytest.mark.slow
def test_a_file_is_private_and_is_fetched_only_as_far_as_it_is_read(use_storage):
    bucket, content = use_storage("s3"), random.Random(0).randbytes(30_000_000)
    bucket.save("large", BytesIO(content))
    with pytest.raises(HTTPError, match="403"):
        build_opener(ProxyHandler({})).open(bucket.url("large").partition("?")[0])

    fetched = []
    bucket.connection.meta.client.meta.events.register(
        "after-call.s3.GetObject", lambda parsed, **_: fetched.append(parsed["ContentLength"])
    )
    with bucket.open("large") as file:
        file.seek(-20_000_000, 2)
        assert file.read(10) == content[10_000_000:10_000_010]
        assert fetched == [s3.MIN_RANGE_BYTES]
        file.seek(0)
        assert b"".join(file.chunks()) == content
    assert max(fetched) == s3.MAX_RANGE_BYTES
    assert len(fetched) < 10


@pytest.mark.slow
def test_a_backup_takes_the_files_and_passes_over_one_that_has_just_gone(use_storage, monkeypatch):
    bucket = use_storage("s3")
    bucket.save("uploads/1/kept", BytesIO(b"kept"))
    listdir = bucket.listdir
    monkeypatch.setattr(bucket, "listdir", lambda at: (listdir(at)[0], [*listdir(at)[1], "gone"]))
    with ZipFile(BytesIO(), "w") as archive:
        Copier(archive).copy_all()
        assert archive.namelist() == ["files/uploads/1/kept"]
        assert archive.read("files/uploads/1/kept") == b"kept"


@pytest.mark.slow
def test_a_wrong_key_bucket_or_server_is_explained(use_storage):
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        for cause, wrong in {
            "SignatureDoesNotMatch": {"EAVES_S3_SECRET_KEY": "wrong"},
            "NoSuchBucket": {"EAVES_S3_URL": "s3://another"},
            "does not answer": {"EAVES_S3_ENDPOINT": f"http://127.0.0.1:{deaf.getsockname()[1]}"},
            "Invalid endpoint": {"EAVES_S3_ENDPOINT": "127.0.0.1"},
        }.items():
            with pytest.raises(s3.StorageError, match=cause):
                use_storage("s3", **wrong).listdir("")
