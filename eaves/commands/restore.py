"""Load a file that `backup` wrote into an installation that holds nothing yet.

That is a new EAVES_DATA_DIR and, with DATABASE_URL, an empty database. Eaves must be stopped.
"""

from argparse import ArgumentParser, Namespace
from pathlib import Path

from core import stored_files
from eaves import installation
from eaves.terminal import say, show_progress


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("file", type=Path)
    parser.add_argument(
        "--no-upgrade",
        action="store_true",
        help="leave the database as old as the backup is, to go back to an earlier release",
    )


def run(args: Namespace) -> None:
    with installation.opened(migrate=False):
        from eaves import membership
        from eaves.backups.restoring import restore

        manifest = restore(args.file, show_progress)
        if not args.no_upgrade:
            installation.upgrade(back_up=False)
            if complaint := stored_files.complaint():
                say(complaint)
            membership.lead()
    for name, folder in manifest.server_folders:
        if not Path(folder).is_dir():
            say(f"The imagery {name!r} needs its sheets in {folder}. Copy or mount them there.")
    say(f"Restored the backup of {manifest.created}, with {len(manifest.files):,} files.")
