"""Taking turns, between any processes that share the database."""

from django.db import connection


def take_turn(name: str) -> None:
    """Wait until no other transaction holds this name, and hold it until this one ends."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [name])
