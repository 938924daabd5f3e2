"""By default Eaves contacts no other host. strace sees native code and child processes too."""

import os
import re
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest

from tests import scenes, town
from tests.blank import blank
from tests.installed import EAVES, Server, eventually

# `core/__init__.py` must see to these itself.
QUIETENERS = ("ORT_DISABLE_TELEMETRY", "PROJ_NETWORK")
CALLS = "connect,sendto,sendmsg,sendmmsg"


def watched(log, *command, **variables):
    strace = ["strace", "-f", "--seccomp-bpf", "-qq", "-s0", f"--trace={CALLS}", "-o", log]
    usual = {name: value for name, value in os.environ.items() if name not in QUIETENERS}
    return subprocess.Popen(
        [*strace, *command], env=usual | variables, stdout=subprocess.PIPE, text=True
    )


def contacts(log):
    """Each address and port, even on this machine, where a proxy or a name server may be."""
    found = re.findall(r'AF_INET6?, sin6?_port=htons\((\d+)\)[^"]*"([^"]+)"', log.read_text())
    return {f"{address}:{port}" for port, address in found}


def test_the_watch_sees_a_childs_native_code(tmp_path):
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{ours.getsockname()[1]}"
        libpq = f"from psycopg import pq; pq.PGconn.connect(b'postgresql://{address}')"
        with watched(tmp_path / "log", "sh", "-c", '"$@"; true', "sh", sys.executable, "-c", libpq):
            pass
    assert contacts(tmp_path / "log") == {address}


@pytest.mark.parametrize("command", ["classify", "detect"])
def test_a_command_contacts_nobody(command, tmp_path):
    if command == "classify":
        town.write_register(given := tmp_path / "register.gpkg")
    else:
        scenes.write_scene(given := tmp_path / "scene.tif", size_m=60)
    output = ["-o", tmp_path / "out.gpkg"]
    with watched(tmp_path / "log", *EAVES, command, given, *output) as process:
        assert process.wait(300) == 0
    assert contacts(tmp_path / "log") == set()


@pytest.mark.slow
def test_an_installation_contacts_only_itself(tmp_path, helsinki):
    scenes.write_scene(tmp_path / "scene.tif")
    log, data_dir = tmp_path / "log", blank(tmp_path / "data")
    with watched(log, *EAVES, "up", "--port=0", EAVES_DATA_DIR=str(data_dir)) as process:
        try:
            server = Server(process, data_dir)
            server.sign_in()

            def states():
                return {job["state"] for job in server.call("/api/jobs/")["results"]}

            def finish(path, order):
                server.call(path, order)
                eventually(lambda: not states() & {"queued", "running"}, 300)
                assert states() == {"succeeded"}

            finish("/api/layers/", {"upload": server.upload(helsinki)})
            finish("/api/collections/", {"uploads": [server.upload(tmp_path / "scene.tif")]})
            finish("/api/collections/1/detect/", {})
            finish("/api/layers/1/export/", {})
            assert all(each["classification"] for each in server.call("/api/layers/")["results"])
            tiles = ["/api/layers/1/tiles/0/0/0.mvt", "/api/collections/1/tiles/0/0/0"]
            for page in ("/", "/sign-in/", "/admin/", "/api/docs/", "/api/schema/", *tiles):
                server.open(page).close()
        finally:
            up = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()[0]
            os.kill(int(up), signal.SIGTERM)  # strace itself would only let go of it.
    assert contacts(log) == {server.url.removeprefix("http://")}
