"""A server and two workers that share a database and a bucket, and no folder."""

import os
import shutil
import signal
import subprocess
from contextlib import ExitStack, contextmanager, suppress

import cv2
import numpy as np
import pytest
from django.db import transaction

from buildings.models import Layer
from core.models import Installation, Job
from eaves import postgres
from tests import s3, town
from tests.blank import blank
from tests.imagery import blocks
from tests.imagery.test_collections import tile
from tests.installed import EAVES, eaves, eventually, processes_of, serving

pytestmark = pytest.mark.slow


@pytest.fixture
def bucket(tmp_path_factory):
    with s3.running(tmp_path_factory.mktemp("s3")) as variables:
        yield variables


@contextmanager
def working(data_dir, **variables):
    environment = os.environ | variables | {"EAVES_DATA_DIR": str(data_dir), "EAVES_WORKERS": "1"}
    command = [*EAVES, "worker"]
    with subprocess.Popen(command, env=environment, stderr=subprocess.PIPE, text=True) as worker:
        try:
            assert "Working" in worker.stderr.readline()
            yield worker
        finally:
            worker.terminate()


def finished(server, job):
    address = f"/api/jobs/{job['id']}/"
    eventually(lambda: server.call(address)["finished"], 240)
    done = server.call(address)
    assert done["state"] == "succeeded", (done["error"], done["log"])
    return done


def assert_shown(server, collection):
    for zoom in (12, 16):  # From the pyramid, and from the sheet.
        content = server.open(tile(f"/api/collections/{collection}/", zoom)).read()
        assert (
            cv2.imdecode(np.frombuffer(content, np.uint8), cv2.IMREAD_COLOR).max() > blocks.GROUND
        )


def exported(server, layer, path):
    job = finished(server, server.call(f"/api/layers/{layer}/export/", {}))
    path.write_bytes(server.open(job["download"]).read())
    return town.read(path)[0]


@pytest.mark.django_db(transaction=True)
def test_two_workers_share_a_job_and_one_finishes_it_when_the_other_is_killed(bucket, tmp_path):
    shared = bucket | {"DATABASE_URL": postgres.url(), "EAVES_SECRET_KEY": "known to all three"}
    homes = [tmp_path / name for name in ("server", "first", "second")]
    with ExitStack() as stack:
        server = stack.enter_context(serving(homes[0], "up", "--no-workers", **shared))
        server.sign_in()
        first, second = (stack.enter_context(working(home, **shared)) for home in homes[1:])

        register = server.upload(town.write_register(tmp_path / "register.gpkg"))
        job = finished(server, server.call("/api/layers/", {"upload": register}))
        assert len(exported(server, job["result"]["layer"], tmp_path / "out.gpkg")) == 5

        sheet = server.upload(blocks.write_sheet(tmp_path / "ortho.tif"))
        job = finished(server, server.call("/api/collections/", {"uploads": [sheet]}))
        assert_shown(server, collection := job["result"]["collection"])

        blocks.write_detector(tmp_path / "bright")
        shutil.make_archive(tmp_path / "bright", "zip", tmp_path / "bright")
        weights = server.upload(tmp_path / "bright.zip")
        job = finished(server, server.call("/api/versions/", {"upload": weights}))
        detector = f"versions/{job['result']['version']}"

        job = server.call(f"/api/collections/{collection}/detect/", {"detector": detector})
        with transaction.atomic():  # Each worker is held up within a chunk.
            Layer.objects.select_for_update(no_key=True).get(pk=job["layer"])
            running = Job.objects.filter(whole=job["id"], state="running")
            eventually(lambda: running.values("worker").distinct().count() == 2)
            orphan = running.get(worker__contains=f" {first.pid} ")
            for id in processes_of(homes[1]):
                with suppress(ProcessLookupError):
                    os.kill(id, signal.SIGKILL)
        assert orphan.while_claimed().exists()
        assert finished(server, job)["result"]["buildings"] == blocks.SURE
        assert Layer.objects.get(pk=job["layer"]).buildings.count() == blocks.ALL
        assert len(exported(server, job["layer"], tmp_path / "found.gpkg")) == blocks.SURE
        assert not [path for home in homes for path in (home / "files").iterdir()]

        Installation.objects.update(release="9.0.0")
        assert second.wait(60) == 1
        assert "the installation runs 9.0.0" in second.stderr.read()


def test_an_installation_moves_to_s3_by_backup_and_restore(bucket, tmp_path):
    old, new, backup = blank(tmp_path / "old"), blank(tmp_path / "new"), tmp_path / "backup.zip"
    assert eaves("import", blocks.write_sheet(tmp_path / "ortho.tif"), data_dir=old).returncode == 0
    assert "and not in s3://" in eaves("up", "--port=0", data_dir=old, **bucket).stderr
    assert eaves("backup", backup, data_dir=old).returncode == 0
    shutil.rmtree(old)

    restored = eaves("restore", backup, data_dir=new, **bucket)
    assert restored.returncode == 0, restored.stderr
    with serving(new, "up", "--no-workers", **bucket) as server:
        server.sign_in()
        assert_shown(server, 1)
    keys = [each.key for each in s3.bucket(bucket).objects.all()]
    assert sum(key.endswith("/ortho.tif") for key in keys) == 1
