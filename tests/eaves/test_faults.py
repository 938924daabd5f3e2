"""One running Eaves, whose processes are killed and whose disk is filled in the middle of jobs.

A trigger holds each job inside its transaction, with part of its work written, until the blow.
"""

import json
import os
import signal
import subprocess
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from urllib.error import HTTPError

import psycopg
import pyogrio
import pytest
import shapely
from websockets.sync.client import connect

from tests import scenes, town
from tests.blank import blank
from tests.imagery import blocks
from tests.installed import eaves, eventually, processes_of, serving

pytestmark = pytest.mark.slow

PATIENCE_SECONDS = 300
HOLD = """
CREATE FUNCTION hold() RETURNS trigger LANGUAGE plpgsql AS
    'BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NULL; END';
CREATE TRIGGER hold AFTER INSERT ON buildings_change
    FOR EACH ROW WHEN (new.action = 'imported') EXECUTE FUNCTION hold();
CREATE TRIGGER hold AFTER INSERT ON buildings_building
    FOR EACH ROW WHEN (new.source_id = '20') EXECUTE FUNCTION hold();
CREATE TRIGGER hold AFTER INSERT ON versions_report FOR EACH ROW EXECUTE FUNCTION hold();
"""


class City:
    def __init__(self, data_dir, inputs):
        self.data_dir, self.inputs, self.stack = data_dir, inputs, ExitStack()
        self.start()
        outlines = scenes.write_scene(inputs / "suburb.tif", size_m=200)
        geometry = {"crs": str(scenes.CRS), "geometry_type": "Unknown"}
        pyogrio.raw.write(inputs / "suburb.gpkg", shapely.to_wkb(outlines), [], [], **geometry)
        blocks.write_detector(data_dir / "models" / "bright")
        self.register = town.write_register(inputs / "register.gpkg")
        self.blocks = self.collect(blocks.write_sheet(inputs / "blocks.tif"))
        layer = self.result(self.load(inputs / "suburb.gpkg"))["layer"]
        order = {"collection": self.collect(inputs / "suburb.tif"), "layer": layer, "train": None}
        self.training_set = self.server.call("/api/training-sets/", order)
        self.result(self.training_set["job"])
        self.undecided = self.server.call(f"/api/layers/{layer}/buildings/")["results"]
        self.settle()
        with self.database() as database:
            database.execute(HOLD)

    def start(self):
        self.stack.close()
        self.server = self.stack.enter_context(serving(self.data_dir, EAVES_WORKERS="1"))
        self.server.sign_in()

    def database(self):
        socket = (self.data_dir / "postgres/cluster/postmaster.pid").read_text().splitlines()[4]
        return psycopg.connect(host=socket, user="eaves", dbname="postgres", autocommit=True)

    def count(self, rows):
        with self.database() as database:
            return database.execute(f"SELECT count(*) FROM {rows}").fetchone()[0]

    def get(self, path):
        """None while Eaves is recovering."""
        with suppress(OSError):
            return self.server.call(path)

    def load(self, path):
        return self.server.call("/api/layers/", {"upload": self.server.upload(path)})

    def collect(self, path):
        started = self.server.call("/api/collections/", {"uploads": [self.server.upload(path)]})
        return self.result(started)["collection"]

    def ended(self, job):
        path = f"/api/jobs/{job['id']}/"
        return eventually(
            lambda: (now := self.get(path)) and now["finished"] and now, PATIENCE_SECONDS
        )

    def result(self, job):
        job = self.ended(job)
        assert job["state"] == "succeeded", job
        return job["result"]

    def settle(self):
        eventually(lambda: not self.count("core_job WHERE finished IS NULL"), PATIENCE_SECONDS)

    def kill(self, words):
        victims = [id for id, line in processes_of(self.data_dir).items() if words in line]
        assert victims
        for id in victims:
            with suppress(ProcessLookupError):
                os.kill(id, signal.SIGKILL)


@pytest.fixture(scope="module")
def data_dir(tmp_path_factory):
    """On a small disk of its own, where this user may make one."""
    folder = tmp_path_factory.mktemp("disk")
    subprocess.run(["mount", "-t", "tmpfs", "-o", "size=1g,mode=700", "tmpfs", folder])
    yield blank(folder)
    if folder.is_mount():
        subprocess.run(["umount", "--lazy", folder], check=True)


@pytest.fixture(scope="module")
def city(data_dir, tmp_path_factory):
    city = City(data_dir, tmp_path_factory.mktemp("inputs"))
    with city.stack:
        yield city


# Each starts a job, and gives it with the rows that it must add once, and how many.


def an_import(city):
    return city.load(city.register), {"buildings_layer": 1, "buildings_building": 5}


def a_detection(city):
    job = city.server.call(f"/api/collections/{city.blocks}/detect/", {"detector": "models/bright"})
    return job, {"buildings_layer": 1, "buildings_building": blocks.ALL}


def a_training(city):
    path = f"/api/training-sets/{city.training_set['id']}/train/"
    job = city.server.call(path, {"method": "pixels", "minutes": 0.05})["job"]
    return job, {"versions_report": 1}


