"""Who serves the `gpu` queue: the workers that have a GPU or, while there are none, any of its own.

A worker with a GPU shows that it is there by a lock, which ends with its connection.
"""

from django.db import connection

from core.threads import HAS_GPU

LOCK = 0xEA7E6


def report_for_duty() -> bool:
    """Returns whether this worker is to serve the queue now."""
    with connection.cursor() as cursor:
        if HAS_GPU:
            cursor.execute("SELECT pg_advisory_lock_shared(%s)", [LOCK])
            return True
        cursor.execute("SELECT pg_try_advisory_xact_lock(%s)", [LOCK])
        return bool(cursor.fetchone()[0])
