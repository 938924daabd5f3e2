import os
from contextlib import ExitStack
from importlib import import_module
from tempfile import TemporaryDirectory

import pytest
from hypothesis import settings

import core  # noqa: F401 (sets up PROJ and GDAL before a test module loads them)
from tests.blank import VARIABLE, blank

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=40, database=None)
settings.load_profile("seeded")

# The tests get an installation of their own, which the processes that they start share.
_data_dir = TemporaryDirectory(prefix="eaves-")
os.environ.pop("DATABASE_URL", None)
os.environ["EAVES_DATA_DIR"] = _data_dir.name
os.environ.setdefault(VARIABLE, f"{_data_dir.name}/blank")
installation = import_module("eaves.installation")  # Not sooner: it reads that variable.
installation.set_up_django()
# Most tests make a user, and a real hash takes longer than they do.
import_module("django.conf").settings.PASSWORD_HASHERS.insert(
    0, "django.contrib.auth.hashers.MD5PasswordHasher"
)


def pytest_xdist_setupnodes():
    """With this set, each worker would load Django before it has a folder of its own."""
    del os.environ["DJANGO_SETTINGS_MODULE"]


def pytest_collection_modifyitems(items):
    """The files that take longest go first, so that no process is left to finish one alone."""
    items.sort(key=lambda item: item.path.parent.name not in ("frontend", "eaves", "training"))


def pytest_unconfigure():
    _data_dir.cleanup()


@pytest.fixture(scope="session")
def django_db_setup(django_db_blocker):
    blank(_data_dir.name)
    with ExitStack() as stack:
        with django_db_blocker.unblock():
            stack.enter_context(installation.opened())
        yield


@pytest.fixture(scope="session")
def real_data():
    """The folder of real labelled data. Tests that need it are skipped where there is none."""
    from eaves.paths import REFERENCE_DATA

    if not REFERENCE_DATA.is_dir():
        pytest.skip("set EAVES_REFERENCE_DATA to run the real-data tests")
    return REFERENCE_DATA


@pytest.fixture(scope="session")
def helsinki():
    """The demo's extract: 446 real buildings, 112 of them with a recorded use."""
    from eaves.commands.demo import helsinki_extract

    return helsinki_extract()


@pytest.fixture
def api(admin_user):
    from rest_framework.test import APIClient

    client = APIClient()
    client.force_authenticate(admin_user)
    return client
