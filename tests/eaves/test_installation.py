"""Whole installations: the embedded database, the workers and the server, started and stopped."""

import json
import os
import signal
import socket
import time
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path
from urllib.error import HTTPError

import pytest
from websockets.exceptions import ConnectionClosed, InvalidStatus
from websockets.sync.client import connect

from core.body_limit import MAX_BODY_BYTES
from eaves import postgres
from tests import town
from tests.blank import blank
from tests.installed import eaves, eventually, processes_of, serving
from tests.retrieval.descriptors.solids import BUILDINGS, save


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with serving(blank(tmp_path_factory.mktemp("up"))) as server:
        server.sign_in()
        yield server


def listen(server, path="/ws/jobs/", signed_in=True, **options):
    headers = {"Cookie": f"eaves_session={server.cookie('eaves_session')}"} if signed_in else {}
    url = server.url.replace("http", "ws") + path
    return connect(url, additional_headers=headers, proxy=None, **options)


def test_the_demo_keeps_its_data_and_leaves_nothing_running(tmp_path):
    data_dir = tmp_path / "a folder's name that is far too long to hold the database's socket"
    for stop in (signal.SIGINT, signal.SIGTERM):
        with serving(data_dir, "demo") as server:
            assert server.open("/healthz").read() == b"ok\n"
            server.sign_in()
            (layer,) = server.call("/api/layers/")["results"]
            assert (layer["id"], layer["name"], layer["building_count"]) == (1, "Helsinki", 446)
            assert sum(server.call("/api/layers/1/summary/")["use"].values()) == 446
            assert eventually(lambda: server.call("/api/library/summary/")["located"])
            jobs = server.call("/api/jobs/")["results"]
            assert [job["kind"] for job in jobs].count("add_footprints") == 1
            assert any("postgres" in command for command in processes_of(data_dir).values())
            server.process.send_signal(stop)
            time.sleep(0.02)  # An impatient second press.
            assert server.stop(stop) == 0
        eventually(lambda: not processes_of(data_dir), seconds=5)
    assert (data_dir / "secrets" / "key").stat().st_mode & 0o077 == 0


@pytest.mark.django_db(transaction=True)
def test_up_uses_database_url_and_dies_whole_even_when_killed(tmp_path, admin_user):
    with serving(tmp_path, DATABASE_URL=postgres.url()) as server:
        assert server.link == f"{server.url}/"  # This database's administrator has a password.
        assert not (tmp_path / "postgres").exists()
        server.stop(signal.SIGKILL)
    eventually(lambda: not processes_of(tmp_path), seconds=5)


