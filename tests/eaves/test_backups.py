"""A backup of the tests' own installation, restored into it once it has been emptied."""

import json
import os
import shutil
from concurrent.futures import ThreadPoolExecutor
from zipfile import ZipFile

import pytest
from django.contrib.auth.models import Group
from django.core.files.base import ContentFile
from django.core.files.storage import default_storage
from django.core.management import call_command
from django.db import connection, connections
from rest_framework.test import APIClient

from buildings.models import Building, Layer
from core import stored_files
from core.errors import EavesError
from core.models import Job, Upload, User
from eaves import installation, membership, postgres, schema
from eaves.backups import files, manifest, saving, tables
from eaves.backups.restoring import restore
from eaves.backups.saving import save
from eaves.paths import DATA_DIR
from imagery import mosaics
from imagery.models import Collection
from tests import town
from tests.blank import blank
from tests.buildings.conftest import finish, load, upload  # noqa: F401
from tests.imagery import blocks
from tests.imagery.conftest import bright, collect, orthophoto  # noqa: F401
from tests.installed import eaves, eventually, serving

pytestmark = pytest.mark.django_db(transaction=True)


def rows():
    found = {}
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            if not table.startswith((*tables.FLEETING, "spatial_ref_sys")):
                cursor.execute(f"SELECT t::text FROM {table} t ORDER BY 1")
                found[table] = cursor.fetchall()
    return found


def stored(data_dir=DATA_DIR):
    paths = (path for place in ("files", "models") for path in (data_dir / place).rglob("*"))
    originals = (path for path in paths if path.is_file() and path.parent.name != "sheets")
    return {path.relative_to(data_dir): path.read_bytes() for path in originals}


def empty():
    call_command("flush", interactive=False, verbosity=0, reset_sequences=False)
    for folder in (*DATA_DIR.glob("files/*"), *DATA_DIR.glob("models/*")):
        shutil.rmtree(folder)


def add_upload(name="notes.txt"):
    return Upload.objects.create(name=name, size=1, received=1, file=ContentFile(b"x", name))


@pytest.fixture
def backup(tmp_path):
    return tmp_path / "eaves.zip"


@pytest.fixture
def city(api, load, collect, finish, orthophoto, bright, tmp_path):  # noqa: F811
    """A corrected register, imagery of both kinds, detections and a detector. Gives a token."""
    awkward = "A tab\t, a \\N and Töölö\non two lines"
    load(town.write_register(tmp_path / "a.gpkg"), columns=town.MEANINGS, attribution=awkward)
    correction = {"field": "shape", "value": "Z"}
    made = api.post(f"/api/buildings/{Building.objects.first().pk}/correct/", correction)
    assert made.status_code < 300, made.data
    finish(api.post(f"{collect(orthophoto)}detect/", {"detector": bright}))
    (tmp_path / "flight").mkdir()
    blocks.write_sheet(tmp_path / "flight" / "sheet.tif")
    finish(api.post("/api/collections/", {"folder": str(tmp_path / "flight")}))
    return api.post("/api/tokens/", {}).data["key"]


def test_everything_comes_back(api, city, backup, finish, tmp_path):  # noqa: F811
    deleted = Group.objects.create(name="gone").pk
    Group.objects.all().delete()
    before = rows(), stored()
    assert save(backup).server_folders == [("flight", str(tmp_path / "flight"))]
    assert backup.stat().st_mode & 0o077 == 0

    empty()
    User.objects.create(username="made by a first start")
    with connection.cursor() as cursor:
        cursor.execute("ALTER TABLE auth_group ALTER id RESTART")
    restore(backup)
    assert (rows(), stored()) == before
    assert Group.objects.create(name="new").pk > deleted
    script = APIClient(headers={"Authorization": f"Token {city}"})
    assert script.get("/api/layers/").data["count"] == 2
    mosaics._load.cache_clear()
    uploaded = f"/api/collections/{Collection.objects.get(folder='').pk}/"
    again = finish(api.post(f"{uploaded}detect/", {"detector": "models/bright"}))
    assert again["result"]["buildings"] == blocks.SURE


def test_a_backup_is_one_moment_of_a_running_installation(backup, monkeypatch):
    early, copy_all = add_upload("early"), files.Copier.copy_all

    def elsewhere(action):
        with ThreadPoolExecutor(1) as user:
            user.submit(action).result()
            user.submit(connections.close_all)

    def upload_meanwhile(copier, under=""):
        if under:  # The moment has passed.
            elsewhere(lambda: (early.file.delete(save=False), early.delete()))
        copy_all(copier, under)
        elsewhere(lambda: add_upload("too late" if under else "in time"))

    monkeypatch.setattr(files.Copier, "copy_all", upload_meanwhile)
    save(backup)
    empty()
    restore(backup)
    assert sorted(Upload.objects.values_list("name", flat=True)) == ["early", "in time"]
    assert not stored_files.complaint()


def test_files_move_to_another_kind_of_storage_and_back(backup, settings):
    empty()
    name = add_upload().file.name
    in_memory = {"default": {"BACKEND": "django.core.files.storage.InMemoryStorage"}}
    for storages in (settings.STORAGES | in_memory, settings.STORAGES):
        save(backup)
        empty()
        settings.STORAGES = storages
        assert not default_storage.exists(name)
        restore(backup)
        assert default_storage.open(name).read() == b"x"


