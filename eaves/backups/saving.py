"""Making a backup, also while Eaves runs."""

import os
from datetime import UTC, datetime
from importlib.metadata import version
from pathlib import Path
from zipfile import ZIP_ZSTANDARD, ZipFile

from django.conf import settings
from django.db import connection, transaction

from core.errors import EavesError
from core.outputs import staged
from core.progress import Progress, silent
from eaves import schema
from eaves.backups import files, tables
from eaves.backups.manifest import Manifest
from eaves.paths import private_folder

KEPT_BEFORE_UPGRADES = 3


def save(path: Path, progress: Progress = silent, *, with_files: bool = True) -> Manifest:
    """Write the installation as it is at one moment. The file appears only once it is whole."""
    for own in (settings.MEDIA_ROOT, settings.MODELS_DIR):
        if path.resolve().is_relative_to(own):
            raise EavesError(
                f"A backup cannot lie in {own}, which it holds. Choose another folder."
            )
    with staged(path.parent) as scratch:
        (draft := scratch / path.name).touch(0o600)  # It holds the hashes of passwords.
        with draft.open("wb") as stream:
            with ZipFile(stream, "w", ZIP_ZSTANDARD, compresslevel=1) as archive:
                manifest = _fill(archive, progress, with_files)
            stream.flush()
            os.fsync(stream.fileno())
    return manifest


def _fill(archive: ZipFile, progress: Progress, with_files: bool) -> Manifest:
    # Files are copied before the moment and again just after it. So each one that a row names is
    # there, even if a user deletes it during the hours that a city's imagery may take.
    copier = files.Copier(archive)
    if with_files:
        progress(0, "Copying the files and models")
        copier.copy_all()
    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY")
        migrations = sorted(schema.applied())
        created = datetime.now(UTC).isoformat(timespec="seconds")
        if with_files:
            copier.copy_all(under="latest")
        progress(0.5, "Copying the database")
        saved, folders = tables.save(archive), []
        if "imagery_collection" in saved:  # In SQL, since the schema may be older than the model.
            cursor.execute("SELECT name, folder FROM imagery_collection WHERE folder <> ''")
            folders = cursor.fetchall()
    manifest = Manifest(version("eaves"), created, migrations, saved, copier.members, folders)
    manifest.write(archive)
    return manifest


def save_before_upgrade() -> Path:
    """Save the database alone, since no migration touches a file, and keep only the last few."""
    folder = private_folder("backups")
    # Named for the schema, so that an upgrade that fails at every start pushes no other out.
    path = folder / f"before-upgrade-{len(schema.applied())}.zip"
    save(path, with_files=False)
    by_age = sorted(folder.glob("before-upgrade-*.zip"), key=lambda each: each.stat().st_mtime)
    for old in by_age[:-KEPT_BEFORE_UPGRADES]:
        old.unlink()
    return path
