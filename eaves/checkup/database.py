"""The checks of the settings and of the database."""

import os
from contextlib import ExitStack

from django.db import OperationalError, connection

from core.errors import EavesError
from eaves import installation, postgres, schema
from eaves.checkup import CautionError

CONNECT_SECONDS = 10
OLDEST_EXTENSIONS = {"postgis": (3, 1), "vector": (0, 8)}
# By the words in the server's or the client's refusal.
REMEDIES = {
    "password": "Check the user and the password in DATABASE_URL. Write @ as %40, and / as %2F.",
    "pg_hba.conf": "Have its administrator admit this machine and user in pg_hba.conf.",
    "does not exist": "Create it, or correct its name in DATABASE_URL.",
    "too many": "Have its administrator raise max_connections.",
    "database system is": "Wait a minute, and try again.",
}
UNREACHABLE = "Check the host and the port in DATABASE_URL, and that PostgreSQL runs there."


def settings() -> str:
    try:
        installation.set_up_django()
    except EavesError:
        raise
    except Exception as error:
        raise EavesError(
            f"Eaves cannot start: {error}\nCheck DATABASE_URL, which looks like "
            "postgresql://eaves:PASSWORD@host/eaves, and the variables that begin with EAVES_."
        ) from error
    return "loaded"


def server(stack: ExitStack) -> str:
    """An embedded server is started if need be, until the stack closes."""
    os.environ.setdefault("PGCONNECT_TIMEOUT", str(CONNECT_SECONDS))
    if installation.is_embedded():
        try:
            stack.enter_context(postgres.running())
        except EavesError as error:
            raise EavesError(
                f"{error} If its files are damaged, restore a backup into a new EAVES_DATA_DIR."
            ) from error
    stack.callback(connection.close)
    try:
        with connection.cursor() as cursor:
            cursor.execute(
                "SELECT current_setting('server_version'), current_setting('transaction_read_only')"
            )
            version, is_read_only = cursor.fetchone()
    except OperationalError as error:
        cause = str(error).partition("\n")[0]
        remedy = next((remedy for words, remedy in REMEDIES.items() if words in cause), UNREACHABLE)
        raise EavesError(f"{cause}\n{remedy}") from error
    if is_read_only == "on":
        raise EavesError("It is read-only. Point DATABASE_URL to the primary server.")
    return (
        f"PostgreSQL {version}, {'embedded' if installation.is_embedded() else 'at DATABASE_URL'}"
    )


def extensions() -> str:
    return ", ".join(_extension(name, oldest) for name, oldest in OLDEST_EXTENSIONS.items())


def _extension(name: str, oldest: tuple[int, ...]) -> str:
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT coalesce(installed_version, default_version), "
            "installed_version IS NOT NULL OR current_setting('is_superuser')::bool "
            "FROM pg_available_extensions WHERE name = %s",
            [name],
        )
        version, is_usable = cursor.fetchone() or ("0.0", False)
    if tuple(map(int, version.split(".")[:2])) < oldest:
        raise EavesError(
            f"The server lacks {name} {oldest[0]}.{oldest[1]} or later. Have its administrator "
            "install or update that extension."
        )
    if not is_usable:
        raise EavesError(
            f"{name} is not enabled. Have an administrator run `CREATE EXTENSION {name}` in this "
            "database."
        )
    return f"{name} {version}"


def migrations() -> str:
    with connection.cursor() as cursor:
        cursor.execute("SELECT has_schema_privilege(current_schema(), 'CREATE')")
        (may_create,) = cursor.fetchone()
    if not may_create:
        raise EavesError("This user may not create tables. Make it the owner of the database.")
    if schema.is_newer(applied := schema.applied()):
        raise EavesError(
            "A newer Eaves has upgraded this database. Install that release again, or restore the "
            "backup that it made first."
        )
    if pending := schema.pending():
        first = ", after a backup" if applied else ""
        raise CautionError(f"{len(pending)} are due. The next start applies them{first}.")
    return "up to date"