def test_a_busy_port_or_a_missing_database_is_explained(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as busy:
        taken = eaves("up", "--port", busy.getsockname()[1], data_dir=tmp_path)
    assert "Try another --port" in taken.stderr
    nowhere = f"postgis:///eaves?host={tmp_path}"
    missing = eaves("up", "--port=0", data_dir=tmp_path, DATABASE_URL=nowhere)
    assert missing.returncode == 1
    assert missing.stderr.startswith("eaves: Cannot use the database")


def test_import_and_export_give_what_classify_gives(helsinki, tmp_path):
    shapefile = town.write_register(tmp_path / "loose parts.shp")
    imported = eaves("import", helsinki, shapefile, data_dir=blank(tmp_path / "data"))
    assert imported.stdout == "1\tHelsinki\n2\tloose parts\n"
    eaves("export", "Helsinki", "-o", tmp_path / "stored.gpkg", data_dir=tmp_path / "data")
    eaves("classify", helsinki, "-o", tmp_path / "direct.gpkg")

    stored, direct = town.read(tmp_path / "stored.gpkg"), town.read(tmp_path / "direct.gpkg")
    for row in stored[0]:  # Only a stored layer has estimates.
        assert (row.pop("in_district"), row.pop("residents_basis")) == (None, "area_per_person")
        assert (row.pop("residents") > 0) == (row["use"] == "residential")
    assert stored[0] == direct[0]
    assert list(stored[1]) == list(direct[1])
    unknown = eaves("export", "Oulu", "-o", tmp_path / "no.gpkg", data_dir=tmp_path / "data")
    assert "1 (Helsinki)" in unknown.stderr
    assert not processes_of(tmp_path / "data")


def test_import_adds_models_that_queries_then_find(server, tmp_path):
    shed, church = (
        save(BUILDINGS[name][0], tmp_path / f"{name}.glb") for name in ("shed", "church")
    )
    (tmp_path / "details.csv").write_text("file,name\nchurch.glb,Kirk\ngone.glb,Gone")
    imported = eaves("import", tmp_path, "--tags=old,stone", data_dir=server.data_dir)
    assert (imported.stdout, "line 3: gone.glb" in imported.stderr) == ("library\t2\n", True)

    with listen(server) as jobs:
        for path, name in ((church, "Kirk"), (shed, "shed"), (church, "Kirk")):
            id = server.call("/api/queries/", {"uploads": [server.upload(path)]})["id"]
            eventually(lambda: server.call(f"/api/queries/{id}/")["state"] == "ready")  # noqa: B023
            best = server.call(f"/api/queries/{id}/matches/")[0]["model"]
            assert (best["name"], best["tags"]) == (name, ["old", "stone"])
        with pytest.raises(TimeoutError):
            jobs.recv(0.2)


def test_a_worker_pushes_progress_even_if_its_waiting_child_has_died(server, helsinki):
    def children():
        return [id for id, line in processes_of(server.data_dir).items() if "forkserver" in line]

    for id in eventually(children):
        os.kill(id, signal.SIGKILL)
    with listen(server) as jobs:
        server.call("/api/layers/", {"upload": server.upload(helsinki)})
        heard = [json.loads(jobs.recv(60))]
        while (heard[-1]["kind"], heard[-1]["state"]) != ("classify_layer", "succeeded"):
            heard.append(json.loads(jobs.recv(60)))
    assert any(job["state"] == "running" and 0 < job["progress"] < 1 for job in heard)


def test_jobs_go_on_after_the_workers_are_killed(server, helsinki):
    def parent(id):
        return int(Path(f"/proc/{id}/stat").read_text().rpartition(")")[2].split()[1])

    def spares():
        return [id for id, line in processes_of(server.data_dir).items() if "forkserver" in line]

    for worker in [parent(id) for id in eventually(spares)]:
        with suppress(ProcessLookupError):
            os.kill(worker, signal.SIGKILL)
    job = server.call("/api/previews/", {"upload": server.upload(helsinki)})
    assert eventually(lambda: server.call(f"/api/jobs/{job['id']}/")["state"] == "succeeded")


def test_a_websocket_needs_a_sign_in_and_our_own_origin(server):
    for options in ({"signed_in": False}, {"origin": "http://127.0.0.1:1"}, {"path": "/ws/other/"}):
        with pytest.raises(InvalidStatus, match="403"):
            listen(server, **options)


def test_an_oversized_body_is_refused_before_it_is_read(server):
    connection = HTTPConnection(server.url.removeprefix("http://"), timeout=30)
    connection.request("POST", "/api/uploads/", headers={"Content-Length": MAX_BODY_BYTES + 1})
    assert connection.getresponse().status == 413
    connection.close()


def test_the_link_command_signs_a_user_in(server):
    link = eaves("link", "admin", "--public-url", server.url, data_dir=server.data_dir).stdout
    server.cookies.clear()
    assert server.open(link.strip().removeprefix(server.url)).url == f"{server.url}/"
    assert "No active user" in eaves("link", "nobody", data_dir=server.data_dir).stderr


def test_an_error_page_gives_nothing_away(server):
    with pytest.raises(HTTPError) as raised:
        server.open("/no/such/page")
    assert b"URLconf" not in raised.value.read()


def test_signing_out_closes_the_websocket(server, helsinki):
    upload, key = server.upload(helsinki), server.call("/api/tokens/", {})["key"]
    with listen(server) as jobs:
        server.open("/sign-out/", b"")
        server.open("/api/previews/", {"upload": upload}, Authorization=f"Token {key}")
        with pytest.raises(ConnectionClosed):
            jobs.recv(60)
