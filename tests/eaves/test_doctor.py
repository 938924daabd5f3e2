"""`doctor`, on the tests' own installation with one thing or another broken."""

import re
import shutil
import socket
from argparse import Namespace
from contextlib import suppress
from types import SimpleNamespace

import psycopg
import pytest
from django.core.files.base import ContentFile
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder

from core.errors import EavesError
from core.jobs import queue
from core.models import Upload
from eaves import membership, processes
from eaves.checkup import database, machine
from eaves.commands import doctor
from imagery.models import Collection
from tests.blank import blank
from tests.core.tasks import work
from tests.installed import eaves, serving

pytestmark = pytest.mark.django_db(transaction=True)


def findings(printed):
    lines = re.findall(r"^(\w+) +(.{17})(.*(?:\n .*)*)", printed, re.MULTILINE)
    return {subject.strip(): f"{verdict} {found}" for verdict, subject, found in lines}


@pytest.fixture
def checkup(capsys):
    def checkup(public_url=""):
        with suppress(EavesError):
            doctor.run(Namespace(public_url=public_url))
        return findings(capsys.readouterr().out)

    return checkup


def test_a_sound_installation_has_no_fault(checkup):
    found = checkup()
    assert not [line for line in found.values() if line.startswith("FAULT")]
    assert found["Stored files"] == "ok all there"
    assert found["Workers"].startswith("note No worker serves the cpu or the gpu queue")


def test_every_fault_is_named_in_one_go(checkup, monkeypatch, tmp_path):
    upload = Upload.objects.create(name="a", size=1, file=ContentFile(b"x", "register.gpkg"))
    upload.file.storage.delete(upload.file.name)
    job = queue.start(work, "Work", None)
    Collection.objects.create(name="Flight", folder=str(tmp_path), job=job)
    monkeypatch.setattr(machine, "ASSETS", tmp_path)
    monkeypatch.setattr(machine, "find_spec", lambda name: name != "ifcopenshell")
    monkeypatch.setattr(shutil, "disk_usage", lambda _: SimpleNamespace(free=1e6))
    monkeypatch.setitem(database.OLDEST_EXTENSIONS, "vector", (99, 0))
    found = checkup("eaves.example.org/map")
    for subject, pattern in {
        "Disk": "FAULT Only 0.0 GB",
        "Front end": "FAULT .*app.js is missing",
        "Extras": "note Reading IFC files needs ifcopenshell",
        "Extensions": "FAULT The server lacks vector 99.0",
        "Stored files": "FAULT .*register.gpkg.* from a backup",
        "Server folders": "FAULT .*'Flight' in .* Mount",
        "Workers": "FAULT .*jobs are waiting",
        "Public URL": "FAULT .*must look like",
    }.items():
        assert re.match(pattern, found[subject]), found


def test_a_database_of_a_newer_release_is_a_fault(checkup):
    recorder = MigrationRecorder(connection)
    recorder.record_applied("core", "9999_future")
    try:
        assert checkup()["Migrations"].startswith("FAULT A newer Eaves")
    finally:
        recorder.record_unapplied("core", "9999_future")


def test_a_public_url_that_leads_nowhere_is_a_fault_once_eaves_runs(checkup):
    membership.lead()
    place = {key: connection.get_connection_params()[key] for key in ("host", "user", "dbname")}
    name = processes.APPLICATION + processes.WEB_SERVER
    with psycopg.connect(application_name=name, **place), socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        found = checkup(f"http://127.0.0.1:{unheard.getsockname()[1]}")
    assert "does not reach Eaves" in found["Public URL"]
    assert found["Machines"].startswith("ok")


def test_it_works_with_no_folder_and_makes_no_installation(tmp_path):
    (tmp_path / "file").touch()
    broken = eaves("doctor", data_dir=tmp_path / "file" / "data")
    assert (broken.returncode, "is a file" in findings(broken.stdout)["Data folder"]) == (1, True)
    assert "none yet" in findings(eaves("doctor", data_dir=tmp_path / "new").stdout)["Installation"]
    assert not (tmp_path / "new").exists()


@pytest.mark.slow
def test_it_explains_settings_and_databases_that_stop_everything_else(tmp_path):
    def told(subject, data_dir=tmp_path, **variables):
        answer = eaves("doctor", data_dir=data_dir, **variables)
        assert (answer.returncode, "Traceback" in answer.stderr) == (1, False)
        assert "hush" not in answer.stdout
        return findings(answer.stdout)[subject]

    assert "looks like postgresql://" in told("Settings", DATABASE_URL="eaves:hush@db")
    nowhere = f"postgis://eaves:hush@/eaves?host={tmp_path}"
    assert "that PostgreSQL runs there" in told("Database", DATABASE_URL=nowhere)
    (blank(tmp_path / "damaged") / "postgres/cluster/global/pg_control").write_bytes(bytes(8192))
    assert "restore a backup" in told("Database", tmp_path / "damaged")


@pytest.mark.slow
def test_a_running_installation_is_found_sound(tmp_path):
    with serving(blank(tmp_path)) as server:
        answer = eaves("doctor", "--public-url", server.url, data_dir=tmp_path)
    found = findings(answer.stdout)
    assert (answer.returncode, found["Workers"][:13]) == (0, "ok cpu worker"), found
    assert "answers" in found["Public URL"]
