import os
from pathlib import Path

import pytest
from hypothesis import settings

import core  # noqa: F401 (points PROJ and GDAL at their data before a test module loads them)

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def real_data():
    """The folder of real labelled data. Tests that need it are skipped where there is none."""
    default = Path(__file__).parents[2] / "shared" / "data"
    folder = Path(os.environ.get("EAVES_REFERENCE_DATA", default))
    if not folder.is_dir():
        pytest.skip("set EAVES_REFERENCE_DATA to run the real-data tests")
    return folder
