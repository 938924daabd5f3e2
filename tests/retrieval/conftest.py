from zipfile import ZipFile

import pytest
from asgiref.sync import async_to_sync

from tests.buildings.conftest import finish, load, register, register_file, upload  # noqa: F401
from tests.retrieval.descriptors.solids import BUILDINGS, save


@pytest.fixture
def model_file(tmp_path):
    """Write one of the made-up buildings, by the stem of the file's name."""

    def model_file(name, building=""):
        path = tmp_path / name
        return save(BUILDINGS[building or path.stem][0], path)

    return model_file


@pytest.fixture
def zipped(tmp_path):
    def zipped(members, name="models.zip"):
        with ZipFile(tmp_path / name, "w") as archive:
            for path, content in members.items():
                archive.writestr(
                    path, content.read_bytes() if hasattr(content, "stem") else content
                )
        return tmp_path / name

    return zipped


@pytest.fixture
def report(api, finish):  # noqa: F811
    def report(response):
        job = finish(response)
        assert job["state"] == "succeeded", (job["error"], job["log"])
        return api.get(f"/api/library/reports/{job['id']}/").data

    return report


@pytest.fixture
def add(api, upload, report):  # noqa: F811
    """Add files through the API, and give the job's report."""

    def add(*paths, **order):
        return report(api.post("/api/library/", {"uploads": list(map(upload, paths)), **order}))

    return add


@pytest.fixture
def gallery(api):
    """The library's models by name."""

    def gallery(**selection):
        return {each["name"]: each for each in api.get("/api/library/", selection).data["results"]}

    return gallery


@pytest.fixture
def fetch(api):
    """A download's name and bytes."""

    async def drain(response):
        return b"".join([piece async for piece in response.streaming_content])

    def fetch(address):
        response = api.get(address)
        content = async_to_sync(drain)(response)
        assert int(response["Content-Length"]) == len(content)
        return response["Content-Disposition"].split('"')[1], content

    return fetch
