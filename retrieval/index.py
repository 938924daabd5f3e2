"""Nearest vectors, by pgvector.

One HNSW graph of everything would lose results in two ways: a filter throws away most of what the
graph finds, and equal vectors, as in a city of boxes, link only to each other. So each pair of
classes has a shelf of its own in each space, and a vector is stored once. A small shelf is read
whole, which is exact, and a job gives it a graph once it is crowded.
"""

from collections.abc import Mapping, Sequence
from itertools import product
from typing import NamedTuple
from uuid import UUID

import numpy as np
from django.db import connection, transaction
from django.db.models import Count
from pgvector import Vector
from psycopg import sql

from core import bulk
from core.arrays import Floats
from core.jobs import queue
from core.jobs.queue import Result, Split
from core.locks import take_turn
from core.models import Job
from core.progress import Progress
from retrieval.descriptors.description import CLASSES
from retrieval.digests import digest
from retrieval.models import Bearer, Entry, Signature
from retrieval.vectors import Vectors

CROWDED_FROM_VECTORS = 1000
SEARCH_BREADTH = 100  # HNSW's ef_search.
# HNSW's ef_construction. At its default of 64, streets of nearly equal houses become islands.
BUILD_BREADTH = 200

SHELF_SQL = """(
    SELECT id, {vector} <-> (SELECT vector FROM query) AS distance
    FROM retrieval_signature WHERE shelf = {shelf} ORDER BY distance LIMIT {signatures}
)"""
NEAREST_SQL = """
WITH query AS (SELECT {query}::vector AS vector), near AS (
    SELECT * FROM ({shelves}) AS found ORDER BY distance LIMIT {signatures}
), best AS (
    SELECT DISTINCT ON (entry_id) entry_id, distance, row FROM near, LATERAL (
        SELECT * FROM retrieval_bearer WHERE signature_id = near.id ORDER BY entry_id LIMIT {count}
    ) AS bearers
    ORDER BY entry_id, distance
)
SELECT * FROM best ORDER BY distance, entry_id LIMIT {count}
"""
GRAPH_SQL = """
SET LOCAL maintenance_work_mem = '512MB';
SET LOCAL max_parallel_maintenance_workers = 0;  -- They need more shared memory than Docker gives.
CREATE INDEX IF NOT EXISTS {name} ON retrieval_signature
    USING hnsw ((vector::vector({size})) vector_l2_ops) WITH (ef_construction = {breadth})
    WHERE shelf = {shelf}
"""


class Neighbour(NamedTuple):
    entry: int
    distance: float
    row: int
    """Which of the entry's vectors is the nearest."""


def lock() -> None:
    """Let only this transaction change what the library holds, until it ends."""
    take_turn("library")


def shelve(entries: Mapping[Entry, Vectors]) -> None:
    lock()
    signatures, bearers = {}, []
    for entry, spaces in entries.items():
        for space, vectors in spaces.items():
            shelf = shelf_of(space, entry.top, entry.side)
            for row, vector in enumerate(vectors):
                id = signature_id(shelf, vector)
                signatures[id] = Signature(id, shelf, vector)
                bearers.append(Bearer(signature_id=id, entry=entry, row=row))
    Signature.objects.bulk_create(signatures.values(), ignore_conflicts=True)
    Bearer.objects.bulk_create(bearers, ignore_conflicts=True)


def unshelve(entry: Entry) -> None:
    lock()
    signatures = list(entry.bearer_set.values_list("signature", flat=True))
    entry.bearer_set.all().delete()
    Signature.objects.filter(pk__in=signatures, bearer=None).delete()


def shelf_of(space: str, top: str, side: str) -> str:
    return f"{space}_{top}_{side}"


def signature_id(shelf: str, vector: Floats) -> UUID:
    return digest(shelf.encode(), vector.astype(np.float32).tobytes())


@transaction.atomic
def nearest(
    space: str,
    vector: Floats,
    count: int,
    top: Sequence[str] = (),
    side: Sequence[str] = (),
    rows: int = 1,
) -> list[Neighbour]:
    """The nearest entries of these classes, or of any. Each has `rows` vectors in the space."""
    shelves = {shelf_of(space, *pair) for pair in product(top or CLASSES, side or CLASSES)}

    def search(column: str) -> list[Neighbour]:
        signatures = count * rows
        parts = (
            sql.SQL(SHELF_SQL).format(vector=sql.SQL(column), shelf=shelf, signatures=signatures)
            for shelf in sorted(shelves)
        )
        statement = sql.SQL(NEAREST_SQL).format(
            query=Vector(vector).to_text(),
            shelves=sql.SQL(" UNION ALL ").join(parts),
            signatures=signatures,
            count=count,
        )
        with connection.cursor() as cursor:
            cursor.execute(
                "SET LOCAL hnsw.ef_search = %s; SET LOCAL hnsw.iterative_scan = relaxed_order",
                [SEARCH_BREADTH],
            )
            cursor.execute(statement.as_string())
            return list(map(Neighbour._make, cursor.fetchall()))

    found = search(f"vector::vector({len(vector)})")
    # Without that cast no graph is used, so a vector that its graph cannot reach is found too.
    return found if len(found) == count else search("vector")


def start_graphs(parent: Job | None = None) -> None:
    """Start the job that gives each crowded shelf a graph, if one lacks it."""
    if _crowded() and not queue.jobs_of(build_graphs).active().exists():
        queue.start(build_graphs, "Index the 3D library", parent.owner if parent else None, parent)


def build_graphs(job: Job, progress: Progress) -> Split:
    return Split(build_graph, [{"shelf": shelf} for shelf in _crowded()], finish_graphs)


def build_graph(job: Job, progress: Progress, shelf: str) -> Result:
    if example := Signature.objects.filter(shelf=shelf)[:1]:
        statement = sql.SQL(GRAPH_SQL).format(
            name=sql.Identifier(shelf),
            shelf=shelf,
            size=len(example[0].vector),
            breadth=BUILD_BREADTH,
        )
        with connection.cursor() as cursor:
            cursor.execute(statement.as_string())
    return {}


def finish_graphs(job: Job, progress: Progress) -> Result:
    bulk.analyse(Signature, "shelf")
    progress(1, "Indexed the 3D library")
    return {}


def _crowded() -> list[str]:
    """The shelves that need a graph and have none. A graph has its shelf's name."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT indexname FROM pg_indexes WHERE tablename = 'retrieval_signature'")
        graphs = {name for (name,) in cursor.fetchall()}
    shelves = Signature.objects.values_list("shelf").annotate(size=Count("*"))
    crowded = shelves.filter(size__gte=CROWDED_FROM_VECTORS)
    return [shelf for shelf, _ in crowded if shelf not in graphs]
