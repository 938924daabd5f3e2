"""`pip install` into a clean environment, on a machine with no Node. It downloads packages."""

import os
import re
import shutil
import sys
import zipfile
from pathlib import Path

import pytest
import shapely

from eaves import postgres, postgres_programs
from eaves.paths import ROOT
from tests import town
from tests.deploy.trial import (
    Installed,
    add_a_layer,
    check_the_file_commands,
    check_the_layer_is_served,
)

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def clean(tmp_path_factory):
    folder = tmp_path_factory.mktemp("pip")
    (folder / "bin").mkdir()
    for name in ("node", "npm", "initdb", "pg_config"):
        (folder / "bin" / name).symlink_to(shutil.which("false"))
    ours = ("EAVES_", "DJANGO_", "PYTHON")
    variables = {name: value for name, value in os.environ.items() if not name.startswith(ours)}
    variables |= {"PATH": f"{folder}/bin:{os.defpath}", "EAVES_DATA_DIR": f"{folder}/data"}
    eaves = Installed(folder / "venv/bin/eaves", folder, variables)
    eaves.call(sys.executable, "-m", "venv", "venv").check_returncode()
    return eaves


def pip(eaves, *arguments):
    result = eaves.call("venv/bin/pip", *arguments)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module")
def wheel(clean):
    pip(clean, "wheel", "--no-deps", ROOT)
    return next(clean.folder.glob("eaves-*.whl"))


@pytest.fixture(scope="module")
def eaves(clean, wheel):
    pip(clean, "install", "--no-compile", wheel)
    return clean


def test_the_wheel_holds_the_program_and_nothing_else(wheel):
    with zipfile.ZipFile(wheel) as archive:
        names = archive.namelist()
        tops = {name.partition("/")[0] for name in names if "dist-info" not in name}
        assert tops == {"eaves", "frontend", "imagery", "retrieval", "buildings", "core"}
        assert not [name for name in names if re.search(r"node_modules|/test_|\.(tsx?|pyc)$", name)]
        local = (f"{ROOT}/".encode(), f"{Path.home()}/.".encode())
        assert not [name for name in names if any(path in archive.read(name) for path in local)]


def test_the_file_commands_need_no_torch_and_training_says_what_does(eaves):
    assert "torch" not in pip(eaves, "list")
    check_the_file_commands(eaves)
    outlines = [shapely.box(0, 0, 20, 10)] * 4
    labels = {"shape": ["I"] * 4, "split": ["train", "test"] * 2}
    town.write_features(eaves.folder / "shapes.gpkg", outlines, **labels)
    refused = eaves.call(eaves.program, "train", "shape", "shapes.gpkg", "-o", "model")
    assert "`train` extra" in refused.stderr


def test_up_runs_the_postgis_on_path(eaves):
    path = f"{postgres_programs.folder()}:{os.defpath}"
    with eaves.serving(PATH=path) as server:
        add_a_layer(server, eaves.folder)
        check_the_layer_is_served(server)


@pytest.mark.django_db(transaction=True)
def test_up_uses_the_postgis_that_it_is_given(eaves):
    given = {"DATABASE_URL": postgres.url(), "EAVES_DATA_DIR": f"{eaves.folder}/files"}
    with eaves.serving(**given) as server:
        add_a_layer(server, eaves.folder)
        check_the_layer_is_served(server)


@pytest.mark.skipif(not (ROOT / ".git").exists(), reason="needs a clone")
def test_a_git_url_installs_too(eaves):
    pip(eaves, "uninstall", "--yes", "eaves")
    pip(eaves, "install", "--no-compile", f"git+{ROOT.as_uri()}")
    check_the_file_commands(eaves)
    assert list(eaves.folder.glob("venv/lib/*/site-packages/eaves/static/app/app.js"))
