"""Backups. `saving` and `restoring` carry the `tables` and the `files` in a zip with a `manifest`.

They need no `pg_dump`, so a backup moves between any two databases and any two kinds of storage.
"""
