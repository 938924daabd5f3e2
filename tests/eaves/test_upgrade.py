"""What an earlier release stored must open in this one."""

import json

import pytest
from django.core.management import call_command
from django.db import connection
from django_q.models import OrmQ

from buildings.models import Layer
from buildings.tasks import start_classification
from imagery import detecting
from tests import town
from tests.buildings.conftest import download, finish, load, upload  # noqa: F401

FIRST_RELEASE = {"retrieval": "zero", "imagery": "zero", "buildings": "0001", "core": "0001"}


def rows_by_table():
    found = {}
    with connection.cursor() as cursor:
        for table in connection.introspection.table_names():
            if table.startswith(("core_", "buildings_")):
                cursor.execute(f"SELECT to_jsonb(t)::text FROM {table} AS t ORDER BY id")
                found[table] = [json.loads(text) for (text,) in cursor.fetchall()]
    return found


@pytest.mark.django_db(transaction=True)
def test_a_database_of_the_first_release_migrates_whole(api, load, download, tmp_path):  # noqa: F811
    layer = load(town.write_register(tmp_path / "register.gpkg"), columns=town.MEANINGS)
    exported = town.read(download(layer))[0]
    waiting = start_classification(Layer.objects.get(), None)
    try:
        for app, migration in FIRST_RELEASE.items():
            call_command("migrate", app, migration, verbosity=0)
        before = rows_by_table()
    finally:
        call_command("migrate", verbosity=0)
        detecting._survey_at_hand.cache_clear()  # The new tables count their ids from 1 again.

    after = rows_by_table()
    assert not OrmQ.objects.exists()
    assert "detection_confidence" not in before["buildings_building"][0]
    for table, rows in before.items():
        assert all(old.items() <= new.items() for old, new in zip(rows, after[table], strict=True))
    found = api.get(layer).data
    assert (found["file"], found["detection"]) == ("register.gpkg", None)
    assert api.get(f"{layer}summary/", {"min_confidence": 0.9}).data["total"] == 5
    assert town.read(download(layer))[0] == exported
    assert api.get(f"/api/jobs/{waiting.pk}/").data["state"] == "succeeded"
