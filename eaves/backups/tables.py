"""The database's rows, in the text format of COPY, which every version of PostgreSQL reads."""

import shutil
from io import BufferedWriter
from typing import LiteralString
from zipfile import ZipFile

from django.db import connection
from psycopg import sql

from eaves import schema
from eaves.backups.files import PIECE_BYTES
from eaves.backups.manifest import Manifest, Table, member_of

# Signed with one installation's key, or spent within seconds. Waiting jobs are offered anew.
FLEETING = ("django_session", "django_q_", "channels_postgres_")

COLUMNS_SQL = """
SELECT attname, format_type(atttypid, atttypmod) FROM pg_attribute
WHERE attrelid = quote_ident(%s)::regclass AND attnum > 0 AND NOT attisdropped AND attgenerated = ''
ORDER BY attnum
"""
SEQUENCE_SQL = "pg_get_serial_sequence(quote_ident(%s), 'id')"


def save(archive: ZipFile) -> dict[str, Table]:
    """Call it in a transaction that sees one moment."""
    return {name: _save(archive, name) for name in schema.tables() if not name.startswith(FLEETING)}


def _save(archive: ZipFile, name: str) -> Table:
    with connection.cursor() as cursor:
        cursor.execute(COLUMNS_SQL, [name])
        table = Table(columns=dict(cursor.fetchall()), last_id=None)
        if "id" in table["columns"]:
            cursor.execute(f"SELECT pg_sequence_last_value({SEQUENCE_SQL})", [name])
            (table["last_id"],) = cursor.fetchone()
        member = archive.open(member_of(name), "w", force_zip64=True)
        with (
            BufferedWriter(member, PIECE_BYTES) as stream,
            connection.wrap_database_errors,
            cursor.copy(_copy(name, table, "TO STDOUT")) as rows,
        ):
            stream.writelines(rows)
    return table


def restore(archive: ZipFile, manifest: Manifest) -> None:
    """Give the database the backup's schema and rows, in place of its own, in a transaction."""
    if schema.applied() != manifest.applied:
        _each_table("DROP TABLE {} CASCADE")
        schema.build(manifest.applied)
    _each_table("TRUNCATE {} CASCADE")
    with connection.cursor() as cursor:
        cursor.execute("SET CONSTRAINTS ALL DEFERRED")
        for name, table in manifest.tables.items():
            quoted = connection.ops.quote_name(name)
            if name in schema.FORMER_APPS.values():
                columns = ", ".join(f'"{each}" {kind}' for each, kind in table["columns"].items())
                cursor.execute(f"CREATE TABLE IF NOT EXISTS {quoted} ({columns})")
            with (
                archive.open(member_of(name)) as stream,
                connection.wrap_database_errors,
                cursor.copy(_copy(name, table, "FROM STDIN")) as rows,
            ):
                shutil.copyfileobj(stream, rows, PIECE_BYTES)
            if table["last_id"]:
                cursor.execute(f"SELECT setval({SEQUENCE_SQL}, %s)", [name, table["last_id"]])
            cursor.execute(f"ANALYZE {quoted}")
        cursor.execute("SET CONSTRAINTS ALL IMMEDIATE")


def _each_table(statement: str) -> None:
    if names := schema.tables():
        with connection.cursor() as cursor:
            cursor.execute(statement.format(", ".join(map(connection.ops.quote_name, names))))


def _copy(name: str, table: Table, direction: LiteralString) -> sql.Composed:
    columns = sql.SQL(", ").join(map(sql.Identifier, table["columns"]))
    return sql.SQL("COPY {} ({}) {}").format(sql.Identifier(name), columns, sql.SQL(direction))
