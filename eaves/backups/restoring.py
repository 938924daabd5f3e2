"""Restoring a backup into an installation that holds nothing yet."""

from pathlib import Path

from django.db import connection, transaction

from core.errors import EavesError
from core.progress import Progress, silent
from eaves import membership, processes
from eaves.backups import files, manifest, tables
from eaves.backups.manifest import Manifest

# A first start makes one user. Everything else begins with an upload or a job.
ROWS_WHEN_FRESH = {"core_user": 1, "core_upload": 0, "core_job": 0, "buildings_layer": 0}


def restore(path: Path, progress: Progress = silent) -> Manifest:
    """The database changes last and all at once, so an interrupted restore can be run again."""
    _require_fresh()
    progress(0, "Checking the backup")
    with manifest.opened(path) as (archive, found):
        if found.files:
            membership.require_vacant(path.removeprefix("files/") for path in found.files)
        progress(0.2, "Restoring the files and models")
        try:
            files.restore(archive, found.files)
        except OSError as error:
            raise EavesError(
                f"Cannot store the files: {error.strerror or error}. Mend that, and restore again."
            ) from error
        progress(0.5, "Restoring the database")
        with transaction.atomic():
            _require_fresh()
            tables.restore(archive, found)
    return found


def _require_fresh() -> None:
    with connection.cursor() as cursor:
        for table in ROWS_WHEN_FRESH.keys() & connection.introspection.table_names():
            cursor.execute(f"SELECT count(*) FROM {table}")
            if cursor.fetchone()[0] > ROWS_WHEN_FRESH[table]:
                raise EavesError(
                    "This installation already holds data, which a restore would replace. Set "
                    "EAVES_DATA_DIR to a new folder and, if you use DATABASE_URL, point that to an "
                    "empty database."
                )
    if processes.connected():
        raise EavesError("Eaves is running on this database. Stop it, and restore again.")
