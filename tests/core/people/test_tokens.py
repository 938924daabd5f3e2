from base64 import b64encode
from importlib import import_module
from io import StringIO

import pytest
from django.core.management import call_command
from django.db import connection
from django.db.migrations.loader import MigrationLoader
from django.test import Client

from core.people.models import Token

pytestmark = pytest.mark.django_db

TILE = "/api/library/tiles/0/0/0.mvt"


def status(authorization, client=None):
    return (client or Client()).get("/api/jobs/", HTTP_AUTHORIZATION=authorization).status_code


def test_a_token_is_shown_once_noted_when_used_and_revoked_alone(api):
    first, second = (api.post("/api/tokens/", {"name": name}).data for name in ("QGIS", "Nightly"))
    assert first["key"] not in str([*Token.objects.values(), api.get("/api/tokens/").data])
    assert status(f"Token {first['key']}") == 200
    used = {token["name"]: bool(token["last_used"]) for token in api.get("/api/tokens/").data}
    assert used == {"QGIS": True, "Nightly": False}

    api.post("/api/tokens/")
    api.delete(f"/api/tokens/{first['id']}/")
    assert [status(f"Token {each['key']}") for each in (first, second)] == [401, 200]


def test_only_an_administrator_sees_the_tokens_of_others(api, admin_user, person, script_of):
    clients = script_of(person("maija", "editor")), script_of(admin_user, read_only=True), api
    owners = [[token["user"] for token in each.get("/api/tokens/").data] for each in clients]
    assert owners == [["maija"], ["admin"], ["admin", "maija"]]
    assert clients[1].get("/api/people/").status_code == 403


def test_desktop_programs_may_send_it_their_way(admin_user, admin_client):
    key = Token.issue(admin_user).key
    basic = "Basic " + b64encode(f"anyone:{key}".encode()).decode()
    assert [status(each) for each in (f"Bearer {key}", basic)] == [200, 200]
    password = "Basic " + b64encode(b"admin:password").decode()
    assert {status(each) for each in (password, "Basic ?", "Token", "Token \0é", "Bearer x")} == {
        401
    }
    # A proxy's own sign-in does not shut out the session.
    assert [status(each, admin_client) for each in (password, "Bearer x")] == [200, 200]


def test_an_address_takes_only_a_read_only_token_and_only_for_tiles(admin_user, client):
    full, reading = (Token.issue(admin_user, read_only=each).key for each in (False, True))
    assert client.get(TILE, {"token": reading}).status_code == 200
    assert client.get(TILE, {"token": full}).status_code == 401
    assert client.get("/api/jobs/", {"token": reading}).status_code == 401


def test_the_command_makes_and_resets_tokens(admin_user):
    def make(*options):
        call_command("drf_create_token", "admin", *options, stdout=(said := StringIO()))
        return f"Token {said.getvalue().split()[2]}"

    first, second, named = make(), make(), make("--name=QGIS", "--read-only")
    assert [status(each) for each in (first, second)] == [200, 200]
    assert [status(each) for each in (make("-r"), first, named)] == [200, 401, 200]
    assert Token.objects.get(name="QGIS").read_only


@pytest.mark.django_db(transaction=True)
def test_an_upgrade_keeps_rights_and_tokens(person):
    maija, key = person("maija"), "9944b09199c62bcf9418ad846dd0e4bbdfc6ee4b"
    roles = import_module("core.migrations.0005_roles").Migration("0005_roles", "core")
    tokens = import_module("core.people.migrations.0002_hash_tokens")
    before = MigrationLoader(None).project_state(roles.dependencies)
    with connection.schema_editor() as schema:
        schema.execute("ALTER TABLE core_user DROP is_editor")
        schema.execute(
            "CREATE TABLE authtoken_token AS SELECT %s::text key, %s user_id, now() created",
            [key, maija.pk],
        )
        roles.apply(before, schema)
        schema.execute(tokens.MOVE)

    maija.refresh_from_db()
    assert (maija.role, status(f"Token {key}")) == ("editor", 200)
    assert "authtoken_token" not in connection.introspection.table_names()