def rewritten(backup, without="", **changes):
    with ZipFile(backup) as old, ZipFile(backup.with_name("other.zip"), "w") as new:
        for name in {*old.namelist()} - {manifest.NAME, without}:
            new.writestr(name, old.read(name))
        new.writestr(manifest.NAME, json.dumps(json.loads(old.read(manifest.NAME)) | changes))
    return backup.with_name("other.zip").read_bytes()


def test_what_cannot_be_restored_whole_is_refused_before_anything_changes(backup):
    empty()
    default_storage.save("uploads/a/b", ContentFile(b"a sheet's pixels"))
    add_upload()
    save(backup)
    with pytest.raises(EavesError, match="already holds data"):
        restore(backup)

    empty()
    whole, before = backup.read_bytes(), (rows(), stored())
    for content, message in [
        (b"", "cut short"),
        (whole[:-100], "cut short"),
        (whole.replace(b"sheet's", b"sheep's"), "damaged"),
        (rewritten(backup, without="files/uploads/a/b"), "damaged"),
        (rewritten(backup, format=manifest.FORMAT + 1, novelty=1), "newer Eaves"),
        (rewritten(backup, migrations=[["core", "9999_future"]]), "newer Eaves"),
    ]:
        backup.write_bytes(content)
        with pytest.raises(EavesError, match=message):
            restore(backup)
    with pytest.raises(EavesError, match="No such file"):
        restore(backup.with_name("absent.zip"))
    assert (rows(), stored()) == before


def test_a_backup_that_fails_leaves_the_last_one(backup, monkeypatch):
    backup.write_bytes(b"last night's")
    monkeypatch.setattr(os, "fsync", lambda _: open("/dev/full", "wb", 0).write(b"x"))  # noqa: PTH123, SIM115
    with pytest.raises(EavesError, match="No space left"):
        save(backup)
    assert [path.read_bytes() for path in backup.parent.iterdir()] == [b"last night's"]
    with pytest.raises(EavesError, match="cannot lie in"):
        save(DATA_DIR / "files" / "eaves.zip")


def test_an_upgrade_is_backed_up_first_and_that_older_backup_is_migrated():
    """As in the last release, the token lies in a table that Eaves no longer has."""
    user, folder = User.objects.create(username="ada"), DATA_DIR / "backups"
    folder.mkdir(exist_ok=True)
    for number in range(saving.KEPT_BEFORE_UPGRADES):
        (folder / f"before-upgrade-{number}.zip").touch()
        os.utime(folder / f"before-upgrade-{number}.zip", (number, number))
    call_command("migrate", "people", "0001", verbosity=0)
    with connection.cursor() as cursor:
        cursor.execute(
            "CREATE TABLE authtoken_token AS SELECT 'old'::varchar(40) AS key, %s AS user_id, "
            "now() AS created; CREATE TABLE buildings_of_someone_else AS SELECT 1",
            [user.pk],
        )
    installation.upgrade()
    *older, backup = sorted(folder.iterdir(), key=lambda path: path.stat().st_mtime)
    assert [path.name for path in older] == ["before-upgrade-1.zip", "before-upgrade-2.zip"]

    empty()
    assert not restore(backup).files
    assert ("people", "0002_hash_tokens") in schema.pending()
    installation.upgrade(back_up=False)
    assert APIClient(headers={"Authorization": "Token old"}).get("/api/layers/").status_code == 200
    with connection.cursor() as cursor:
        cursor.execute("DELETE FROM buildings_of_someone_else")
        assert cursor.rowcount == 1
        cursor.execute("DROP TABLE buildings_of_someone_else")


@pytest.mark.slow
def test_the_commands_carry_an_installation_at_database_url_to_a_fresh_one(
    api, city, backup, tmp_path
):
    waiting = api.post(f"/api/layers/{Layer.objects.last().pk}/export/", {}).data["id"]
    Job.objects.filter(pk=waiting).update(state="running", heartbeat="2000-01-01T00:00Z")
    membership.lead()  # As `up` has, wherever there is something to back up.
    made = eaves("backup", backup, DATABASE_URL=postgres.url())
    assert "'flight' lies in" in made.stderr
    shutil.rmtree(tmp_path / "flight")

    with serving(busy := blank(tmp_path / "busy")):
        assert "Stop it" in eaves("restore", backup, data_dir=busy).stderr
    restored = eaves("restore", backup, data_dir=(fresh := tmp_path / "fresh"))
    assert (restored.returncode, "'flight' needs its sheets" in restored.stderr) == (0, True)
    assert stored(fresh) == stored()
    with serving(fresh) as server:

        def get(path):
            with server.open(path, Authorization=f"Token {city}") as response:
                return json.load(response)

        assert get("/api/layers/") == api.get("/api/layers/").json()
        assert eventually(lambda: get(f"/api/jobs/{waiting}/")["download"])
        assert eaves("backup", backup, data_dir=fresh).returncode == 0
    assert "no installation" in eaves("backup", backup, data_dir=tmp_path / "typo").stderr
