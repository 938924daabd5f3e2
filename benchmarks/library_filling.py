"""Grows a library of real models to any size. It runs as a process of the installation's own.

A new entry is a blend of two real models of the same classes, with noise. Every fifth is instead
a copy of one of a few plain blocks, exact or nearly so, as in a city of boxes. The rarest pair of
classes stays rare.
"""

import sys
from collections import Counter
from itertools import repeat
from pathlib import Path
from typing import Any
from uuid import UUID, uuid4

import numpy as np
from django.db import connection, transaction
from pgvector import Vector

from core.arrays import Floats, Integers
from eaves import installation

MAX_BLEND = 0.5
NOISE = 0.1  # Of each dimension's spread within the pair of classes.
BOX_SHARE = 0.2
KINDS_OF_BOX = 5
BOX_NOISES = (0, 0.02)  # As shares of the other entries' noise.
CITY_DEGREES = 0.2

LOCATIONS_SQL = """
INSERT INTO retrieval_location (entry_id, longitude, latitude, heading, height_m, outline, solid)
SELECT id, x, y, 0, 10, ST_Multi(ST_Expand(ST_Point(x, y, 4326), 1e-4)), 'MULTIPOLYGON Z EMPTY'
FROM (
    SELECT id, 25 + random() * %(span)s AS x, 60 + random() * %(span)s AS y
    FROM retrieval_entry WHERE id >= %(first)s
) AS placed
"""


def fill(total: int, record: Path) -> None:
    """Add entries up to the total. `record` has every entry's id, classes and vectors."""
    from retrieval import index
    from retrieval.models import Entry
    from retrieval.vectors import unpacked

    real = list(Entry.objects.library().filter(likeness__isnull=False).order_by("id"))
    spaces = [unpacked(entry.likeness.vectors) for entry in real]
    pairs = np.array([(entry.top, entry.side) for entry in real])
    originals = {space: np.stack([each[space] for each in spaces]) for space in spaces[0]}
    originals |= {"ids": np.array([entry.pk for entry in real]), "pairs": pairs}
    known = dict(np.load(record)) if record.exists() else originals

    rng = np.random.default_rng(total)
    parents, partners = _choose(pairs, total - len(known["ids"]), rng)
    new: dict[str, Any]
    new = {space: _vary(originals[space], pairs, parents, partners, rng) for space in spaces[0]}
    ids = Entry.objects.latest("id").pk + 1 + np.arange(len(parents))
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL session_replication_role = replica")  # No checks of references.
        _copy_entries([real[parent] for parent in parents], ids)
        cursor.execute(LOCATIONS_SQL, {"span": CITY_DEGREES, "first": int(ids[0])})
        for space, vectors in new.items():
            _shelve([index.shelf_of(space, *pair) for pair in pairs[parents]], vectors, ids)
    with connection.cursor() as cursor:
        cursor.execute("SELECT setval('retrieval_entry_id_seq', %s)", [int(ids[-1])])
        cursor.execute("VACUUM ANALYZE")
    new |= {"ids": ids, "pairs": pairs[parents]}
    grown = {key: np.concatenate([known[key], new[key]]) for key in new}
    np.savez(record, allow_pickle=False, **grown)
    index.start_graphs()


def _choose(pairs: Any, count: int, rng: np.random.Generator) -> tuple[Integers, Integers]:
    """Each new entry's two real models. For a box they are the same."""
    rarest = Counter(map(tuple, pairs)).most_common()[-1][0]
    alike = (pairs[:, None] == pairs).all(axis=2) & ~np.eye(len(pairs), dtype=bool)
    parents = rng.choice(np.flatnonzero((pairs != rarest).any(axis=1) & alike.any(axis=1)), count)
    partners = np.array([rng.choice(np.flatnonzero(alike[parent])) for parent in parents])
    is_box = rng.random(count) < BOX_SHARE
    boxes = np.flatnonzero((pairs == "convex").all(axis=1))[:KINDS_OF_BOX]
    parents[is_box] = partners[is_box] = rng.choice(boxes, is_box.sum())
    return parents, partners


def _vary(
    real: Floats, pairs: Any, parents: Integers, partners: Integers, rng: np.random.Generator
) -> Floats:
    spread = np.stack([real[(pairs == pair).all(axis=1)].std(axis=0) for pair in pairs])
    blend = rng.uniform(0, MAX_BLEND, (len(parents), 1, 1)).astype(np.float32)
    noise = NOISE * spread[parents] * rng.standard_normal(real[parents].shape, np.float32)
    is_box = parents == partners
    noise[is_box] *= rng.choice(BOX_NOISES, (is_box.sum(), 1, 1))
    return real[parents] + blend * (real[partners] - real[parents]) + noise


def _copy_entries(parents: list[Any], ids: Integers) -> None:
    from core import bulk
    from retrieval.models import Entry

    names = [field.attname for field in Entry._meta.concrete_fields]
    columns = {name: [getattr(parent, name) for parent in parents] for name in names}
    bulk.insert(Entry, **columns | {"id": ids, "key": iter(uuid4, None), "upload_id": repeat(None)})


def _shelve(shelves: list[str], vectors: Floats, ids: Integers) -> None:
    """What `index.shelve` does, by COPY."""
    from core import bulk
    from retrieval.index import signature_id
    from retrieval.models import Bearer, Signature

    stored = set(Signature.objects.filter(shelf__in=set(shelves)).values_list("id", flat=True))
    bearers: dict[tuple[UUID, int], int] = {}
    statement = "COPY retrieval_signature (id, shelf, vector) FROM STDIN (FORMAT BINARY)"
    with connection.cursor() as cursor, cursor.copy(statement) as copy:
        copy.set_types(["uuid", "text", "bytea"])
        for entry, shelf, rows in zip(ids.tolist(), shelves, vectors, strict=True):
            for row, vector in enumerate(rows):
                bearers.setdefault((id := signature_id(shelf, vector), entry), row)
                if id not in stored:
                    stored.add(id)
                    copy.write_row((id, shelf, Vector(vector).to_binary()))
    signatures, entries = zip(*bearers, strict=True)
    bulk.insert(Bearer, signature_id=signatures, entry_id=entries, row=bearers.values())


if __name__ == "__main__":
    with installation.opened():
        fill(int(sys.argv[1]), Path(sys.argv[2]))
