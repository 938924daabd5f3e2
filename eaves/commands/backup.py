"""Write the database, the stored files and the models to one zip file, for `restore`.

Eaves may go on running. Imagery that is read in a server folder is named, and not copied.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from core import stored_files
from core.errors import EavesError
from eaves import installation, schema
from eaves.backups.saving import save
from eaves.paths import DATA_DIR
from eaves.terminal import say, show_progress


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path, help="such as eaves.zip; it is replaced if it exists")


def run(args: Namespace) -> None:
    if args.file.is_dir():
        raise EavesError(f"{args.file} is a folder. Name a file, such as {args.file}/eaves.zip.")
    if not installation.exists():
        raise EavesError(f"{DATA_DIR} holds no installation to back up. Check EAVES_DATA_DIR.")
    with installation.opened(migrate=False):
        if not (migrations := schema.applied()):
            raise EavesError("Eaves has never used this database. Check DATABASE_URL.")
        if schema.is_newer(migrations):
            raise EavesError("A newer Eaves has upgraded this database. Back it up with that one.")
        manifest = save(args.file, show_progress)
        if not schema.pending() and (complaint := stored_files.complaint()):
            say(complaint)
    for name, folder in manifest.server_folders:
        say(f"The imagery {name!r} lies in {folder}, which is not in the backup. Copy it yourself.")
    size = args.file.stat().st_size / 1e6
    say(f"Wrote the database and {len(manifest.files):,} files to {args.file} ({size:,.1f} MB).")
