import pytest
from django.db import connection

from core import extensions
from core.errors import EavesError


def test_a_database_without_pgvector_is_explained(db, monkeypatch):
    with connection.cursor() as cursor:
        cursor.execute("DROP EXTENSION vector CASCADE; CREATE ROLE clerk; SET LOCAL ROLE clerk")
    remedy = "administrator run `CREATE EXTENSION vector`"
    with pytest.raises(EavesError, match=remedy), connection.schema_editor() as editor:
        extensions.add_pgvector(None, editor)
    monkeypatch.setattr(
        extensions, "PGVECTOR_SQL", extensions.PGVECTOR_SQL.replace("'vector'", "''")
    )
    with pytest.raises(EavesError, match=r"lacks pgvector 0\.8"):
        extensions.add_pgvector(None, connection.schema_editor())
