"""Moving a city's worth of rows in and out of PostgreSQL, a column at a time and without models."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from django.db import connection
from django.db.models import Model, QuerySet
from numpy.typing import NDArray
from psycopg import sql

BATCH_ROWS = 20_000

type Columns = dict[str, Iterable[Any]]


def insert(model: type[Model], **columns: Iterable[Any]) -> None:
    """Add rows. The first column to end, ends them, so `itertools.repeat` gives a constant."""
    _copy(sql.Identifier(model._meta.db_table), columns)


def update(model: type[Model], **columns: Iterable[Any]) -> None:
    """Set columns of the rows that the column `id` names. Call it in a transaction."""
    with updating(model, columns):
        pass


@contextmanager
def updating(model: type[Model], columns: Columns) -> Iterator[None]:
    """`update` on leaving the block, in which the table `changes` has the values to come."""
    table, changes = sql.Identifier(model._meta.db_table), sql.Identifier("changes")
    assignments = sql.SQL(", ").join(
        sql.SQL("{0} = changes.{0}").format(sql.Identifier(name))
        for name in columns
        if name != "id"
    )
    _execute("CREATE TEMPORARY TABLE changes AS SELECT {} FROM {} LIMIT 0", _names(columns), table)
    _copy(changes, columns)
    # Or the planner takes one row for a thousand, and may read the whole table to join them.
    _execute("ANALYZE changes (id)")
    yield
    _execute("UPDATE {0} SET {1} FROM changes WHERE {0}.id = changes.id", table, assignments)
    _execute("DROP TABLE changes")


def reserve_ids(model: type[Model], count: int) -> list[int]:
    """Rising ids for rows that are yet to be inserted."""
    query = "SELECT nextval(pg_get_serial_sequence(%s, 'id')) FROM generate_series(1, %s)"
    with connection.cursor() as cursor:
        cursor.execute(query, [model._meta.db_table, count])
        return [id for (id,) in cursor.fetchall()]


def analyse(model: type[Model], *columns: str) -> None:
    """Tell the query planner how rows that were just loaded spread over columns' values."""
    table = sql.Identifier(model._meta.db_table)
    _execute("ANALYZE (SKIP_LOCKED) {} ({})", table, _names(columns))


def read(rows: QuerySet, *names: str) -> dict[str, NDArray[np.object_]]:
    """Each of these fields or annotations, as an array of what the driver gives for it."""
    compiler = rows.values_list(*names).query.get_compiler(connection=connection, elide_empty=False)
    query, parameters = compiler.as_sql()
    batches = [np.empty((0, len(names)), dtype=object)]
    with connection.chunked_cursor() as cursor:
        cursor.execute(query, parameters)
        while batch := cursor.fetchmany(BATCH_ROWS):
            batches.append(np.array(batch, dtype=object))
    return dict(zip(names, np.concatenate(batches).T, strict=True))


def _names(columns: Iterable[str]) -> sql.Composed:
    return sql.SQL(", ").join(map(sql.Identifier, columns))


def _execute(statement: str, *parts: sql.Composable) -> None:
    with connection.cursor() as cursor:
        cursor.execute(sql.SQL(statement).format(*parts).as_string())


def _copy(table: sql.Identifier, columns: Columns) -> None:
    statement = sql.SQL("COPY {} ({}) FROM STDIN").format(table, _names(columns))
    values = (each.tolist() if isinstance(each, np.ndarray) else each for each in columns.values())
    with connection.cursor() as cursor, cursor.copy(statement) as copy:
        for row in zip(*values, strict=False):
            copy.write_row(row)
