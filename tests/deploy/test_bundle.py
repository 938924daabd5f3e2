"""The bundle: made with a network, then installed and upgraded by an ordinary user without one."""

import fcntl
import os
import pwd
import re
import shutil
import socket
import struct
import subprocess
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest

from eaves.paths import ROOT
from tests import installed
from tests.deploy.trial import (
    Installed,
    add_a_layer,
    check_the_file_commands,
    check_the_layer_is_served,
)

SET_INTERFACE_FLAGS, UP = 0x8914, 1
GLIBC = re.compile(r"/(ld-linux|lib(c|m|dl|rt|util|pthread|resolv|nss_\w+)[.-]|gconv/)")


@contextmanager
def no_network():
    """This thread, and whatever it starts, has only a loopback of its own."""
    with Path("/proc/thread-self/ns/net").open() as usual:
        os.unshare(os.CLONE_NEWNET)
        try:
            with socket.socket() as control:
                fcntl.ioctl(control, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", UP))
            yield
        finally:
            os.setns(usual, os.CLONE_NEWNET)


@pytest.fixture
def home():
    with TemporaryDirectory() as folder:  # Another user cannot reach pytest's own.
        shutil.chown(folder, "nobody")
        yield Path(folder)


def libraries_in_use(folder):
    maps = (Path(f"/proc/{id}/maps").read_text() for id in installed.processes_of(folder))
    ours = "".join(each for each in maps if str(folder) in each)
    return set(re.findall(r" (/.*\.so[.\d]*)$", ours, re.MULTILINE))


@pytest.mark.slow
@pytest.mark.skipif(os.geteuid() != 0, reason="changes user, and leaves the network")
def test_it_installs_and_upgrades_with_no_network_and_no_root(home):
    subprocess.run([*installed.EAVES, "bundle", "-o", home], check=True)
    folder = home / "Töölö maps"
    account = {"user": "nobody", "group": pwd.getpwnam("nobody").pw_gid, "extra_groups": []}
    eaves = Installed(folder / "eaves", home, {"PATH": os.defpath, "HOME": "/none"}, **account)

    def install():
        return eaves.call(next(home.glob("eaves-*/install")), folder)

    with no_network():
        eaves.call("tar", "xf", next(home.glob("eaves-*.tar"))).check_returncode()
        assert install().stdout.startswith("Eaves is installed.")
        check_the_file_commands(eaves)
        with eaves.serving() as server:
            add_a_layer(server, home)
            assert "Eaves is running" in install().stderr
            foreign = {path for path in libraries_in_use(folder) if str(folder) not in path}
            assert foreign
            assert not [path for path in foreign if not GLIBC.search(path)]
        python = folder / "program/current/python/bin/python"
        training = "import imagery.detection.maskrcnn.network, buildings.shape.training"
        assert eaves.call(python, "-c", training).returncode == 0
        assert eaves.call(python, "-c", "import pytest").returncode == 1

        eaves("migrate", "sessions", "zero")  # So that the next release has a migration to apply.
        with (folder / "eaves.env").open("a") as settings:
            print("EAVES_PUBLIC_URL='http://maps.example.org'", file=settings)
        old, backups = python.resolve(), set(folder.glob("data/backups/*"))
        assert install().returncode == 0
        assert not old.exists()
        assert eaves("link", "admin").startswith("http://maps.example.org/")
        assert set(folder.glob("data/backups/*")) > backups
        (folder / "eaves.env").write_text("")
        with eaves.serving() as server:
            check_the_layer_is_served(server)


@pytest.fixture
def hollow(tmp_path):
    """A bundle whose packages cannot be installed."""
    bundle = shutil.copytree(ROOT / "deploy", tmp_path / "bundle")
    (bundle / "packages").mkdir()
    subprocess.run("sha256sum eaves >SHA256SUMS", shell=True, cwd=bundle, check=True)
    return bundle


def refusal(bundle, folder):
    result = subprocess.run([bundle / "install", folder], capture_output=True, text=True)
    assert result.returncode == 1
    return result.stderr


def test_a_failed_upgrade_leaves_the_old_release(hollow, tmp_path):
    (old := tmp_path / "eaves/program/old").mkdir(parents=True)
    assert "did not finish" in refusal(hollow, tmp_path / "eaves")
    assert list(old.parent.iterdir()) == [old]


def test_an_unfit_folder_and_a_damaged_bundle_are_refused(hollow, tmp_path):
    assert "holds other files" in refusal(hollow, tmp_path)
    assert "no quotation mark" in refusal(hollow, tmp_path / "Kim's")
    (hollow / "eaves").write_text("")
    assert "damaged" in refusal(hollow, tmp_path / "new")
    assert list(tmp_path.iterdir()) == [hollow]
