import shutil

import pytest

from tests.buildings.conftest import download, finish, load, upload  # noqa: F401
from tests.imagery import blocks


@pytest.fixture
def collect(api, upload, finish):  # noqa: F811
    """Upload and read files through the API, and give the collection's address."""

    def collect(*paths, **order):
        response = api.post("/api/collections/", {"uploads": list(map(upload, paths)), **order})
        finish(response)
        return f"/api/collections/{response.data['collection']}/"

    return collect


@pytest.fixture
def orthophoto(tmp_path):
    return blocks.write_sheet(tmp_path / "ortho.tif")


@pytest.fixture
def bright(settings):
    """Add a detector as an administrator would, and give its id."""
    blocks.write_detector(settings.MODELS_DIR / "bright")
    yield "models/bright"
    shutil.rmtree(settings.MODELS_DIR)