@contextmanager
def midway(city, work):
    """Yield a job that is held. Afterwards it must be done, once, and no decision lost."""
    tables = ("buildings_layer", "buildings_building", "versions_report")
    before = {table: city.count(table) for table in tables}
    building = f"/api/buildings/{city.undecided.pop()['id']}/"
    with city.database() as gate:
        gate.execute("SELECT pg_advisory_lock(1)")
        job, rows = work(city)
        eventually(lambda: city.count("pg_locks WHERE NOT granted AND objid = 1"), PATIENCE_SECONDS)
        city.server.call(f"{building}correct/", {"field": "shape", "value": "Z"})
        yield job, gate.close
    city.result(job)
    city.settle()
    assert {table: city.count(table) - before[table] for table in tables} == {
        table: rows.get(table, 0) for table in tables
    }
    assert city.server.call(building)["shape_source"] == "corrected"


def the_worker(city):
    city.kill("jobs.cluster")


def the_fork_server(city):
    """Its children have its command line, but another name."""
    for id, line in processes_of(city.data_dir).items():
        if "forkserver" in line and "eaves job" not in line:
            os.kill(id, signal.SIGKILL)


def the_web_server(city):
    city.kill("-m uvicorn")


def the_whole_server(city):
    city.server.stop(signal.SIGKILL)
    city.start()


def the_database(city):
    city.kill("bin/postgres -D")


@pytest.mark.parametrize("work", [an_import, a_detection, a_training])
@pytest.mark.parametrize("victim", [the_worker, the_whole_server, the_database])
def test_a_job_outlives(city, victim, work):
    with midway(city, work):
        victim(city)


@pytest.mark.parametrize("work", [an_import, a_detection])
@pytest.mark.parametrize("victim", [the_fork_server, the_web_server])
def test_a_job_is_not_even_interrupted_by_the_death_of(city, victim, work):
    with midway(city, work) as (job, _):
        victim(city)
    assert city.count(f"core_job WHERE id = {job['id']} AND attempts = 1")


def test_pages_hear_of_jobs_again_once_the_database_is_back(city):
    with midway(city, an_import):
        the_database(city)
    cookie = {"Cookie": f"eaves_session={city.server.cookie('eaves_session')}"}
    url = city.server.url.replace("http", "ws") + "/ws/jobs/"
    with connect(url, additional_headers=cookie, proxy=None) as pushes:
        job = city.load(city.register)
        assert json.loads(pushes.recv(60))["id"] == job["id"]
    city.settle()


@contextmanager
def disk_filled(data_dir):
    if not data_dir.is_mount():
        pytest.skip("filling a disk needs the right to mount one")
    with (filler := data_dir / "filler").open("wb", 0) as file, suppress(OSError):
        while True:
            file.write(bytes(2**20))
    try:
        yield
    finally:
        filler.unlink()


@pytest.mark.parametrize("work", [an_import, a_detection, a_training])
def test_a_job_outlives_a_full_disk_or_names_it_and_can_be_tried_again(city, work):
    with midway(city, work) as (job, go_on):
        with disk_filled(city.data_dir):
            go_on()
            path = f"/api/jobs/{job['id']}/"
            eventually(lambda: not (now := city.get(path)) or now["finished"], PATIENCE_SECONDS)
        if (ended := city.ended(job))["state"] == "failed":
            assert "disk is full" in ended["error"]
            city.server.call(f"{path}retry/", {})


def test_an_upload_that_meets_a_full_disk_says_so_and_goes_on_afterwards(city):
    content = city.register.read_bytes()
    id = city.server.call("/api/uploads/", {"name": "late.gpkg", "size": len(content)})["id"]
    path = f"/api/uploads/{id}/content/"
    city.server.call(path, content[:1000], "PUT")
    with disk_filled(city.data_dir):
        with pytest.raises(HTTPError) as refused:
            city.server.call(f"{path}?offset=1000", content[1000:], "PUT")
        assert "disk is full" in json.load(refused.value)["detail"]
        assert "FAULT  Disk" in eaves("doctor", data_dir=city.data_dir).stdout
    eventually(lambda: city.get(f"/api/uploads/{id}/"))
    city.server.call(f"{path}?offset=1000", content[1000:], "PUT")
    assert next(city.data_dir.glob("files/uploads/*/late.gpkg")).read_bytes() == content


def test_the_database_comes_back_once_there_is_room_for_it(city):
    with midway(city, an_import), disk_filled(city.data_dir):
        with pytest.raises(psycopg.OperationalError), city.database() as database:  # noqa: PT012
            while True:  # Until the log needs a new file, for want of which PostgreSQL stops.
                database.execute("SELECT pg_logical_emit_message(true, '', repeat('x', 9999999))")
        told = eaves("doctor", data_dir=city.data_dir)
        assert (told.returncode, "Traceback" in told.stderr) == (1, False)


def test_the_workers_leave_no_temporary_files_however_they_end(city):
    def folders():
        environments = (Path(f"/proc/{id}/environ").read_text() for id in clusters())
        lines = (line for each in environments for line in each.split("\0"))
        return {Path(line.removeprefix("TMPDIR=")) for line in lines if line.startswith("TMPDIR=")}

    def clusters():
        return [id for id, line in processes_of(city.data_dir).items() if "jobs.cluster" in line]

    for victim in (the_worker, the_whole_server):
        city.result(city.load(city.register))
        city.settle()
        used = folders()
        assert any(list(folder.glob("pymp-*")) for folder in used)
        victim(city)
        eventually(lambda: not any(folder.exists() for folder in used))  # noqa: B023
