"""Adds pgvector to the database. The first migration of each app that stores vectors calls it."""

from django.apps.registry import Apps
from django.db import DatabaseError
from django.db.backends.base.schema import BaseDatabaseSchemaEditor

from core.errors import EavesError

PGVECTOR_SQL = """
SELECT string_to_array(coalesce(installed_version, default_version), '.')::int[] >= '{0, 8}'
FROM pg_available_extensions WHERE name = 'vector'
"""


def add_pgvector(apps: Apps, editor: BaseDatabaseSchemaEditor) -> None:
    with editor.connection.cursor() as cursor:
        cursor.execute(PGVECTOR_SQL)
        if cursor.fetchone() != (True,):
            raise EavesError(
                "The database lacks pgvector 0.8 or later, which Eaves needs. Have its "
                "administrator install or update the `vector` extension, and start Eaves again."
            )
        try:
            cursor.execute("CREATE EXTENSION IF NOT EXISTS vector")
        except DatabaseError as error:
            raise EavesError(
                "This database user may not add pgvector, which Eaves needs. Have an administrator "
                "run `CREATE EXTENSION vector` in this database, and start Eaves again."
            ) from error
