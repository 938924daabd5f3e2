from itertools import repeat
from uuid import uuid4

import numpy as np
import pytest
from django.db import connection

from retrieval import index
from retrieval.models import Entry, Signature

pytestmark = pytest.mark.django_db

SPACE = "test"
BLANK = {"in_metres": True, "plate_removed": False, "needs_crs": False, "triangles": 0, "size": []}
BLANK |= {"version": 0, "labels": [], "side_view": 1, "in_library": True}


def shelve(vectors, top, side="convex"):
    entries = [Entry(key=uuid4(), top=top, side=side, **BLANK) for _ in vectors]
    Entry.objects.bulk_create(entries)
    index.shelve({entry: {SPACE: rows} for entry, rows in zip(entries, vectors, strict=True)})
    return list(zip(entries, vectors, repeat(top)))


def scans_of(graph):
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_stat_get_xact_numscans(%s::regclass)", [graph])
        return cursor.fetchone()[0]


def test_graphs_find_what_every_distance_finds(finish, monkeypatch):
    monkeypatch.setattr(index, "CROWDED_FROM_VECTORS", 300)
    rng = np.random.default_rng(0)

    def cloud(count, centre=0):
        return rng.normal(centre, 1, (count, 2, 8)).astype(np.float32)

    boxes = np.repeat(cloud(3), 150, axis=0)
    stock = [*shelve([*cloud(400), *boxes], "convex"), *shelve(cloud(200, 5), "concave")]
    stock += shelve(cloud(3, 50), "hole", "hole")
    assert Signature.objects.count() == 2 * (400 + 3 + 200 + 3)
    index.start_graphs()
    finish()
    for entry, *_ in stock[:30]:  # These stay in the graph until it is vacuumed.
        index.unshelve(entry)

    for top in ([], ["convex"], ["concave", "hole"], ["hole"]):
        among = [each for each in stock[30:] if not top or each[2] in top]
        for vector in (boxes[0, 0], stock[0][1][1], *cloud(3)[:, 0]):
            exact = {e.pk: np.linalg.norm(rows - vector, axis=1) for e, rows, _ in among}
            found = index.nearest(SPACE, vector, 20, top=top, rows=2)
            best = sorted(each.min() for each in exact.values())[:20]
            assert [each.distance for each in found] == pytest.approx(best, abs=1e-4)
            assert [exact[each.entry][each.row] for each in found] == pytest.approx(best, abs=1e-4)
            assert len({each.entry for each in found}) == len(best)
    assert scans_of("test_convex_convex")
