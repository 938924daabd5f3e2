"""Opening an installation: its database, Django, and a schema that is up to date."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

import django
from django.core import management
from django.db import DatabaseError, InterfaceError, connection, connections

from core.errors import EavesError
from core.outages import DISK_FULL, is_database_gone, is_disk_full
from eaves import postgres, schema
from eaves.backups.saving import save_before_upgrade
from eaves.terminal import say

MIGRATION_LOCK = 0xEA7E5
# Django's commands that must see the schema as it is.
SCHEMA_COMMANDS = {"migrate", "makemigrations", "showmigrations", "sqlmigrate", "dbshell", "check"}


def set_up_django() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "eaves.settings"
    django.setup()


def is_embedded() -> bool:
    return not os.environ.get("DATABASE_URL")


def exists() -> bool:
    return not is_embedded() or postgres.CLUSTER.exists()


@contextmanager
def opened(*, migrate: bool = True, leads: bool = False) -> Iterator[None]:
    """Make the database usable for this block: the one at `DATABASE_URL`, or else our own.

    While Eaves runs on it, only a command that `leads` may upgrade it or change what it shares.
    """
    with postgres.running() if is_embedded() else nullcontext():
        set_up_django()
        try:
            if migrate:
                _enter(leads)
            yield
        except (DatabaseError, InterfaceError) as error:
            if is_disk_full(error):
                raise EavesError(DISK_FULL) from error
            if is_database_gone(error):
                raise _unusable(error) from error
            raise
        finally:
            connections.close_all()


def _enter(leads: bool) -> None:
    from eaves import membership, processes

    if leads or not processes.connected():
        membership.dismiss_other_releases()
        upgrade()
        membership.lead()
    else:
        membership.require()


def upgrade(*, back_up: bool = True) -> None:
    """Apply the migrations that are due."""
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
            if schema.pending():
                if back_up:
                    _back_up()
                say("Preparing the database.")
                management.call_command("migrate", verbosity=0)
            cursor.execute("SELECT pg_advisory_unlock(%s)", [MIGRATION_LOCK])
    except DatabaseError as error:
        raise _unusable(error) from error


def _back_up() -> None:
    if schema.applied() and schema.pending():
        say("Backing up the database before it is upgraded.")
        try:
            say(f"The backup is {save_before_upgrade()}.")
        except EavesError as error:
            raise EavesError(f"The upgrade did not begin, for want of a backup. {error}") from error


def _unusable(error: Exception) -> EavesError:
    cause = str(error).partition("\n")[0]
    return EavesError(f"Cannot use the database: {cause}. `eaves doctor` says what to do.")


def run_django_command(words: list[str]) -> None:
    set_up_django()
    if words[0] not in {*management.get_commands(), "help"}:
        raise EavesError(f"There is no command {words[0]!r}. `eaves --help` lists them.")
    with opened(migrate=words[0] not in SCHEMA_COMMANDS):
        if words[0] == "migrate":
            _back_up()
        management.execute_from_command_line(["eaves", *words])
