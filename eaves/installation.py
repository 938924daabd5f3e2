"""Opening an installation: its database, Django, and a schema that is up to date."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import django
from django.core import management
from django.db import DatabaseError, connection, connections
from django.db.migrations.executor import MigrationExecutor

from core.errors import EavesError
from eaves import postgres
from eaves.terminal import say

MIGRATION_LOCK = 0xEA7E5
# Django's commands that must see the schema as it is.
SCHEMA_COMMANDS = {"migrate", "makemigrations", "showmigrations", "sqlmigrate", "dbshell", "check"}


def set_up_django() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "eaves.settings"
    django.setup()


@contextmanager
def opened(*, migrate: bool = True) -> Iterator[None]:
    """Make the database usable for this block: the one at `DATABASE_URL`, or else our own."""
    with nullcontext() if os.environ.get("DATABASE_URL") else postgres.running():
        set_up_django()
        try:
            if migrate:
                _migrate()
            yield
        finally:
            connections.close_all()


def _migrate() -> None:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
            executor = MigrationExecutor(connection)
            if executor.migration_plan(executor.loader.graph.leaf_nodes()):
                say("Preparing the database.")
                management.call_command("migrate", verbosity=0)
            cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])
    except DatabaseError as error:
        cause = str(error).splitlines()[0]
        raise EavesError(
            f"Cannot use the database: {cause}. If DATABASE_URL is set, check that it names a "
            "running PostgreSQL database with PostGIS."
        ) from error


def run_django_command(words: list[str]) -> None:
    set_up_django()
    if words[0] not in {*management.get_commands(), "help"}:
        raise EavesError(f"There is no command {words[0]!r}. `eaves --help` lists them.")
    with opened(migrate=words[0] not in SCHEMA_COMMANDS):
        management.execute_from_command_line(["eaves", *words])
