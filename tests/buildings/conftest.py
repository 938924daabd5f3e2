from pathlib import Path

import pytest

from core.jobs import child
from core.models import Job
from core.progress import silent
from tests import town


@pytest.fixture
def finish(api):
    """Do every waiting job in this process, and give the one that a response started."""

    def finish(response=None):
        assert response is None or response.status_code == 202, response.data
        while job := Job.objects.filter(state="queued").last():
            Job.objects.filter(pk=job.pk).update(state="running")
            child.execute(job, silent)
        return response and api.get(f"/api/jobs/{response.data['id']}/").data

    return finish


@pytest.fixture
def upload(api):
    def upload(path):
        with path.open("rb") as file:
            return api.post("/api/uploads/", {"file": file}, "multipart").data["id"]

    return upload


@pytest.fixture
def load(api, upload, finish):
    """Import and classify a file through the API, and give the layer's address."""

    def load(path, **order):
        job = finish(api.post("/api/layers/", {"upload": upload(path), **order}))
        assert job["state"] == "succeeded", job
        return f"/api/layers/{job['result']['layer']}/"

    return load


@pytest.fixture
def download(api, finish):
    def download(layer, **order):
        job = finish(api.post(f"{layer}export/", order))
        assert job["download"], job
        return Path(Job.objects.get(pk=job["id"]).output.path)

    return download


@pytest.fixture
def register_file(tmp_path):
    return town.write_register(tmp_path / "register.gpkg")


@pytest.fixture
def register(load, register_file):
    return load(register_file, columns=town.MEANINGS, attribution="City of Test")
